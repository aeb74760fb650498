"""On a phone, a bar of arrows shows on which side a block has more."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tools import browser

UNDER_HEADER = 64  # pixels
FIRST_WIDE = """selector => {
  window.block = [...document.querySelectorAll(selector)]
    .find(e => e.scrollWidth > e.clientWidth + 40);
  block.scrollIntoView({block: 'center'});
}"""


def sides_with_arrows(page):
    """Look just outside the block for a bar of its whole height, with a mark on it."""
    browser.settle(page)
    box = page.evaluate("() => block.getBoundingClientRect()")
    screen = np.asarray(Image.open(BytesIO(page.screenshot())).convert("L"), int)
    rows = screen[max(round(box["top"]), UNDER_HEADER) + 1 : round(box["bottom"]) - 1]
    paper = rows[0, 0]
    starts = {"left": round(box["left"]) - 10, "right": round(box["right"]) + 1}
    strips = {side: rows[:, x : x + 9] for side, x in starts.items()}
    return {
        side
        for side, strip in strips.items()
        if np.abs(np.median(strip, axis=1) - paper).min() > 64 and np.ptp(strip) > 64
    }


@pytest.mark.parametrize(
    ("name", "selector"),
    [
        ("08-cca-as-a-limit", ".book-equation div.math"),
        ("benchmarks", "#how-often-each-method-is-right div:has(> table)"),
        ("tour", "details.above-input pre"),
        ("guide-to-designs", ".cell_output pre"),
    ],
    ids=["equation", "table", "code", "output"],
)
def test_arrows_show_what_is_hidden(any_page, name, selector):
    any_page.set_viewport_size(browser.PHONE)
    browser.visit(any_page, browser.built(name))
    any_page.evaluate(FIRST_WIDE, selector)
    for theme, scrolled, sides in [
        ("light", 0, {"right"}),
        ("dark", 20, {"left", "right"}),
        ("light", 10_000, {"left"}),
    ]:
        any_page.evaluate("t => document.documentElement.dataset.theme = t", theme)
        any_page.evaluate("x => block.scrollLeft = x", scrolled)
        assert sides_with_arrows(any_page) == sides
