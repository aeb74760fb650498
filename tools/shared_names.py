"""Find the names through which a master's checks and its solutions work together."""

import ast
import dis
import re
from collections.abc import Iterator
from types import CodeType

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from tools import roles

_PATCHED = re.compile(r"__main__\.(\w+)")  # as in mock.patch("__main__.square")


def shared_names(master: NotebookNode) -> list[str]:
    """List the names that must mean the same to teacher and student.

    Mostly they are the answers: what the solutions set or change, and the teacher's
    cells need. But a check may also set a name that a solution needs.
    """
    set_by = {"students": set[str](), "checks": set[str]()}
    needed_by = {"students": set[str](), "teacher": set[str]()}
    for cell in master.cells:
        if cell.cell_type != "code":
            continue
        tree = _parse(cell.source)
        uses = list(_uses_of_globals(tree))
        sets = {name for name, sets_it in uses if sets_it}
        # A cell needs a name unless its first use of the name is to set it.
        needs = {name for name, sets_it in dict(uses[::-1]).items() if not sets_it}
        if roles.is_teachers(cell):
            needed_by["teacher"] |= needs | set(_PATCHED.findall(cell.source))
            set_by["checks"] |= sets if roles.is_check(cell) else set()
        else:
            needed_by["students"] |= needs
            set_by["students"] |= sets | set(_changed_in_place(tree))
    answers = set_by["students"] & needed_by["teacher"]
    settings = set_by["checks"] & (needed_by["students"] - set_by["students"])
    return sorted(answers | settings)


def _parse(source: str) -> ast.Module:
    body = re.sub(r"\A\s*%%.*", "", source)  # of a cell that opens with, say, %%time
    try:
        tree = ast.parse(TransformerManager().transform_cell(body))
        compile(tree, "cell", "exec")
    except SyntaxError:  # such as an example that students are asked to mend
        return ast.parse("")
    return tree


def _uses_of_globals(tree: ast.Module) -> Iterator[tuple[str, bool]]:
    """Yield each use of a name in order, and whether it sets the name."""
    blocks = [compile(tree, "cell", "exec")]
    for block in blocks:  # the cell's own lines first, and then its functions
        blocks += [part for part in block.co_consts if isinstance(part, CodeType)]
        for step in dis.get_instructions(block):
            if use := re.fullmatch("(LOAD|STORE|DELETE)_(NAME|GLOBAL)", step.opname):
                yield step.argval, use[1] == "STORE"


def _changed_in_place(node: ast.AST) -> Iterator[str]:
    """Yield the `x` of each `x[k] = y` or `x.sort()`, for which `x = ...` would do."""
    match node:
        case ast.FunctionDef():
            return
        case (
            ast.Subscript(value=changed, ctx=ast.Store())
            | ast.Attribute(value=changed, ctx=ast.Store())
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=changed)))
        ):
            yield from re.findall(r"^\w+", ast.unparse(changed))
    for child in ast.iter_child_nodes(node):
        yield from _changed_in_place(child)
