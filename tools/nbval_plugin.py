"""What nbval leaves out, checked in the same run: figures, sounds, checks, solutions.

nbval ignores images, and passes a cell that has no stored run. This plugin relies on
its internals, so its version is pinned.
"""

import os
import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from itertools import count, zip_longest
from unittest.mock import patch

import pytest
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile

from tools import media, pages
from tools.notebook import KERNEL_ENVIRONMENT


class Unstored(IPyNbCell):
    """A hidden check or a solution: code that has no stored run to compare with."""

    def reportinfo(self) -> tuple[os.PathLike[str], int, str]:
        return self.path, 0, f"{self.path.name}::{self.name}"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--no-pixels",
        action="store_true",
        help="count the notebooks' figures and sounds, but do not compare them",
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        # nbval goes on comparing the HTML around an embedded picture or sound.
        collector.sanitize_patterns[media.EMBEDDED] = "MEDIA"
        report.result = list(_in_order(collector, iter(report.result)))
    return report


def _in_order(file: IPyNbFile, stored: Iterator[IPyNbCell]) -> Iterator[IPyNbCell]:
    """Yield the code cells with the hidden checks among them, then the solutions."""

    def unstored(name: str, code: str) -> Unstored:
        cell, options = new_code_cell(code), defaultdict[str, bool](bool)
        return Unstored.from_parent(
            file, name=name, cell_num=0, cell=cell, options=options
        )

    checks = count(1)
    for cell in file.nb.cells:
        if cell.cell_type == "code":
            yield next(stored)
        elif cell.cell_type == "raw" and pages.is_hidden(cell):
            yield unstored(f"Hidden check {next(checks)}", cell.source)
    for exercise, code in pages.solution_code(pages.prose(file.path)):
        yield unstored(exercise, code)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    if not isinstance(item, IPyNbCell):
        return (yield)
    with patch.dict(os.environ, KERNEL_ENVIRONMENT):  # the kernel starts here
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    try:
        yield
    finally:
        # Also when nbval has failed the cell, so that the pictures are there to see.
        if isinstance(item, IPyNbCell) and item.test_outputs is not None:
            problems = _problems(item)
        else:
            problems = []
    if problems:
        assert isinstance(item, IPyNbCell)
        item.raise_cell_error("\n".join(problems))


def _warns(output: NotebookNode) -> bool:
    """Tell whether an output is a warning, Python's own or `plot.print_warnings`'s."""
    printed = re.search(r"^\w*Warning: ", output.get("text", ""), re.M)
    return output.get("name") == "stderr" or bool(printed)


def _problems(item: IPyNbCell) -> list[str]:
    if isinstance(item, Unstored):
        return [
            f"The code warns: {out.text}" for out in item.test_outputs if _warns(out)
        ]
    if item.cell.execution_count is None and item.cell.source.strip():
        return ["The cell has no stored run. Store one with `make refresh`."]

    problems = []
    folder = item.config.rootpath / "_build" / "changed" / item.path.stem
    pairs = zip_longest(
        media.extract(item.cell.outputs), media.extract(item.test_outputs)
    )
    for index, (stored, fresh) in enumerate(pairs):
        if stored and fresh and item.config.getoption("--no-pixels"):
            continue
        if reason := media.difference(stored, fresh):
            name = f"cell{item.cell_num}-{index}"
            folder.mkdir(parents=True, exist_ok=True)
            for side, file in {"stored": stored, "fresh": fresh}.items():
                if file:
                    (folder / f"{name}-{side}.{file.suffix}").write_bytes(file.content)
            problems.append(f"Output {index} differs: {reason}. See {folder / name}-*")
    return problems
