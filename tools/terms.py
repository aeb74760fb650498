"""A Sphinx extension: the links of the glossary and the index land on the term.

In each section a term gets an address: that of its bold definition, or else that of the
first paragraph to use it. ``tools.search`` is told which entry a node defines.
"""

from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from tools import glossary, subject_index
from tools.glossary import Entry

GLOSSARY = "book/glossary"


def _anchor(term: str, number: str) -> str:
    straight = term.replace("’", "'")  # Sphinx curls an apostrophe
    return nodes.make_id(f"{straight} in {number}")


def _numbered_sections(
    doctree: nodes.document,
) -> Iterator[tuple[str, list[nodes.Element]]]:
    """Yield each number with its paragraphs and headings. A chapter has its opening."""
    for section in doctree.findall(nodes.section):
        if number := glossary.number_of(section[0].astext()):
            blocks = [
                block
                for child in section.children
                if not (number.isdigit() and isinstance(child, nodes.section))
                for block in child.findall(nodes.TextElement)
                if isinstance(block, (nodes.paragraph, nodes.title))
            ]
            yield number, blocks


def _prose(node: nodes.Element) -> str:
    """Return a node's words, with no code or maths."""
    return " ".join(
        text
        for text in node.findall(nodes.Text)
        if not isinstance(text.parent, (nodes.literal, nodes.math, nodes.raw))
    )


def _mark_terms(doctree: nodes.document, entries: list[Entry]) -> None:
    find_terms = glossary.finder(entries)
    by_spelling = {s: e for e in entries for s in glossary.spellings(e.term)}
    for number, blocks in _numbered_sections(doctree):
        marked = set()
        for bold in [bold for block in blocks for bold in block.findall(nodes.strong)]:
            entry = by_spelling.get(glossary.named_by(_prose(bold)))
            if entry and number in entry.sections and entry.term not in marked:
                marked.add(entry.term)
                bold["ids"].append(_anchor(entry.term, number))
                bold["entry"] = entry
        for block in blocks:
            for term in find_terms(_prose(block)):
                if term not in marked:
                    marked.add(term)
                    block.insert(0, nodes.target(ids=[_anchor(term, number)]))


def _aim(link: nodes.reference, term: str) -> None:
    page, *_ = link["refuri"].split("#")
    link["refuri"] = f"{page}#{_anchor(term, link.astext())}"


def _aim_glossary(doctree: nodes.document, entries: list[Entry]) -> None:
    items = doctree.findall(nodes.definition_list_item)
    for item, entry in zip(items, entries, strict=True):
        item[0]["entry"] = entry
        for link in item.findall(nodes.reference):
            if link.astext() in entry.sections:
                _aim(link, entry.term)


def _aim_index(doctree: nodes.document) -> None:
    for item in doctree.findall(nodes.list_item):
        line = ""
        for text in item.findall(nodes.Text):
            if isinstance(text.parent, nodes.reference):
                _aim(text.parent, subject_index.last_term(line))
            line += text


def _resolve(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    entries = glossary.read(Path(app.srcdir, "book"))
    _mark_terms(doctree, entries)
    if docname == GLOSSARY:
        _aim_glossary(doctree, entries)
    elif docname == subject_index.PAGE:
        _aim_index(doctree)


def _depend_on_glossary(app: Sphinx, doctree: nodes.document) -> None:
    app.env.note_dependency(f"{GLOSSARY}.md")


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("doctree-read", _depend_on_glossary)
    app.connect("doctree-resolved", _resolve, priority=520)  # after crossrefs
    return {"parallel_read_safe": True}
