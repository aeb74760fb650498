"""Tell a master's cells apart by their roles, which nbgrader keeps in the metadata."""

from typing import Any

from nbformat import NotebookNode
from nbgrader import utils

Cells = dict[str, NotebookNode]


def role(cell: NotebookNode) -> dict[str, Any]:
    """Return what nbgrader knows of a cell."""
    return cell.metadata.get("nbgrader", {})


def label(cell: NotebookNode, number: int) -> str:
    """Return what to call a cell in a message: its name, or else its number."""
    return str(role(cell).get("grade_id", number))


def named(notebook: NotebookNode) -> Cells:
    """Return the cells that have a role, by name."""
    return {role(c)["grade_id"]: c for c in notebook.cells if "grade_id" in role(c)}


def questions(notebook: NotebookNode) -> Cells:
    """Return the cells that carry marks."""
    cells = named(notebook).items()
    return {n: c for n, c in cells if utils.is_grade(c) or utils.is_task(c)}


def checks(notebook: NotebookNode) -> Cells:
    """Return the questions that are marked by running them."""
    return {name: cell for name, cell in named(notebook).items() if is_check(cell)}


def is_teachers(cell: NotebookNode) -> bool:
    """Tell whether a cell is one that grading puts back as the master has it."""
    return "grade_id" in role(cell) and not utils.is_solution(cell)


def is_check(cell: NotebookNode) -> bool:
    """Tell whether a cell earns its marks by running without an error."""
    return utils.is_grade(cell) and not utils.is_solution(cell)
