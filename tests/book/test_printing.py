"""A printed page is fit to hand out, even from the dark theme."""

import re
from collections import defaultdict
from io import BytesIO
from urllib.parse import unquote

import pytest
from pypdf import PdfReader

from tools import browser, pages

A4_TEXT = {"width": 673, "height": 986}  # in pixels, within the margins of print.css
MARKS = """
.book-figure::before { content: 'CAPTION ' }
.cell_input::before { content: 'FRAME'; position: absolute }
.cell_input pre::before { content: 'CODE'; position: absolute }"""
EMPTY_FRAMES = """boxes => boxes
  .filter(box => box.checkVisibility() && !box.querySelector('img, audio'))
  .filter(box => !box.innerText.replace(/Solution|Answer|Show the code/, '').trim())
  .map(box => box.textContent.trim().slice(0, 60))"""

# A link survives printing. Put one in each heading or table's introduction, and one
# with the same address at the start of what it introduces.
LINK_PAIRS = """() => {
  const shown = node => node.data?.trim() ? node.parentElement.checkVisibility()
    : node.matches?.('img, mjx-container') && node.checkVisibility();
  const walker = document.createTreeWalker(
    document.querySelector('article'), NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  const firstAfter = lead => {
    walker.currentNode = lead;
    while (walker.nextNode()) {
      const node = walker.currentNode;
      const skipped = lead.contains(node) || node.parentElement.closest('thead');
      if (!skipped && shown(node)) return node;
    }
  };
  const leads = [...document.querySelectorAll(
    'article :is(h2, h3, h4, dt, .rubric, p:has(+ div > table))')];
  const pairs = leads.filter(e => e.checkVisibility()).map(e => [e, firstAfter(e)]);
  for (const [k, [lead, first]] of pairs.entries()) {
    const link = document.createElement('a');
    link.href = `pair:${k}/${encodeURI(lead.textContent.slice(0, 40))}`;
    const dot = link.cloneNode();
    dot.style = 'display: inline-block; width: 1px; height: 1px; margin-right: -1px';
    lead.prepend(dot);
    if (first.localName == 'img') {  // a dot would have a line to itself
      link.style = 'display: block';
      first.replaceWith(link);
      link.append(first);
    } else first.before(dot.cloneNode());
  }
  return pairs.length;
}"""


def lightest_ink(sheet):
    """Return the brightness of the palest text on a sheet, from 0 to 1."""
    ink, used = 0, [0]
    for operands, operator in sheet.get_contents().operations:
        if operator == b"rg":
            ink = sum(operands) / 3
        elif operator in (b"Tj", b"TJ"):
            used.append(ink)
    return max(used)


@pytest.mark.parametrize("name", ["05-ica-at-work", "11-correlated-and-coactivated"])
def test_a_printed_chapter(page, name):
    page.emulate_media(color_scheme="dark")
    page.goto(browser.built(name).as_uri())
    browser.settle(page)
    page.add_style_tag(content=MARKS)
    page.locator("section > details > summary").last.click()
    sheets = PdfReader(BytesIO(page.pdf(format="A4"))).pages
    assert page.locator("html").get_attribute("data-theme") == "dark"

    texts = [sheet.extract_text() for sheet in sheets]
    captions = [text.count("CAPTION") for text in texts]
    assert captions == [len(sheet.images) for sheet in sheets]
    assert sum(captions) == page.locator(".book-figure").count()
    assert [t.count("FRAME") for t in texts] == [t.count("CODE") for t in texts]
    assert max(map(lightest_ink, sheets)) < 0.6
    assert len(re.findall(r"^\W*Solution$", "\n".join(texts), re.M)) == 1

    page.set_viewport_size(A4_TEXT)
    page.emulate_media(media="print")
    assert browser.overflow(page) == []
    assert browser.scrolling(page, "article > section") == []
    assert page.locator("article :is(.cell, details)").evaluate_all(EMPTY_FRAMES) == []


@pytest.mark.parametrize(
    "name",
    [path.stem for path in pages.pages()]
    + [f"assignments/{path.stem}" for path in pages.pages(pages.ASSIGNMENTS)],
)
def test_no_heading_is_parted_from_what_it_heads(page, name):
    page.emulate_media(media="print")
    page.goto(browser.built(name).as_uri())
    browser.settle(page)
    pairs = page.evaluate(LINK_PAIRS)

    sheets = defaultdict(list)
    for sheet in PdfReader(BytesIO(page.pdf(format="A4"))).pages:
        for link in sheet.annotations or []:
            if (address := link.get("/A", {}).get("/URI", "")).startswith("pair:"):
                sheets[unquote(address)].append(sheet.page_number + 1)
    assert [len(numbers) for numbers in sheets.values()] == [2] * pairs
    assert {lead: (a, b) for lead, (a, b) in sheets.items() if a != b} == {}
