"""Make the cell that starts ``tools.namespaces`` in an assignment's notebook.

A notebook must run by itself, so the cell holds that file's source.
"""

import dis
import inspect
import re
from collections.abc import Iterator
from pprint import pformat
from textwrap import indent
from types import CodeType

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode, v4

from tools import namespaces, roles

OPENING = "# Run this cell first. It keeps your names apart from those of the checks."
_SOURCE = """{opening}
exec(
    r'''
{module}

keep_apart(
{kinds},
{answers},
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
            answers=_argument(answer_names(master)),
        )
        opening = v4.new_code_cell(source, id="keep-names-apart")
        opening.metadata.update(deletable=False, editable=False, tags=["hide-input"])
        opening.metadata.jupyter = {"source_hidden": True}
        first = _code(notebook)[0]
        if "id" not in first:  # notebooks before format 4.5 may not have any
            del opening["id"]
        notebook.cells.insert(notebook.cells.index(first), opening)
    return notebook


def answer_names(master: NotebookNode) -> list[str]:
    """List the names that the students' cells set and the teacher's cells need.

    A cell needs a name if it reads or deletes it before it has set it.
    """
    offered, needed = set(), set()
    for cell in _code(master):
        uses = list(_uses_of_globals(cell.source))
        if roles.is_teachers(cell):
            first_use = dict(reversed(uses))
            needed |= {name for name, sets_it in first_use.items() if not sets_it}
        else:
            offered |= {name for name, sets_it in uses if sets_it}
    return sorted(offered & needed)


def _argument(value: object) -> str:
    return indent(pformat(value, compact=True, sort_dicts=False), "    ")


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _kind(cell: NotebookNode) -> str:
    if roles.is_check(cell):
        return "check"
    is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    return "folded" if is_folded else "visible"


def _uses_of_globals(source: str) -> Iterator[tuple[str, bool]]:
    """Yield each use of a name in order, and whether it sets the name."""
    try:
        blocks = [compile(TransformerManager().transform_cell(source), "cell", "exec")]
    except SyntaxError:  # such as an example that students are asked to mend
        return
    for block in blocks:  # the cell's own lines first, and then its functions
        blocks += [part for part in block.co_consts if isinstance(part, CodeType)]
        for step in dis.get_instructions(block):
            if use := re.fullmatch("(LOAD|STORE|DELETE)_(NAME|GLOBAL)", step.opname):
                yield step.argval, use[1] == "STORE"
