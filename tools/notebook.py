"""Edit a notebook as plain text, and store a clean run of it.

python -m tools.notebook export book/03-whitening.ipynb draft.py
python -m tools.notebook store draft.py book/03-whitening.ipynb
python -m tools.notebook refresh [NOTEBOOK ...]

The hidden checks of the prose are stored as raw cells, which no notebook program runs,
so that a reader who changes a parameter is not stopped by them. Here they are code.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from hashlib import sha256
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from tools import pages

KERNEL_ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "TQDM_DISABLE": "1",
}
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
_PATH = re.compile(r"site-packages|ipykernel_\d|/(?:home|Users|tmp|root)/|\b[A-Z]:\\\w")


def export(path: Path) -> str:
    """Return a notebook in the percent format, with alt text as ``alt="..."``."""
    notebook = pages.read(path)
    wake_checks(notebook)
    for cell in notebook.cells:
        cell.metadata.pop("jupyter", None)
        if alt := alt_text(cell):
            del cell.metadata["mystnb"]
            cell.metadata["alt"] = alt
    options = {"cell_markers": '"""', "notebook_metadata_filter": "-all"}
    notebook.metadata = {**_METADATA, "jupytext": options}
    return jupytext.writes(notebook, "py:percent")


def store(notebook: NotebookNode, path: Path) -> list[str]:
    """Format a notebook, run it and write it to ``path``. Return its faults."""
    wake_checks(notebook)
    for cell in notebook.cells:
        _tidy(cell)
    notebook.cells = [
        part for cell in notebook.cells for part in _split(cell) if part.source
    ]
    notebook.metadata = nbformat.from_dict(_METADATA)
    notebook = nbformat.reads(_format(nbformat.writes(notebook), ".ipynb"), 4)

    # It runs on past an error, so that one draft shows all its failed assertions.
    client = NotebookClient(
        notebook, allow_errors=True, record_timing=False, coalesce_streams=True
    )
    client.execute(cwd=path.parent, env=os.environ | KERNEL_ENVIRONMENT)
    found = faults(notebook)

    rest_checks(notebook)
    notebook.metadata = nbformat.from_dict(_METADATA)
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        digest = sha256(cell.source.encode("utf-8")).hexdigest()[:8]
        cell.id = f"{digest}-{seen[digest]}"
        seen[digest] += 1
    pages.write(notebook, path)
    return found


def wake_checks(notebook: NotebookNode) -> None:
    """Turn the hidden checks into code cells."""
    for index, cell in enumerate(notebook.cells):
        if pages.is_hidden(cell) and cell.cell_type == "raw":
            notebook.cells[index] = new_code_cell(cell.source, metadata=cell.metadata)


def rest_checks(notebook: NotebookNode) -> None:
    """Turn the hidden checks into raw cells, and number the rest without gaps."""
    for index, cell in enumerate(notebook.cells):
        if pages.is_hidden(cell) and cell.cell_type == "code":
            notebook.cells[index] = new_raw_cell(
                cell.source, metadata=cell.metadata, id=cell.id
            )
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code, 1):
        for part in [cell, *cell.outputs]:
            if "execution_count" in part:
                part.execution_count = count


def alt_text(cell: NotebookNode) -> str:
    """Return the alt text of a cell's figure, or an empty string."""
    return cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")


def faults(notebook: NotebookNode) -> list[str]:
    """List merged cells, and stored errors, warnings, progress bars and addresses."""
    # An apostrophe in a solution's docstring makes jupytext miss the end of its cell.
    found = [
        f"Two cells have merged. Look for an apostrophe in a docstring: {cell.source}"
        for cell in notebook.cells
        if "\n# %%" in cell.source
    ]
    for output in (out for cell in notebook.cells for out in cell.get("outputs", [])):
        text = output.get("text") or output.get("data", {}).get("text/plain", "")
        if output.output_type == "error":
            found.append(re.sub(r"\x1b\[[\d;]*m", "", "\n".join(output.traceback)))
        elif output.get("name") == "stderr" or re.search(r"\r|\d%\|", text):
            found.append(f"A warning or progress bar: {text}")
        elif _PATH.search(text) or " at 0x" in text:
            found.append(f"A path or memory address: {text}")
    return found


def _tidy(cell: NotebookNode) -> None:
    """Keep only the metadata that the book uses, and format the code in prose."""
    tags = cell.metadata.get("tags", [])
    alt = cell.metadata.get("alt") or alt_text(cell)
    cell.metadata = NotebookNode()
    if tags:
        cell.metadata["tags"] = tags
    if alt:
        cell.metadata["mystnb"] = {"image": {"alt": alt}}
    if {"hide-input", "remove-cell"} & set(tags):
        cell.metadata["jupyter"] = {"source_hidden": True}  # folded in JupyterLab too
    cell.source = cell.source.strip()
    if cell.cell_type == "markdown":
        cell.source = pages.PYTHON.sub(
            lambda block: f"```python\n{_format(block[1], '.py')}```", cell.source
        )


def _split(cell: NotebookNode) -> list[NotebookNode]:
    """Give each section and exercise its own cell, which JupyterLab sets apart."""
    parts = re.split(r"\n\n+(?=## |\*\*Exercise )", cell.source)
    if cell.cell_type != "markdown" or len(parts) == 1:
        return [cell]
    return [new_markdown_cell(part, metadata=cell.metadata) for part in parts]


def _format(text: str, suffix: str) -> str:
    name = str(pages.BOOK / f"page{suffix}")
    return subprocess.run(
        [sys.executable, "-m", "ruff", "format", "--stdin-filename", name],
        input=text,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout


def _store_and_report(notebook: NotebookNode, path: Path) -> bool:
    start = time.perf_counter()
    found = store(notebook, path)
    print(
        *found,
        f"{path}: {time.perf_counter() - start:.0f} s, {len(found)} faults",
        sep="\n",
    )
    return not found


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="python -m tools.notebook")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("export", help="write a notebook as a text draft")
    command.add_argument("notebook", type=Path)
    command.add_argument("draft", type=Path)
    command = commands.add_parser(
        "store", help="run a draft and store it as a notebook"
    )
    command.add_argument("draft", type=Path)
    command.add_argument("notebook", type=Path)
    command = commands.add_parser("refresh", help="re-run notebooks, by default all")
    command.add_argument("notebooks", type=Path, nargs="*")
    args = parser.parse_args()

    if args.command == "refresh":
        paths = args.notebooks or sorted(pages.BOOK.glob("*.ipynb"))
        passed = [_store_and_report(pages.read(path), path) for path in paths]
        sys.exit(not all(passed))
    if (args.draft.suffix, args.notebook.suffix) != (".py", ".ipynb"):
        parser.error("the draft must end in .py and the notebook in .ipynb")
    if args.command == "store":
        notebook = jupytext.reads(args.draft.read_text(encoding="utf-8"), "py:percent")
        sys.exit(not _store_and_report(notebook, args.notebook))
    if args.draft.exists():
        parser.error(f"{args.draft} exists and may hold edits: remove it or rename it")
    args.draft.write_text(export(args.notebook), encoding="utf-8")


if __name__ == "__main__":
    main()
