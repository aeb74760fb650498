"""The assignments' checks pass unusual right answers, and tell wrong ones the cause."""

import ast
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest

from tests.book.answers import RIGHT, WRONG
from tools import assignments, pages, roles

MASTERS = [pages.read(path) for path in pages.pages(assignments.MASTERS)]
CELLS = {name: master.cells for master in MASTERS for name in roles.checks(master)}
each = pytest.mark.parametrize("check", CELLS)


def rows(table):
    return [
        pytest.param(check, *row, id=f"{check}-{k}")
        for check in table
        for k, row in enumerate(table[check])
    ]


def run(check, edit):
    """Run one check on edited solutions, without the cost of a kernel."""
    code = {cell.id: cell.source for cell in CELLS[check]}
    solved = "\n".join(code[name] for name in code if name.endswith("-code"))
    assert edit(solved) != solved, "the edit changes nothing"
    with plt.rc_context(), np.errstate(all="ignore"):
        exec("\n".join([code["setup"], code["checker"], edit(solved), code[check]]), {})


@pytest.mark.parametrize(("check", "old", "new", "cause"), rows(WRONG))
def test_a_wrong_answer_is_told_why(check, old, new, cause):
    with pytest.raises(AssertionError, match=cause):
        run(check, lambda code: code.replace(old, new))


@pytest.mark.parametrize(("check", "old", "new"), rows(RIGHT))
def test_an_unusual_right_answer_passes(check, old, new, capsys):
    run(check, lambda code: code.replace(old, new))
    assert capsys.readouterr().out == "Passed.\n"


def with_body(body):
    """Return an edit that gives every function this body."""
    solution = re.compile("### BEGIN SOLUTION.*?### END SOLUTION", re.S)
    return lambda code: solution.sub(body, code)


@each
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("pass", "`return` missing"),
        ("return {'answer': 1}", "not this dict|must return . results"),
        ("return np.ones((7, 7))", "has the shape|must return . results"),
        ("return np.ones((7, 7)), 0", "unequal parts|the shape|must return . results"),
        ("import coactlib; return coactlib.PCA().fit(np.eye(3))", "without coactlib"),
    ],
    ids=["nothing", "dict", "shape", "ragged", "library"],
)
def test_every_check_names_the_slips_that_any_answer_can_have(check, body, cause):
    with pytest.raises(AssertionError, match=cause):
        run(check, with_body(body))


@each
def test_no_check_passes_an_untouched_answer(check):
    with pytest.raises(NotImplementedError):
        run(check, with_body("raise NotImplementedError()"))


@each
def test_every_check_is_tried_with_several_answers(check):
    assert len(WRONG[check]) >= 5 and len(RIGHT[check]) >= 3


def test_the_notebooks_share_one_version_of_each_helper():
    """Each notebook must run by itself, so each has its own copy."""
    versions = {}
    for master in MASTERS:
        for node in ast.parse(roles.named(master)["checker"].source).body:
            if isinstance(node, ast.FunctionDef):
                text = ast.unparse(node)
                assert versions.setdefault(node.name, text) == text
    assert "by_hand" in versions
