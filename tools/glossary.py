"""Read the glossary, and find its terms in the numbered sections of the book.

A chapter's opening counts as a section, whose number is the chapter's.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import pages

BOLD = re.compile(r"\*\*(.+?)\*\*", re.S)

_ENTRY = re.compile(r"^([^\n:#].*)\n((?:: .*\n?)+)", re.M)
_SYNONYMS = re.compile(r"\*([A-Z][a-z ]+):\* (.*?)\.(?= \*|$)", re.M)
_SEE = re.compile(r" See (?=Section|Chapter)")
_NUMBERED = re.compile(rf"(\d+)\. |{pages.SECTION.pattern}")
_BRACKETS = re.compile(r" \(([^()]+)\)$")
_PLURALS = {"axes": "axis", "matrices": "matrix", "maxima": "maximum"}
_CODE_AND_MATHS = re.compile(r"```.*?```|`.*?`|\$\$.*?\$\$|\$.*?\$|\]\(.*?\)", re.S)


@dataclass
class Entry:
    """A term, its definition, the sections that teach it, and its synonyms by field."""

    term: str
    definition: str
    sections: list[str]
    synonyms: dict[str, list[str]]

    @property
    def forms(self) -> list[str]:
        """The term, and then the other form in its brackets, if any."""
        return _forms(self.term)

    @property
    def aliases(self) -> list[str]:
        """The synonyms of every field."""
        return [name for names in self.synonyms.values() for name in names]


def entries(text: str) -> list[Entry]:
    """List the entries in the glossary's Markdown."""
    found = []
    for term, body in _ENTRY.findall(text):
        definition, _, rest = body.removeprefix(": ").partition("\n")
        definition, *places = _SEE.split(definition)
        labels = [label for label, *_ in pages.mentions("".join(places))]
        synonyms = {field: s.split(", ") for field, s in _SYNONYMS.findall(rest)}
        found.append(Entry(term, definition, [n for _, n in labels], synonyms))
    return found


def read(folder: Path = pages.BOOK) -> list[Entry]:
    """List the entries of a book's glossary."""
    return entries(pages.prose(folder / "glossary.md"))


def number_of(heading: str) -> str | None:
    """Return the number of a section or a chapter, if it has one."""
    match = _NUMBERED.match(heading)
    return match and (match[1] or match[2])


def sections(folder: Path = pages.BOOK) -> dict[str, str]:
    """Map each section's number to its prose, with no code, maths or addresses."""
    found = {}
    for path in pages.pages(folder):
        for part in re.split(r"^## |\A# ", pages.prose(path), flags=re.M):
            if number := number_of(part):
                found[number] = _CODE_AND_MATHS.sub(" ", part)
    return found


def plain(text: str) -> str:
    """Return words without their case, accents, punctuation or plural endings."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    words = re.findall(r"\w+", text)
    return " ".join(map(_singular, words))


def _singular(word: str) -> str:
    word = re.sub(r"ies$", "y", _PLURALS.get(word, word))
    return re.sub(r"(?<=\w[^s])s$", "", word)


def _forms(term: str) -> list[str]:
    return [part for part in _BRACKETS.split(term) if part]


def spellings(term: str) -> list[str]:
    """Return a term in plain form, and then the other form in its brackets, if any."""
    return [plain(form) for form in _forms(term)]


def finder(entries: list[Entry]) -> Callable[[str], list[str]]:
    """Return a function that lists each use of a term in a text.

    The longest term wins: "tail score" is not a use of "score".
    """
    terms = {form: entry.term for entry in entries for form in spellings(entry.term)}
    longest_first = "|".join(sorted(terms, key=len, reverse=True))
    pattern = re.compile(rf"\b(?:{longest_first})\b")
    return lambda text: [terms[form] for form in pattern.findall(plain(text))]


def named_by(bold: str) -> str:
    """Return in plain form what bold text names: itself, or the subject of its box."""
    if bold.startswith(pages.BOXES) and (name := re.search(r"\((.+)\)", bold)):
        bold = name[1].removeprefix("the ")
    return plain(_BRACKETS.sub("", bold))


def defines(section: str, term: str) -> bool:
    """Tell whether a section has a term in bold, or as the name of a box."""
    return any(named_by(bold) in spellings(term) for bold in BOLD.findall(section))
