from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from bs4 import BeautifulSoup
from scipy.io import wavfile

from coactlib import plot


def parse(*args, **options):
    return BeautifulSoup(plot.sound(*args, **options)._repr_html_(), "html.parser")


@pytest.mark.parametrize(
    ("signal", "normalize", "heard"),
    [
        ([0, 2, -4], True, [0, 0.5, -1]),
        ([0, 0.2, -0.4], False, [0, 0.2, -0.4]),
        ([[1, 0], [0, 2], [-1, 0]], True, [[0.5, 0], [0, 1], [-0.5, 0]]),
        (np.array([0, -32768], np.int16), True, [0, -1]),
        ([0, 0], True, [0, 0]),
    ],
)
def test_the_player_holds_the_signal(signal, normalize, heard):
    source = parse(signal, 8000.0, label="x", normalize=normalize).audio["src"]
    rate, samples = wavfile.read(BytesIO(b64decode(source.split(",")[1])))
    assert rate == 8000
    assert samples / 32767 == pytest.approx(np.array(heard), abs=1e-4)


def test_text_stays_text():
    text = """a <b> & "c" 'd'"""
    page = parse([0, 1], 8000, label=text)
    assert page.div.text == page.audio["aria-label"] == text


@pytest.mark.parametrize(
    ("signal", "rate", "message"),
    [
        ([], 8000, r"got shape \(0,\)"),
        (np.zeros((2, 100)), 8000, "a row for each sample"),
        ([0, np.nan], 8000, "NaN"),
        ([0, 1.5], 8000, "between -1 and 1; got 1.5"),
        ([0, 1], 0, "positive whole number"),
        ([0, 1], 8000.5, "positive whole number"),
    ],
)
def test_bad_input_is_named(signal, rate, message):
    with pytest.raises(ValueError, match=message):
        plot.sound(signal, rate, label="x", normalize=False)
