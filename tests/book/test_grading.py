"""A teacher's commands, on a tiny private master and a disorderly class."""

import csv
import json
from copy import deepcopy
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.book.masters import (
    HIDDEN,
    RIGHT,
    cell,
    command,
    filled_in,
    grade,
    solution,
    total,
)
from tools import grading, handouts, pages
from tools.roles import named


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    cells = [
        cell("setup", "two = 2"),
        cell("code", solution(RIGHT)),
        cell("first", "assert double(1) == two", 1),
        cell("second", f"assert double(2) == 4\n{HIDDEN}", 2),
        cell("why", solution("Because."), 5, new_markdown_cell),
    ]
    path = tmp_path_factory.mktemp("private") / "mine.ipynb"
    pages.write(new_notebook(cells=cells), path)
    return path


def answer(master, code=RIGHT):
    notebook = handouts.student_version(master)
    named(notebook)["code"].source = code
    named(notebook)["why"].source = "It is linear."
    return notebook


def stumbles(action):
    """Return an answer that is right, but does something else in the first check."""
    return f"import os, time\ndef double(x):\n    {action}\n    return 2 * x"


@pytest.fixture(scope="module")
def folder(master, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "hand in [1]"
    gutted = answer(master, "def double(x):\n    return 0")
    named(gutted)["first"].source = "pass"
    named(gutted)["second"].metadata.tags = ["skip-execution"]
    gutted.cells.remove(named(gutted)["why"])
    importer = answer(master, "def double(x):\n    return operator.mul(two, x)")
    named(importer)["setup"].source = "import operator\ntwo = 3"
    early = answer(master, "def double(x):\n    return operator.mul(2, x)")
    early.cells[0].source = f"import operator\n{early.cells[0].source}"
    in_check = answer(master, "def double(x):\n    return operator.mul(2, x)")
    named(in_check)["first"].source = "import operator\nassert double(1) == two"
    copier = answer(master)
    copier.cells.insert(2, deepcopy(named(copier)["second"]))
    copier.cells[2].update(id="copy", source="print(two)")
    unlucky = answer(master, "import seaborne\n" + RIGHT)
    noisy = answer(master, stumbles("import warnings; warnings.warn(str(x))"))
    noisy.cells.insert(1, new_code_cell("input()"))
    other = new_notebook(cells=[cell("setup", ""), cell("other", solution(""))])
    right = json.dumps(answer(master), ensure_ascii=False, indent=1)
    texts = {
        "=1+1.ipynb": json.dumps(gutted),
        "Zoë (late)/copy of mine.ipynb.txt": json.dumps(noisy),
        "narrow.ipynb": json.dumps(answer(master, "double = lambda x: abs(2 * x)")),
        "endless.ipynb": json.dumps(
            answer(master, stumbles("while x == 1: time.sleep(0.1)"))
        ),
        "crash.ipynb": json.dumps(answer(master, stumbles("x == 1 or os._exit(1)"))),
        "importer.ipynb": json.dumps(importer),
        "early.ipynb": json.dumps(early),
        "in check.ipynb": json.dumps(in_check),
        "copier.ipynb": json.dumps(copier),
        "unlucky.ipynb": json.dumps(unlucky),
        "other.ipynb": json.dumps(other),
        "empty.ipynb": "",
        "cut.ipynb": right[:200],
        "list.ipynb": "[]",
        "mangled.ipynb": '{"cells": [1]}',
        "Ann/.ipynb_checkpoints/mine-checkpoint.ipynb": right,
        "Bo/essay.txt": "Sorry.",
        "__MACOSX/Bo/._essay.txt": "",
        ".ipynb_checkpoints/narrow-checkpoint.ipynb": right,
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {f"{name}.ipynb": right.encode(name) for name in ["utf-16", "cp1252"]}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for empty in ["@Cy", "group 2/Di"]:
        (folder / empty).mkdir(parents=True)
    command("grade", master, folder, "--seconds", 10)
    return folder


@pytest.fixture(scope="module")
def rows(folder):
    with open(f"{folder}-graded/grades.csv", encoding="utf-8-sig") as file:
        heading, *rows = csv.reader(file)
    assert heading == ["file", "checks /3", "first /1", "second /2", "why /5", "note"]
    return {name: row for name, *row in rows}


EXPECTED = {
    "'=1+1.ipynb": (
        "0",
        "0",
        "0",
        "answer cells missing: why; locked cells edited: first",
    ),
    "importer.ipynb": ("3", "1", "2", "locked cells edited: setup"),
    "in check.ipynb": ("3", "1", "2", "locked cells edited: first"),
    "copier.ipynb": ("3", "1", "2", ""),
    "early.ipynb": ("3", "1", "2", ""),
    "unlucky.ipynb": (
        "0",
        "0",
        "0",
        "cell code raised ModuleNotFoundError: \"No module named 'seaborne'",
    ),
    "Zoë (late)/copy of mine.ipynb.txt": ("3", "1", "2", ""),
    "utf-16.ipynb": ("3", "1", "2", ""),
    "narrow.ipynb": ("1", "1", "0", ""),  # it fails only the hidden check
    "endless.ipynb": ("2", "0", "2", "cell first ran out of time"),
    "crash.ipynb": ("", "1", "", "Python died or hung at or just before cell second"),
    "other.ipynb": ("", "", "", "not graded: it has none of this assignment's"),
    "cp1252.ipynb": ("", "", "", "not graded: not a notebook saved as UTF-8"),
    "empty.ipynb": ("", "", "", "not graded: empty, damaged"),
    "cut.ipynb": ("", "", "", "not graded: empty, damaged"),
    "list.ipynb": ("", "", "", "not graded: not a notebook"),
    "mangled.ipynb": ("", "", "", "not graded: "),
    "Bo/essay.txt": ("", "", "", "not graded: empty, damaged or no notebook"),
    **dict.fromkeys(
        ["Ann", "'@Cy", "group 2/Di"], ("", "", "", "not graded: no notebook in this")
    ),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gets_its_marks_or_a_reason(rows, name):
    *marks, written, note = rows[name]
    *expected, reason = EXPECTED[name]
    assert marks == expected and written == ""  # that mark is the teacher's
    assert note.startswith(reason) and bool(note) == bool(reason)


def test_every_file_but_the_hidden_has_a_row_and_each_run_is_kept(rows, folder):
    assert rows.keys() == EXPECTED.keys()
    kept = Path(f"{folder}-graded", "Zoë (late)", "copy of mine.ipynb.txt.ipynb")
    assert pages.prose(kept) == "It is linear."


def restored(notebook, master):
    blank = handouts.without_solutions(master)
    return grading.restore(json.loads(json.dumps(notebook)), blank)[0]


def test_deleted_checks_come_back_in_order(master):
    notebook = answer(master)
    notebook.cells = [named(notebook)["code"], named(notebook)["why"]]
    names = named(restored(notebook, master))
    assert list(names) == ["setup", "code", "first", "second", "why"]


def test_cells_are_found_without_their_metadata(master):
    notebook = answer(master)
    for stripped in notebook.cells:
        stripped.metadata = {}
    assert named(restored(notebook, master))["code"].source == RIGHT


def test_an_untouched_copy_does_not_hide_an_answer(master):
    notebook = answer(master)
    named(notebook)["why"].attachments = {"proof.png": {"image/png": "AAAA"}}
    notebook.cells.append(deepcopy(named(handouts.student_version(master))["why"]))
    why = named(restored(notebook, master))["why"]
    assert why.source == "It is linear." and "proof.png" in why.attachments


def test_the_commands_overwrite_no_work(master, folder, tmp_path):
    with pytest.raises(SystemExit, match="not a folder with notebooks"):
        command("grade", master, tmp_path)
    with pytest.raises(SystemExit, match="not a master"):
        command("grade", folder / "narrow.ipynb", folder)
    with pytest.raises(SystemExit, match="replace the master"):
        command("release", "--masters", master.parent, "--to", master.parent)
    with pytest.raises(SystemExit, match="may hold your marks"):
        command("grade", master, folder)


def test_a_check_that_passes_earns_its_marks_whatever_it_shows(tmp_path):
    endings = ["0.003", "1e6", "False", "import sys; print(1, file=sys.stderr)"]
    cells = [cell("code", solution(RIGHT))]
    cells += [cell(f"check-{k}", ending, 10) for k, ending in enumerate(endings)]
    cells += [cell("fails", "display(10)\nassert False", 10)]
    pages.write(new_notebook(cells=cells), master := tmp_path / "mine.ipynb")
    marks = grade(master, filled_in(master), tmp_path)
    assert list(marks.values()) == ["40", "10", "10", "10", "10", "0", ""]


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_released_master_still_releases_and_grades(tmp_path, version):
    [master] = (Path(__file__).with_name("released_masters") / version).iterdir()
    command("release", "--masters", master.parent, "--to", tmp_path / "out")
    handout = pages.read(tmp_path / "out" / master.name)
    del handout.cells[1]  # which keeps the names apart: earlier handouts lack it
    for given, solved in zip(handout.cells, pages.read(master).cells, strict=True):
        assert (given.source != solved.source) == ("BEGIN SOLUTION" in solved.source)
        given.source = solved.source
    marks = grade(master, handout, tmp_path)
    assert total(marks) == (70, 70) and marks["note"] == ""
