"""Take out of a master what students must not get.

Masters are in nbgrader's format. We call its steps directly, without its course
directory and database.
"""

import re
from copy import deepcopy
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode, from_dict
from nbgrader import preprocessors

from tools import faults, isolation, pages

# All that a handout takes from its master, but for the pictures that its text shows.
# Editors and extensions store much else, such as the state of a solution's widgets.
_ROLE = ["grade", "grade_id", "locked", "points", "schema_version", "solution", "task"]
_CELL = {
    "cell_type": True,
    "id": True,
    "source": True,
    "metadata": {
        "nbgrader": dict.fromkeys(_ROLE, True),
        "deletable": True,
        "editable": True,
        "tags": True,
        "jupyter": {"source_hidden": True},
    },
}
_NOTEBOOK = {
    "nbformat": True,
    "nbformat_minor": True,
    "metadata": {
        "kernelspec": {"display_name": True, "language": True, "name": True},
        "language_info": {"name": True, "pygments_lexer": True},
    },
}


def without_solutions(master: Path) -> NotebookNode:
    """Return a master with blanks for its solutions, and all its checks."""
    return _without_solutions(pages.read(master))


def student_version(master: Path) -> NotebookNode:
    """Return a new notebook, of the parts of a master that are known to be safe."""
    solved = pages.read(master)
    faults.refuse_leaks(solved)
    cleared = _without_solutions(
        solved,
        preprocessors.ClearHiddenTests(),
        preprocessors.ClearMarkScheme(check_attachment_leakage=False),
    )
    cells = [_safe_cell(cell) for cell in cleared.cells]
    handout = from_dict(_pick(cleared, _NOTEBOOK) | {"cells": cells})
    return _apply(handout, preprocessors.ComputeChecksums())


def _without_solutions(master: NotebookNode, *further: Preprocessor) -> NotebookNode:
    faults.refuse_wrong_roles(master)
    cleared = _apply(
        deepcopy(master),
        preprocessors.LockCells(),
        preprocessors.ClearSolutions(),
        preprocessors.ClearOutput(),
        *further,
        preprocessors.ComputeChecksums(),
    )
    return isolation.isolate(cleared, master)


def _apply(notebook: NotebookNode, *steps: Preprocessor) -> NotebookNode:
    """Pass a notebook through some of nbgrader's steps."""
    for step in steps:
        notebook, _ = step.preprocess(notebook, {})
    return notebook


def _pick(found: dict[str, Any], allowed: dict[str, Any]) -> dict[str, Any]:
    return {
        key: found[key] if inner is True else _pick(found[key], inner)
        for key, inner in allowed.items()
        if key in found
    }


def _safe_cell(cell: NotebookNode) -> dict[str, Any]:
    safe = _pick(cell, _CELL)
    if cell.cell_type == "code":
        safe |= {"outputs": [], "execution_count": None}
    for name, picture in cell.get("attachments", {}).items():
        spellings = f"{re.escape(name)}|{re.escape(quote(name))}"
        if re.search(rf"attachment:({spellings})(?![\w.%-])", cell.source):
            safe.setdefault("attachments", {})[name] = picture
    return safe
