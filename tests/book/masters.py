"""Parts for a teacher's own tiny master, submissions, and the teacher's commands."""

import csv
import sys

import pytest
from nbformat.v4 import new_code_cell

from tools import assignments, handouts, pages
from tools.roles import role

RIGHT = "def double(x):\n    return 2 * x  # Zoë's"
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(-7) == -14\n### END HIDDEN TESTS"


def cell(name, source, points=None, make=new_code_cell):
    answer = "BEGIN SOLUTION" in source
    role = {"grade_id": name, "schema_version": 3, "solution": answer, "task": False}
    role |= {"grade": bool(points), "locked": not answer}
    role |= {"points": points} if points else {}
    return make(source, id=name, metadata={"nbgrader": role})


def solution(text):
    return f"### BEGIN SOLUTION\n{text}\n### END SOLUTION"


def command(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["assignments", *map(str, arguments)])
        assignments.main()


def filled_in(master, old="", new=""):
    """Fill in the student version with the master's answers, after one edit."""
    notebook = handouts.student_version(master)
    solved = {cell.id: cell.source for cell in pages.read(master).cells}
    answers = [cell for cell in notebook.cells if role(cell).get("solution")]
    assert any(old in solved[cell.id] for cell in answers), "the edit changes nothing"
    for cell in answers:
        cell.source = solved[cell.id].replace(old, new)
    return notebook


def grade(master, notebook, folder):
    """Return a notebook's row of marks, from the teacher's command."""
    (folder / "class").mkdir()
    pages.write(notebook, folder / "class" / "student.ipynb")
    assignments.grade_folder(master, folder / "class", seconds=300)
    with open(folder / "class-graded" / "grades.csv", encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    del row["file"]
    return row


def total(row):
    (heading, earned), *_ = row.items()
    return float(earned), float(heading.split("/")[1])
