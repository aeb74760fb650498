"""Make the cell that starts ``tools.namespaces`` in an assignment's notebook.

A notebook must run by itself, so the cell holds that file's source.
"""

import inspect
from pprint import pformat
from textwrap import indent

from nbformat import NotebookNode, v4

from tools import namespaces, roles
from tools.shared_names import shared_names

OPENING = "# Run this cell first. It keeps your names apart from those of the checks."
_SOURCE = """{opening}
exec(
    r'''
{module}

keep_apart(
{kinds},
{shared},
)
''',
    {{}},
)"""


def isolate(notebook: NotebookNode, master: NotebookNode) -> NotebookNode:
    """Put the cell before the code of a notebook that was made from this master."""
    kinds = {
        namespaces.fingerprint(cell.source): _kind(cell)
        for cell in _code(notebook)
        if roles.is_teachers(cell)
    }
    if "check" in kinds.values():
        source = _SOURCE.format(
            opening=OPENING,
            module=inspect.getsource(namespaces),
            kinds=_argument(kinds),
            shared=_argument(shared_names(master)),
        )
        opening = v4.new_code_cell(source, id="keep-names-apart")
        opening.metadata.update(deletable=False, editable=False, tags=["hide-input"])
        opening.metadata.jupyter = {"source_hidden": True}
        first = _code(notebook)[0]
        if "id" not in first:  # notebooks before format 4.5 may not have any
            del opening["id"]
        notebook.cells.insert(notebook.cells.index(first), opening)
    return notebook


def _argument(value: object) -> str:
    return indent(pformat(value, compact=True, sort_dicts=False), "    ")


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _kind(cell: NotebookNode) -> str:
    if roles.is_check(cell):
        return "check"
    is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    return "folded" if is_folded else "visible"
