"""The notebook checks fail when they should, and storing a notebook is repeatable."""

import subprocess
import sys
from xml.etree import ElementTree

import jupytext
import nbclient
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import notebook, pages

SETUP = """import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Audio
from coactlib import plot
plot.use_style()
x = np.linspace(0, 20, 400)
def curve(height):
    fig, ax = plt.subplots()
    ax.plot(x, height * np.sin(x))
    ax.set_ylim(-1.1, 1.1)
    return fig"""
CURVE = "curve(1.0)\nplt.show()"
IMAGE = "plt.imshow(np.eye(8, k=0))\nplt.show()"
SLIDER = "plot.slider(lambda i: curve([0.5, 1.0][i]), [0, 1], label='i', alt='Sine')"
SOUND = "Audio(np.sin(50.0 * x), rate=8000)"

# Each case: the code whose run is stored, an edit made afterwards, and the complaint.
CASES = {
    "same curve": (CURVE, "1.0", "1.0 + 1e-9", None),
    "same slider": (SLIDER, "1.0", "1.0 + 1e-9", None),
    "same sound": (SOUND, "50.0", "50.00001", None),
    "changed curve": (CURVE, "1.0", "1.005", "pixels changed"),
    "changed image": (IMAGE, "k=0", "k=1", "pixels changed"),
    "changed frame": (SLIDER, "1.0", "1.005", "Output 1 differs"),
    "changed label": (SLIDER, "'i'", "'j'", "Cell outputs differ"),
    "changed sound": (SOUND, "50.0", "50.1", "samples changed"),
    "new figure": ("pass", "pass", CURVE, "Cell outputs differ"),
    "missing figure": (CURVE, "curve(1.0)", "", "Cell outputs differ"),
}
SOLUTIONS = ["assert len(x) == 400", "assert len(x) == 401", "np.log(x)"]
SOLUTIONS.append("plot.print_warnings()\nnp.sqrt(x - 100)")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "cases.ipynb"
    sources = [SETUP, *(case[0] for case in CASES.values())]
    cells = [new_code_cell(source) for source in sources]
    cells[1].metadata = {"tags": ["hide-input"], "alt": 'A "sine" wave, = 1.'}
    cells += [
        new_code_cell("T = 20"),
        new_code_cell("assert T == 20", metadata={"tags": ["remove-cell"]}),
        new_code_cell("T = 30"),
        new_code_cell("assert T == 30", metadata={"tags": ["remove-cell"]}),
    ]
    cells += [
        new_markdown_cell(
            f"**Exercise 1.{n}.** Find $\\nu$.\n\n<details>\n"
            f"<summary>Solution</summary>\n\n```python\n{code}\n```\n\n</details>"
        )
        for n, code in enumerate(SOLUTIONS, 1)
    ]
    assert notebook.store(new_notebook(cells=cells), path) == []
    return path


def check(stored, folder, *options):
    """Run pytest on edited copies, and return each test's complaint, or None."""
    edited = pages.read(stored)
    for cell, (source, old, new, _) in zip(
        edited.cells[1:], CASES.values(), strict=False
    ):
        cell.source = source.replace(old, new)
    next(cell for cell in edited.cells if cell.source == "T = 30").source = "T = 31"
    unrun = new_notebook(cells=[new_code_cell("1 + 1")])
    for name, content in {"edited": edited, "unrun": unrun}.items():
        (folder / f"{name}.ipynb").write_text(
            nbformat.writes(content), encoding="utf-8"
        )
    command = [sys.executable, "-m", "pytest", "-p", "tools.nbval_plugin", str(folder)]
    command += ["--nbval", "--nbval-current-env", f"--junitxml={folder / 'report.xml'}"]
    subprocess.run([*command, f"--rootdir={folder}", *options], cwd=pages.BOOK.parent)
    return {
        (test.get("classname").split(".")[0], test.get("name")): test.findtext("*")
        for test in ElementTree.parse(folder / "report.xml").iter("testcase")
    }


@pytest.fixture(scope="module")
def complaints(stored):
    folder = stored.parent / "check"
    folder.mkdir()
    return check(stored, folder)


def cell_of(case):
    return "edited", f"Cell {list(CASES).index(case) + 1}"


@pytest.mark.parametrize("case", CASES)
def test_only_a_real_change_fails(complaints, case):
    expected, complaint = CASES[case][-1], complaints[cell_of(case)]
    assert complaint is None if expected is None else expected in complaint


def test_a_notebook_with_no_stored_run_fails(complaints):
    assert "no stored run" in complaints["unrun", "Cell 0"]


def test_solutions_run_in_the_chapters_namespace(complaints):
    assert complaints["edited", "Exercise 1.1"] is None
    assert "AssertionError" in complaints["edited", "Exercise 1.2"]
    assert "The code warns" in complaints["edited", "Exercise 1.3"]
    assert "The code warns: RuntimeWarning" in complaints["edited", "Exercise 1.4"]


def test_hidden_checks_run_in_their_places(complaints):
    assert complaints["edited", "Hidden check 1"] is None
    assert "AssertionError" in complaints["edited", "Hidden check 2"]


def test_a_hidden_check_stops_the_author_but_not_a_reader(tmp_path):
    path = tmp_path / "chapter.ipynb"
    check = new_code_cell("assert T == 20", metadata={"tags": ["remove-cell"]})
    cells = [new_code_cell("T = 5000"), check, new_code_cell("T + 1")]
    [fault] = notebook.store(new_notebook(cells=cells), path)
    assert "AssertionError" in fault
    stored = pages.read(path).cells[-1].outputs
    assert nbclient.execute(pages.read(path)).cells[-1].outputs == stored


def test_a_failure_leaves_both_pictures(stored, complaints):
    files = sorted(stored.parent.glob("check/_build/changed/edited/cell4-*"))
    assert [file.name for file in files] == ["cell4-0-fresh.png", "cell4-0-stored.png"]
    assert files[0].read_bytes() != files[1].read_bytes()


def test_no_pixels_still_counts_figures(stored, tmp_path):
    complaints = check(stored, tmp_path, "--no-pixels")
    assert complaints[cell_of("changed curve")] is None
    assert complaints[cell_of("changed frame")] is None
    assert complaints[cell_of("missing figure")]


def test_export_then_store_changes_nothing(stored, tmp_path):
    draft = jupytext.reads(notebook.export(stored), "py:percent")
    notebook.store(draft, tmp_path / "again.ipynb")
    assert (tmp_path / "again.ipynb").read_bytes() == stored.read_bytes()


@pytest.mark.parametrize(
    "output",
    [
        {"output_type": "stream", "name": "stderr", "text": "UserWarning"},
        {"output_type": "stream", "name": "stdout", "text": " 40%|####  | 4/10"},
        {"output_type": "stream", "name": "stdout", "text": "/home/me/data.csv"},
        {"output_type": "display_data", "data": {"text/plain": "<Line at 0x7f>"}},
        {"output_type": "error", "traceback": ["ValueError"]},
    ],
)
def test_an_unclean_output_is_a_fault(stored, output):
    unclean = pages.read(stored)
    unclean.cells[0].outputs = [nbformat.from_dict(output)]
    assert len(notebook.faults(unclean)) == 1


def test_cells_that_merge_when_a_draft_is_read_are_a_fault():
    def draft(docstring):
        cells = [f'```python\ndef f():\n    """{docstring}"""\n```', "The next cell"]
        text = "\n".join(f'# %% [markdown]\n"""\n{cell}\n"""\n' for cell in cells)
        return jupytext.reads(text, "py:percent")

    assert notebook.faults(draft("Return the mean of a view.")) == []
    [fault] = notebook.faults(draft("Return a view's mean."))
    assert "merged" in fault
