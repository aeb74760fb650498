"""Mark one submission: put the teacher's checks into it, run it and read the results.

A *blank* is a master without its solutions. It still has the hidden checks.
"""

from copy import deepcopy
from tempfile import TemporaryDirectory
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4
from nbgrader import preprocessors, utils

from tools.isolation import OPENING
from tools.roles import is_check, label, named, questions, role

Marks = dict[str, float | None]  # None is for the teacher to fill in

# Errors that may cost marks although the student's method is right.
_MISHAPS = {"NameError", "ImportError", "ModuleNotFoundError", "FileNotFoundError"}
_MISHAPS |= {"SyntaxError", "IndentationError"}


class WrongNotebook(Exception):
    """The file is not an answer to this assignment."""


def restore(submitted: Any, blank: NotebookNode) -> tuple[NotebookNode, list[str]]:
    """Join a student's cells, from parsed JSON, to the blank's. Return notes too.

    Only text and pasted pictures are taken over, so no stored output, tag or other
    metadata can earn a mark.
    """
    if not isinstance(submitted, dict) or "cells" not in submitted:
        raise WrongNotebook("not a notebook")
    ours, cells = deepcopy(named(blank)), []
    places: dict[str, int] = {}
    for index, theirs in enumerate(submitted["cells"]):
        cells.append(_plain(theirs, f"student-{index}"))
        name = theirs.get("metadata", {}).get("nbgrader", {}).get("grade_id")
        name = name or theirs.get("id")  # some editors drop the metadata
        if name in ours and (name not in places or _counts(cells[-1], ours[name])):
            places[name] = index
    if not any(utils.is_solution(ours[name]) for name in places):
        raise WrongNotebook("it has none of this assignment's answer cells")

    edited = {}
    for name, index in places.items():
        theirs, cells[index] = cells[index], ours[name]
        if utils.is_solution(ours[name]):
            ours[name].source = theirs.source
            if "attachments" in theirs and ours[name].cell_type == "markdown":
                ours[name].attachments = theirs.attachments
        elif _adds_lines(theirs, ours[name]):
            edited[name] = theirs
    position = len(cells)
    for name, cell in reversed(ours.items()):  # a lost check goes before the next cell
        if name in places:
            position = cells.index(cell)
        elif not utils.is_solution(cell):  # a blank answer could undo their code
            cells.insert(position, cell)
    for name, theirs in edited.items():  # their answers may need what they added
        cells.insert(cells.index(ours[name]), theirs)
    # The student's copy of this cell may be gone, and does not know the hidden checks.
    cells[:0] = [deepcopy(c) for c in blank.cells if c.source.startswith(OPENING)]

    notebook = v4.new_notebook(cells=cells, metadata=deepcopy(blank.metadata))
    missing = [name for name in ours if name not in named(notebook)]
    notes = {"answer cells missing": missing, "locked cells edited": edited}
    return notebook, [f"{k}: {' '.join(names)}" for k, names in notes.items() if names]


def _counts(theirs: NotebookNode, ours: NotebookNode) -> bool:
    """Tell whether a later copy of a cell counts in place of an earlier one.

    An answer does if it was edited, and a locked cell if it was not.
    """
    if utils.is_solution(ours):
        return theirs.source != ours.source
    return not _adds_lines(theirs, ours)


def _adds_lines(theirs: NotebookNode, ours: NotebookNode) -> bool:
    """Tell whether a cell has new lines. It may lack some, such as hidden checks."""
    new, old = ({*map(str.strip, c.source.split("\n")), ""} for c in (theirs, ours))
    return bool(new - old)


def _plain(cell: dict[str, Any], id: str) -> NotebookNode:
    source = "".join(cell["source"]).replace("\r\n", "\n")
    if cell["cell_type"] == "code":
        return v4.new_code_cell(source, id=id)
    pictures = {key: cell[key] for key in ["attachments"] if cell.get(key)}
    return v4.new_markdown_cell(source, id=id, **pictures)


def run(notebook: NotebookNode, seconds: int) -> tuple[Marks, list[str]]:
    """Run a restored submission in place. Return its marks, and notes on them."""
    finished = _execute(notebook, seconds)
    preprocessors.LimitOutput().preprocess(notebook, {})
    unreached = [c for c in notebook.cells[finished:] if not utils.is_solution(c)]
    marks = {
        name: _mark(cell)
        for name, cell in questions(notebook).items()
        if utils.is_grade(cell) and cell not in unreached
    }
    notes, reported = [], set()
    for index, cell in enumerate(notebook.cells):
        where = f"cell {label(cell, index + 1)}"
        for error in _errors(cell):
            if error.ename == "CellTimeoutError":
                notes.append(f"{where} ran out of time")
            elif error.ename in _MISHAPS and error.evalue not in reported:
                reported.add(error.evalue)
                notes.append(f"{where} raised {error.ename}: {error.evalue[:100]!r}")
        if index == finished:
            notes.append(f"Python died or hung at or just before {where}")
    return marks, notes


def _mark(cell: NotebookNode) -> float | None:
    """Return a question's mark. What a check prints or shows does not matter."""
    if is_check(cell) and cell.cell_type == "code":
        return 0 if _errors(cell) else role(cell)["points"]
    return utils.determine_grade(cell)[0]  # 0 for an untouched answer, or else None


def _errors(cell: NotebookNode) -> list[NotebookNode]:
    return [out for out in cell.get("outputs", []) if out.output_type == "error"]


def _execute(notebook: NotebookNode, seconds: int) -> int:
    """Run the cells in an empty folder, and return how many of them finished."""
    started = [0]
    execute = preprocessors.Execute(
        kernel_name="python3",
        timeout=seconds,
        iopub_timeout=seconds,
        shutdown_kernel="immediate",
        record_timing=False,
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
        on_cell_start=lambda cell, cell_index: started.append(cell_index),
    )
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            execute.preprocess(notebook, {"metadata": {"path": folder}})
        except (DeadKernelError, CellTimeoutError):
            return started[-1]
    return len(notebook.cells)
