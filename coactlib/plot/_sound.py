"""A player for a sound, which needs no kernel and no network."""

from base64 import b64encode
from dataclasses import dataclass, field
from html import escape
from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from scipy.io import wavfile

_ON_PLAY = "document.querySelectorAll('audio').forEach(a => a == this || a.pause())"


@dataclass(frozen=True)
class Sound:
    """What `sound` returns. A notebook shows it; ``html`` suits any web page."""

    label: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def sound(signal: ArrayLike, rate: int, *, label: str, normalize: bool = True) -> Sound:
    """Show a player for a signal. Starting it pauses the other players on the page.

    Parameters
    ----------
    signal : array of shape (n_samples,) or (n_samples, 2)
        One channel, or the left and the right.
    rate : int
        Samples a second.
    label : str
        What is heard, as plain text.
    normalize : bool, default=True
        Scale the peak to full volume. To compare the loudness of several sounds, pass
        False and keep their values between -1 and 1.

    Returns
    -------
    Sound
        Shown when it is the last expression of a notebook cell, or passed to
        ``display``.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib import plot
    >>> seconds = np.arange(8000) / 8000
    >>> plot.sound(np.sin(2 * np.pi * 440 * seconds), 8000, label="Concert pitch")
    Sound(label='Concert pitch')
    """
    samples = np.asarray(signal, dtype=float)
    if samples.size < 2 or samples.shape[1:] not in [(), (1,), (2,)]:
        raise ValueError(
            "signal must have a row for each sample, and one or two columns; "
            f"got shape {samples.shape}."
        )
    if not (rate >= 1 and rate == int(rate)):
        raise ValueError(f"rate must be a positive whole number; got {rate}.")
    peak = np.abs(samples).max()
    if not np.isfinite(peak):
        raise ValueError("signal contains NaN or infinity.")
    if normalize:
        samples = samples / (peak or 1)
    elif peak > 1:
        raise ValueError(
            f"With normalize=False, signal must lie between -1 and 1; got {peak:.3g}."
        )
    file = BytesIO()
    wavfile.write(file, int(rate), (samples * np.iinfo(np.int16).max).astype(np.int16))
    html = (
        f'<div>{escape(label)}</div><audio controls aria-label="{escape(label)}"'
        f' onplay="{escape(_ON_PLAY)}"'
        f' src="data:audio/wav;base64,{b64encode(file.getvalue()).decode()}"></audio>'
    )
    return Sound(label, html)
