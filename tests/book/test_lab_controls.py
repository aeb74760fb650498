"""Sliders and sounds work in a real JupyterLab, which has its own uses for the keys."""

import json
import os
import subprocess
import sys
import time

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from tools import controls, pages

CODE = """
import matplotlib.pyplot as plt
from coactlib import plot

draw = lambda width: plt.figure(figsize=(width, 1))
display(plot.slider(draw, [1, 2, 3], label="Width", alt="Nothing."))
for pitch in (2, 4):
    display(plot.sound([k % pitch for k in range(8000)], 8000, label="A whistle"))
"""
OPTIONS = [
    "--allow-root",
    "--no-browser",
    "--ip=127.0.0.1",
    "--LabApp.news_url=None",  # these three would ask the network
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@pytest.fixture
def notebook_url(chromium, tmp_path):  # with no browser, no server is started
    metadata = pages.read(pages.BOOK / "01-principal-components.ipynb").metadata
    cells = [new_code_cell(CODE), new_code_cell()]
    pages.write(new_notebook(cells=cells, metadata=metadata), tmp_path / "try.ipynb")
    folders = {f"JUPYTER_{k}_DIR": str(tmp_path) for k in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as lab:
        try:
            while not any(tmp_path.glob("jpserver-*-open.html")):  # it writes this last
                assert lab.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            [file] = tmp_path.glob("jpserver-*.json")
            server = json.loads(file.read_text(encoding="utf-8"))
            yield f"{server['url']}lab/tree/try.ipynb?token={server['token']}"
        finally:
            lab.terminate()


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
