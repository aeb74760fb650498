"""Find where an address leads in the built site, without a browser."""

from functools import cache

from bs4 import BeautifulSoup

from tools import glossary
from tools.browser import SITE


@cache
def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def _elements(url):
    return {element["id"]: element for element in parse(SITE / url).select("[id]")}


def target(address):
    """Return the element at an address such as ``book/primer.html#eq-p-1``."""
    url, anchor = address.split("#")
    return _elements(url)[anchor]


def section_number(element):
    """Return the number of the section or opening that holds an element."""
    for section in [element, *element.parents]:
        if section.name == "section":
            heading = section.find(["h1", "h2", "h3", "h4"])
            if heading.name in ("h1", "h2"):
                return glossary.number_of(heading.text)
