"""Sliders and sounds work in a real JupyterLab, which has its own uses for the keys."""

import sys

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from tests.book.lab import OPTIONS, running
from tools import controls, pages

CODE = """
import matplotlib.pyplot as plt
from coactlib import plot

draw = lambda width: plt.figure(figsize=(width, 1))
display(plot.slider(draw, [1, 2, 3], label="Width", alt="Nothing."))
for pitch in (2, 4):
    display(plot.sound([k % pitch for k in range(8000)], 8000, label="A whistle"))
"""


@pytest.fixture
def notebook_url(chromium, tmp_path):  # with no browser, no server is started
    metadata = pages.read(pages.BOOK / "01-principal-components.ipynb").metadata
    cells = [new_code_cell(CODE), new_code_cell()]
    pages.write(new_notebook(cells=cells, metadata=metadata), tmp_path / "try.ipynb")
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", *OPTIONS]
    with running(command, tmp_path, tmp_path) as (url, token):
        yield f"{url}lab/tree/try.ipynb?token={token}"


def test_sliders_take_the_arrow_keys_and_sounds_stop_each_other(page, notebook_url):
    page.goto(notebook_url)
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-InputPrompt").first.click()
    page.keyboard.press("Shift+Enter")
    page.locator("audio").nth(1).wait_for()

    page.get_by_role("slider").click()
    assert controls.try_sliders(page) == []
    assert controls.try_sounds(page) == []

    page.keyboard.press("Shift+Enter")  # the other keys are still JupyterLab's
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[2]:", timeout=60_000)
