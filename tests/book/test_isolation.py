"""A check neither replaces a student's names nor trusts them."""

import ast
from pathlib import Path

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.book.masters import HIDDEN, cell, filled_in, grade, solution, total
from tools import assignments, handouts, pages, roles
from tools.shared_names import shared_names

RELEASED = sorted(Path(__file__).with_name("released_masters").glob("*/*.ipynb"))
MASTERS = pages.pages(assignments.MASTERS) + RELEASED
each_master = pytest.mark.parametrize(
    "master", MASTERS, ids=lambda path: f"{path.parent.name}-{path.stem}"
)

# The answers run in a namespace of their own, since even `np` and `len` are taken.
WITH_HELPERS = """
def helper(*arguments, **options):
    raise AssertionError("a check used the student's helper")

def needing_helpers(function):
    def answer(*arguments):
        replaced = [name for name in helpers if notebook[name] is not helper]
        assert not replaced, f"a check replaced {replaced}"
        return function(*arguments)
    return answer

notebook.update(dict.fromkeys(helpers, helper))
notebook.update({name: needing_helpers(globals()[name]) for name in tasks})
"""


def parsed(cells):
    return ast.parse("\n".join(c.source for c in cells if c.cell_type == "code"))


def tasks(master):
    """List the functions that students are asked to write."""
    cells = [c for c in pages.read(master).cells if c.id.endswith("-code")]
    return sorted(function.name for function in parsed(cells).body)


def with_a_helper_of_every_name(master):
    """Return right answers, whose helpers have every name in the teacher's cells."""
    cells = pages.read(master).cells
    names = {
        getattr(node, "id", None) or node.name
        for node in ast.walk(parsed(filter(roles.is_teachers, cells)))
        if isinstance(node, ast.Name | ast.FunctionDef)
    }
    given = {"helpers": sorted(names - set(tasks(master))), "tasks": tasks(master)}
    assert {"np", "print", "by_hand", "rng"} <= set(given["helpers"])
    code = [c.source for c in cells if c.id == "setup" or c.id.endswith("-code")]
    code = "\n".join([*code, WITH_HELPERS])

    notebook = handouts.student_version(master)
    notebook.cells = [c for c in notebook.cells if c.id not in ("video", "comparison")]
    for answer in notebook.cells:
        if roles.role(answer).get("solution"):
            answer.source = ""
    after_setup = [c.id for c in notebook.cells].index("setup") + 1
    own = new_code_cell(f"exec({code!r}, dict({given}, notebook=globals()))")
    notebook.cells.insert(after_setup, own)
    return notebook


@each_master
def test_helpers_of_any_name_cost_no_marks(master, tmp_path):
    earned, possible = total(
        grade(master, with_a_helper_of_every_name(master), tmp_path)
    )
    assert earned == possible >= 40


def printed(notebook, folder):
    """Run a notebook as a student does, and return what its cells print."""
    client = NotebookClient(notebook, resources={"metadata": {"path": folder}})
    outputs = [out for c in client.execute().cells for out in c.get("outputs", [])]
    return "".join(output.text for output in outputs).split()


def test_students_see_the_same_however_often_they_run_the_checks(tmp_path):
    notebook = with_a_helper_of_every_name(assignments.MASTERS / "2-two-views.ipynb")
    again = [c for c in notebook.cells if c.id == "checker" or roles.is_check(c)]
    notebook.cells += [new_code_cell(c.source) for c in again]
    assert printed(notebook, tmp_path) == ["Passed."] * 10


def test_a_wrong_answer_cannot_be_its_own_reference(tmp_path):
    master = assignments.MASTERS / "2-two-views.ipynb"
    notebook = filled_in(master)
    roles.named(notebook)["partial-code"].source = (
        "def canonical_correlations(X1, X2):\n"
        "    return np.full(min(X1.shape[1], X2.shape[1]), 0.5)\n"
        "def partial_correlations(X1, X2, confounders):\n"
        "    return canonical_correlations(X1, X2)"
    )
    marks = grade(master, notebook, tmp_path)
    assert total(marks) == (60, 70) and marks["partial /10"] == "0"


@each_master
def test_the_checks_take_from_students_only_what_they_were_asked_for(master):
    assert shared_names(pages.read(master)) == tasks(master)


def test_a_teachers_own_habits_work_as_in_any_notebook(tmp_path):
    checks = {
        "placeholder": "assert guess == 42",
        "builtin": "assert all(filter(x) == 1 for x in [1])",
        "star": "assert floor(1.5) == 1",
        "timed": "assert slow == 3",
        "magic": "carried = 5\n%time assert square(carried) == 25",
        "earlier": "assert carried == 5",
        "counter": "before = calls\nsquare(1)\nassert calls == before + 1",
        "replace": "kept, square = square, lambda x: 7\n"
        "assert fourth(1) == 7\nsquare = kept",
        "delete": "import pytest\nkept = square\ndel square\n"
        "pytest.raises(NameError, fourth, 1)\nsquare = kept",
        "listed": "assert 'unasked' in globals() and 'unasked' in dir()",
        "class": "class Case:\n    value = guess\nassert Case.value == 42",
        "pickle": "import pickle\nassert pickle.loads(pickle.dumps([Case, square]))",
        "patch": "from unittest.mock import patch\n"
        "with patch('__main__.inner', lambda: 7):\n    assert outer() == 7",
        "unittest": "import unittest\nclass Test(unittest.TestCase):\n"
        "    def test(self): assert square(2) == 4\n"
        "assert unittest.main(argv=[''], exit=False).result.testsRun == 1",
        "setting": "rate = 3\nassert scaled(2) == 6",
        "in-place": "assert table == {'a': 1} and row == [1]",
        "later": "assert data == [2] and total == 2",
    }
    answers = (
        "guess, calls = 42, 0\ndef filter(x): return x\n"
        "def square(x):\n    global calls\n    calls += 1\n    return x * x\n"
        "def fourth(x): return square(square(x))\n"
        "def inner(): return 1\ndef outer(): return inner()\n"
        "def scaled(x): return rate * x\nunasked = 1\n"
        "table['a'] = 1; row.append(1)"
    )
    cells = [
        new_code_cell("from math import *"),
        cell("setup", "guess, slow, data, table, row = None, None, [1], {}, []"),
        cell("code", solution(answers)),
        cell("slow", f"%%time\n{solution('slow = 3')}"),
        cell("more", "data = [fourth(1) + 1]"),
        cell("sum", solution("total = sum(data)")),
        *(cell(name, source, 1) for name, source in checks.items()),
        new_code_cell("mend this("),
    ]
    master = tmp_path / "mine.ipynb"
    pages.write(new_notebook(cells=cells), master)
    anew = "table['a'] = 1; row.append(1)", "table, row = {'a': 1}, [1]"
    marks = grade(master, filled_in(master, *anew), tmp_path)
    assert marks.pop("note").startswith("cell 26 raised SyntaxError")
    assert total(marks) == (17, 17), marks


def test_a_pasted_copy_of_a_check_with_hidden_tests_replaces_no_name(tmp_path):
    check = cell("check", f"step = 1\n{HIDDEN}", 2)
    code = cell("code", solution("def step(): return 2\ndouble = lambda x: step() * x"))
    pages.write(new_notebook(cells=[code, check]), master := tmp_path / "mine.ipynb")
    notebook = filled_in(master)
    notebook.cells.insert(-1, new_code_cell(notebook.cells[-1].source))
    assert total(grade(master, notebook, tmp_path)) == (2, 2)
