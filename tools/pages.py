"""Read a page's prose, and find the numbers and solutions written in it.

Sections, equations, figures, theorems, algorithms, checks and exercises are numbered by
hand, so that a notebook reads the same in JupyterLab as in the site. A label is a pair
such as ``("Figure", "1.2")``.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import nbformat

Label = tuple[str, str]

BOOK = Path(__file__).parents[1] / "book"
ASSIGNMENTS = BOOK / "assignments"
BOXES = ("Theorem", "Lemma", "Proposition", "Corollary", "Definition", "Algorithm")
_KINDS = "|".join([*BOXES, "Figure", "Table", "Exercise", "Check"])
_NUMBER = r"(?:\d+|[A-Z])\.\d+"  # an appendix has a letter for its chapter number

TITLE = re.compile(rf"({_KINDS}) ({_NUMBER})")
SECTION = re.compile(rf"({_NUMBER}) ")
TAG = re.compile(rf"\\tag\{{({_NUMBER})\}}")
SOLUTION = re.compile(r"<details>\s*<summary>Solution</summary>(.*?)</details>", re.S)
ANSWER = re.compile(r"<details>\s*<summary>Answer</summary>(.*?)</details>", re.S)
PYTHON = re.compile(r"^```python\n(.*?)^```", re.S | re.M)

_DEFINITIONS = {
    "Chapter": re.compile(r"^# (\d+)\. ", re.M),
    "Section": re.compile(rf"^## {SECTION.pattern}", re.M),
    "Eq.": TAG,
}
_AND = r"(?:,?\s+(?:and|or|to)\s+|,\s+|[-–])"
_MENTIONS = [
    (rf"({_KINDS}|Section)s?", _NUMBER),
    (r"(Chapter)s?", r"\d\d?\b"),
    (r"(Eq)s?\.", rf"\({_NUMBER}\)"),
]


def read(path: Path) -> nbformat.NotebookNode:
    """Read a notebook."""
    return nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)


def write(notebook: nbformat.NotebookNode, path: Path) -> None:
    """Write a notebook, with the same bytes on every system."""
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def is_hidden(cell: nbformat.NotebookNode) -> bool:
    """Tell whether a cell is a check of the prose, which readers never get."""
    return "remove-cell" in cell.metadata.get("tags", [])


def prose(path: Path) -> str:
    """Return the Markdown of a page or a notebook."""
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    return "\n\n".join(c.source for c in read(path).cells if c.cell_type == "markdown")


def words(text: str) -> int:
    """Count the words of Markdown.

    A formula within a sentence is one word. Displayed equations, the addresses of
    links and marks such as a table's rules are none.
    """
    text = re.sub(r"\$\$.*?\$\$|(?<=\])\(.*?\)", " ", text, flags=re.S)
    text = re.sub(r"\$.*?\$", "x", text, flags=re.S)
    return sum(bool(re.search(r"\w", token)) for token in text.split())


def pages(folder: Path = BOOK) -> list[Path]:
    """List the book's pages."""
    return sorted([*folder.glob("*.md"), *folder.glob("*.ipynb")])


def definitions(text: str) -> list[Label]:
    """List the labels that a page defines, those of each kind in order."""
    titles = re.findall(rf"^(?:> )?\*\*{TITLE.pattern}", text, re.M)
    return titles + [(k, n) for k, p in _DEFINITIONS.items() for n in p.findall(text)]


def mentions(text: str) -> Iterator[tuple[Label, int, int]]:
    """Yield each label that the text refers to, and the span of its number."""
    for word, number in _MENTIONS:
        for phrase in re.finditer(rf"\b{word}\s+({number}(?:{_AND}{number})*)", text):
            kind = "Eq." if phrase[1] == "Eq" else phrase[1]
            for match in re.compile(number).finditer(text, *phrase.span(2)):
                yield (kind, match[0].strip("()")), *match.span()


def solution_code(text: str) -> list[tuple[str, str]]:
    """List ``(exercise, code)`` for each block of Python in a folded solution."""
    found = []
    for solution in SOLUTION.finditer(text):
        numbers = re.findall(r"^\*\*(Exercise [\w.]*\d)", text[: solution.end()], re.M)
        name = numbers[-1] if numbers else "Exercise"
        found += [(name, code) for code in PYTHON.findall(solution[1])]
    return found
