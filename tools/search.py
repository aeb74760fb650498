"""A Sphinx extension: the text that book/_static/search.js searches.

Sphinx's own search finds pages, and a chapter is too long a place to be sent to. Here
every paragraph, row and cell is a *passage* with an address of its own.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from tools import pages, subject_index

FORMULA = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands in the text for each formula

_PASSAGES = (
    nodes.title,
    nodes.paragraph,
    nodes.row,
    nodes.definition_list_item,
    nodes.literal_block,
    nodes.math_block,
    addnodes.desc_signature,
)
_UNSEARCHED = {"cell_output", "tag_hide-input", "toctree-wrapper"}
_SEARCHED_OUTPUT = "tag_search-output"  # a cell whose output the text explains
_WEIGHTS = {"book/glossary": 0.9, "book/references": 0.2}  # others teach the subject


def _is_section(node: nodes.Node) -> bool:
    """Tell whether a node is a section, or a class or function in the API reference."""
    return isinstance(node, nodes.section) or (
        isinstance(node, addnodes.desc) and isinstance(node.parent, nodes.section)
    )


def _passages(parent: nodes.Element) -> Iterator[nodes.Element]:
    """Yield a section's own passages, without those of its subsections."""
    for node in parent.children:
        if isinstance(node, _PASSAGES):
            yield node
        elif (
            isinstance(node, nodes.Element)
            and not _is_section(node)
            and (
                _UNSEARCHED.isdisjoint(node["classes"])
                or _SEARCHED_OUTPUT in parent["classes"]
            )
        ):
            yield from _passages(node)


def _text(node: nodes.Node) -> str:
    if isinstance(node, (nodes.math, nodes.math_block)):
        return FORMULA
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, (nodes.raw, addnodes.desc_parameterlist)):
        return " "
    if isinstance(node, nodes.row):
        return " | ".join(map(_text, node.children))
    if isinstance(node, nodes.term):
        return "".join(map(_text, node.children)) + ":"
    gap = "" if isinstance(node, nodes.TextElement) else " "
    return gap.join(map(_text, node.children))


def _tex(math: nodes.Element) -> str:
    """Return a formula as TeX that can be set within a line."""
    return re.sub(r"^\\\[|\\\]$", "", pages.TAG.sub("", math.astext()))


def _names(node: nodes.Element) -> list[str]:
    """List what a passage is the home of: its label, its first cell, its bold words."""
    if isinstance(node, nodes.math_block):
        return [f"Equation {number}" for number in pages.TAG.findall(node.astext())]
    if isinstance(node, addnodes.desc_signature):
        return [name.astext() for name in node.findall(addnodes.desc_name)]
    if isinstance(node, nodes.row):
        return [_text(node[0])]
    if isinstance(node, nodes.title):
        kind = "Chapter" if re.match(r"\d+\. ", node.astext()) else "Section"
        return [re.sub(r"^(?=\w+\.\d* )", f"{kind} ", _text(node))]
    return [
        _text(name) for name in [*node.findall(nodes.strong), *node.findall(nodes.term)]
    ]


def _anchor(node: nodes.Element, spare: str) -> str:
    """Return a passage's address, which is ``spare`` if it has none yet."""
    if isinstance(node, nodes.title) or "theorem" in node.parent["classes"]:
        node = node.parent
    elif "book-figure" in node["classes"]:
        node = node.previous_sibling()  # the picture
    elif isinstance(node, nodes.definition_list_item):
        node = next(node.findall(nodes.term))
    elif isinstance(node.parent, nodes.list_item):
        node = node.parent  # the paragraphs of a compact list have no tag
    node["ids"] = node["ids"] or [spare]
    return node["ids"][0]


def _describe(node: nodes.Element, spare: str) -> dict[str, Any]:
    formulas = node.findall(lambda n: isinstance(n, (nodes.math, nodes.math_block)))
    entries = [part["entry"] for part in node.findall(nodes.Element) if "entry" in part]
    terms = [form for entry in entries for form in entry.forms]
    aliases = [name for entry in entries for name in entry.aliases]
    return {
        "anchor": _anchor(node, spare),
        "terms": terms,
        "names": _names(node) + terms + aliases,
        "isCode": isinstance(node, nodes.literal_block),
        "text": " ".join(_text(node).split()),
        "formulas": [_tex(formula) for formula in formulas],
    }


def _kept(app: Sphinx, docname: str) -> Path:
    """Return where a page's sections wait, since a build may skip unchanged pages."""
    return Path(app.doctreedir, f"{docname}.json")


def _collect(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    sections = [
        {
            "url": app.builder.get_target_uri(docname),
            "page": app.env.titles[docname].astext(),
            "heading": _text(section[0]).replace(FORMULA, "…").strip(),
            "weight": _WEIGHTS.get(docname, 1),
            "passages": [
                _describe(node, f"passage-{i}-{j}")
                for j, node in enumerate(_passages(section))
            ],
        }
        for i, section in enumerate(doctree.findall(_is_section))
    ]
    _kept(app, docname).write_text(json.dumps(sections), encoding="utf-8")


def _write(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    names = sorted(app.env.found_docs - {subject_index.PAGE})  # it only points
    kept = [_kept(app, name).read_text("utf-8") for name in names]
    # A script, because a page that is opened from disk may not fetch a file.
    script = f"const SECTIONS = [{','.join(kept)}].flat();"
    Path(app.outdir, "_static", "sections.js").write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("doctree-resolved", _collect, priority=550)  # after terms
    app.connect("build-finished", _write)
    return {"parallel_read_safe": True}
