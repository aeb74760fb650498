"""The assignments run as handed out, and earn the marks that their pages state."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.stats import kurtosis

from coactlib import datasets
from tests.book.masters import filled_in, grade, total
from tools import assignments, handouts, pages
from tools.roles import role

NAMES = ["1-unmixing", "2-two-views", "3-many-views", "4-a-study"]
each = pytest.mark.parametrize("name", NAMES)


def master(name):
    return assignments.MASTERS / f"{name}.ipynb"


@each
def test_the_solution_earns_full_marks(name, tmp_path):
    notebook = filled_in(master(name))
    for cell in notebook.cells:
        if cell.id in ("analysis", "figures"):  # the teacher's to mark, and run below
            cell.source = "pass"
    marks = grade(master(name), notebook, tmp_path)
    earned, possible = total(marks)
    assert earned == possible >= 40 and marks["note"] == ""


def test_an_untouched_notebook_earns_none(tmp_path):
    untouched = pages.read(pages.ASSIGNMENTS / "4-a-study.ipynb")
    marks = grade(master("4-a-study"), untouched, tmp_path)
    assert marks.pop("note") == "" and set(marks.values()) == {"0"}


def test_a_mistake_loses_the_marks_of_its_check_alone(tmp_path):
    path = master("3-many-views")
    notebook = filled_in(path, "return orders", "return np.argsort(orders)")
    marks = grade(path, notebook, tmp_path)
    assert total(marks) == (58, 70) and marks["couple /12"] == "0"


def run_master(name):
    code = [c.source for c in pages.read(master(name)).cells if c.cell_type == "code"]
    with plt.rc_context():
        exec("\n".join(code), {})


def test_the_comparison_shows_what_its_model_answer_says(capsys):
    run_master("1-unmixing")
    voices = datasets.load_speech().data
    table = [line.split()[-3:] for line in capsys.readouterr().out.splitlines()[-4:]]
    works = np.array(table, dtype=float) > 0.95
    assert works.tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]
    assert kurtosis(voices) == pytest.approx([4.7, 9.8, 10.4], abs=0.05)
    memory = [np.corrcoef(voice[1:], voice[:-1])[0, 1] for voice in voices.T]
    assert memory == pytest.approx([0.86, 0.78, 0.84], abs=0.005)


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_model_study_runs_and_draws_its_figures():
    run_master("4-a-study")  # it asserts its own findings, which no check does
    assert len(plt.get_fignums()) == 3


def test_every_master_is_tested_and_has_a_student_version():
    for folder in (assignments.MASTERS, pages.ASSIGNMENTS):
        assert [path.stem for path in pages.pages(folder)] == NAMES


@each
def test_the_student_version_is_in_step_with_its_master(name):
    student = pages.read(pages.ASSIGNMENTS / f"{name}.ipynb")
    assert student == handouts.student_version(master(name)), "make assignments"
    for cell in student.cells:
        assert "SOLUTION" not in cell.source and not cell.get("outputs")
        if role(cell).get("solution"):
            assert re.search("YOUR (CODE|ANSWER) HERE", cell.source)


@each
def test_the_marks_add_up_as_the_page_says(name):
    cells = [role(cell) for cell in pages.read(master(name)).cells]
    checks = sum(c["points"] for c in cells if c.get("grade") and not c["solution"])
    assert sum(cell.get("points", 0) for cell in cells) == 100
    assert f"100 marks: {checks} from the checks" in pages.prose(master(name))
