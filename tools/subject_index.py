"""A Sphinx extension: write the subject index from the text, at every build.

Its headwords are the glossary's terms and their synonyms. ``tools.crossrefs`` turns
the numbers of the sections into links, and ``tools.terms`` aims them at the term.
"""

import re
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

from sphinx.application import Sphinx

from tools import glossary
from tools.glossary import Entry, plain

PAGE = "book/subject-index"
MOST_USES = 6  # a longer list sends the reader everywhere


def count_uses(entries: list[Entry], sections: dict[str, str]) -> dict[str, Counter]:
    """Count each term in each section but the openings, which only look ahead."""
    find_terms = glossary.finder(entries)
    uses: dict[str, Counter] = defaultdict(Counter)
    for number, text in sections.items():
        if not number.isdigit():
            for term in find_terms(text):
                uses[term][number] += 1
    return uses


def write_index(entries: list[Entry], sections: dict[str, str]) -> str:
    """Return the index as Markdown, with a heading for each letter."""
    uses = count_uses(entries, sections)
    places, see = {}, defaultdict(list)
    for entry in entries:
        # One word, met once, often has its everyday meaning: "a factor of two".
        least = 1 if " " in plain(entry.term) else 2
        others = [
            number
            for number, count in uses[entry.term].most_common()
            if count >= least and number not in entry.sections
        ][:MOST_USES]
        places[entry.term] = f"**{_cite(entry.sections)}**"
        if others:
            places[entry.term] += (
                f"; also {_cite([n for n in sections if n in others])}"
            )
        for alias in dict.fromkeys(entry.aliases + entry.forms[1:]):
            see[alias].append(f"{entry.term}, {_cite(entry.sections)}")

    for alias, targets in see.items():
        before = f"{places[alias]}; *see also*" if alias in places else "*see*"
        places[alias] = f"{before} {'; '.join(targets)}"
    text = ""
    for letter, words in groupby(sorted(places, key=plain), lambda w: plain(w)[0]):
        text += f"\n## {letter.upper()}\n\n"
        text += "".join(f"- {word}: {places[word]}\n" for word in words)
    return text


def last_term(line: str) -> str:
    """Return the term whose places are being listed where a line is cut off."""
    clause = line.split(";")[-1]
    see = re.match(r"(?:.*\bsee(?: also)?)? (.+), (?:Section|Chapter)", clause)
    return see[1] if see else line.split(":")[0]


def _cite(numbers: list[str]) -> str:
    kind = "Chapter" if numbers[0].isdigit() else "Section"
    return f"{kind}{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


def _fill(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname == PAGE:
        book = Path(app.srcdir, "book")
        source[0] += write_index(glossary.read(book), glossary.sections(book))


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("source-read", _fill)
    app.connect("env-get-outdated", lambda *_: [PAGE])  # any page may have changed it
    return {"parallel_read_safe": True}
