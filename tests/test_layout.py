"""The library stays small and layered, so that a student can read it."""

import ast
import importlib
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

import coactlib

ROOT = Path(coactlib.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path
    for path in sorted(ROOT.rglob("*.py"))
}
MAX_LINES = 2_900


def layers():
    """Read the table in the package's docstring: each private name's depth."""
    rows = re.findall(r"^    (_\w.*)$", coactlib.__doc__, re.M)
    return {
        name: depth
        for depth, row in enumerate(rows, start=1)
        for name in re.findall(r"(_\w+)(?:/|\.py)", row)
    }


def imports(module):
    """Yield the library's modules that one imports, at its top or in a function."""
    package = module.rpartition(".")[0]
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = [base, *(f"{base}.{alias.name}" for alias in node.names)]
        else:
            continue
        yield from (name for name in names if name in MODULES)


def part(module):
    return module.split(".")[1]


def test_every_private_part_has_its_layer():
    private = {part(module) for module in MODULES if re.match("_[a-z]", part(module))}
    assert private == set(layers())


@pytest.mark.parametrize("module", MODULES)
def test_imports_point_only_down(module):
    depth = layers()
    for other in imports(module):
        if part(module) in depth and part(other) != part(module):
            assert depth.get(part(other), 0) > depth[part(module)], other


def test_no_files_import_each_other_in_a_circle():
    graph = {module: set(imports(module)) for module in MODULES}
    assert "coactlib._solve.search" in graph["coactlib.coactivated"]
    TopologicalSorter(graph).prepare()  # raises for a circle


def code_lines(path):
    """Count the lines that are not blank, comments or docstrings."""
    lines = path.read_text("utf-8").splitlines()
    for node in ast.walk(ast.parse("\n".join(lines))):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            for number in range(node.lineno - 1, node.end_lineno):
                lines[number] = ""
    return sum(1 for line in lines if line.strip() and line.strip()[0] != "#")


def test_the_core_is_small():
    core = [
        path for name, path in MODULES.items() if part(name) not in ("plot", "datasets")
    ]
    assert 0 < sum(map(code_lines, core)) <= MAX_LINES


def test_a_kernel_uses_nothing_from_another_file_that_its_cache_would_miss():
    found = 0
    for module in filter(lambda name: "._solve." in name, MODULES):
        tree = ast.parse(MODULES[module].read_text("utf-8"))
        ours = {
            alias.asname or alias.name
            for node in tree.body
            if isinstance(node, ast.ImportFrom) and node.level
            for alias in node.names
        }
        for value in vars(importlib.import_module(module)).values():
            if isinstance(value, Dispatcher) and value.__module__ == module:
                found += 1
                assert not ours & set(value.py_func.__code__.co_names), value
    assert found


def test_the_changelog_opens_with_this_version():
    changelog = Path(__file__).parents[1] / "CHANGELOG.md"
    versions = re.findall(r"^## (\S+)", changelog.read_text("utf-8"), re.M)
    assert versions[0] == coactlib.__version__ and len(set(versions)) == len(versions)
