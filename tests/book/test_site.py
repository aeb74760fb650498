"""Every page of the built site, in Chromium and Firefox, with no network."""

import ast
import re
import socket
import subprocess
import sys
from doctest import DocTestParser
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import matplotlib.pyplot as plt
import pytest
from playwright.sync_api import expect

from coactlib import plot
from tests.book.targets import parse
from tools import browser, controls, pages
from tools.browser import SITE, built

SOURCES = {
    path.relative_to(pages.BOOK).with_suffix("").as_posix(): path
    for path in pages.pages() + pages.pages(pages.ASSIGNMENTS)
}
each_page = pytest.mark.parametrize("name", SOURCES)

# On a desktop none of these may need scrolling. Printed output may.
BLOCKS = "div.math, .pst-scrollable-table-container, div.highlight:not(.cell_output *)"

# Scrolling must bring each end of an equation into view, beside its number.
UNREADABLE = """() => [...document.querySelectorAll('div.math')].filter(equation => {
  const edges = e => e.getBoundingClientRect();
  const formula = equation.querySelector('mjx-math'), frame = edges(equation);
  const number = equation.parentElement.querySelector(':scope > .book-number');
  if (equation.id.startsWith('eq-') && !number) return true;
  return [0, 1e4].some(x => {
    equation.scrollLeft = x;
    const {left, right} = edges(formula);
    return (x ? right > frame.right + 1 : left < frame.left - 1)
      || number && edges(number).left < frame.right
      || number && edges(number).right > innerWidth;
  });
}).map(equation => equation.textContent)"""


@each_page
def test_page_renders_and_its_controls_work(any_page, name):
    assert browser.visit(any_page, built(name)) == []
    assert browser.overflow(any_page) == []
    assert browser.scrolling(any_page, BLOCKS) == []
    assert browser.wrong_cues(any_page) == []
    assert controls.try_sliders(any_page) == []
    assert controls.try_sounds(any_page) == []

    any_page.set_viewport_size(browser.PHONE)
    browser.settle(any_page)
    assert any_page.evaluate("() => location.href") == built(name).as_uri()
    assert browser.overflow(any_page) == []
    assert browser.wrong_cues(any_page) == []
    assert any_page.evaluate(UNREADABLE) == []


def test_the_search_page_renders(any_page):
    assert browser.visit(any_page, SITE / "search.html") == []


@each_page
def test_links_lead_somewhere(name):
    path = built(name)
    for link in parse(path).select("a[href]"):
        url = urlsplit(urljoin(path.as_uri(), link["href"]))
        if url.scheme == "file":
            target = Path(url2pathname(url.path))
            assert target.exists(), link
            assert not url.fragment or parse(target).find(id=unquote(url.fragment)), (
                link
            )


@pytest.mark.parametrize("name", [n for n in SOURCES if SOURCES[n].suffix == ".ipynb"])
def test_the_download_is_the_notebook_without_its_checks(name):
    button = parse(built(name)).select_one("a.btn-download-source-button")
    download = built(name).parent / button["href"]
    ours, theirs = pages.read(SOURCES[name]).cells, pages.read(download).cells
    assert [c for c in theirs if c.cell_type == "code" and c.id != "install"] == [
        c for c in ours if c.cell_type == "code" and not pages.is_hidden(c)
    ]
    assert not re.findall(r"\]\((?!https?:)[^)]*\.(?:md|ipynb)", pages.prose(download))


def save_source(page, url):
    page.goto(url)
    page.locator(".dropdown-download-buttons button").first.click()
    with page.expect_download() as download:
        page.locator("a.btn-download-source-button").click()
    return download.value


@pytest.mark.parametrize("name", ["tour", "welcome"])
def test_the_download_button_saves_a_file_from_disk(page, name):
    saved = save_source(page, built(name).as_uri())
    published = SITE / "_sources" / "book" / SOURCES[name].name
    assert saved.suggested_filename == published.name
    assert saved.path().read_text("utf-8") == published.read_text("utf-8")


def test_the_download_button_saves_a_file_from_a_server(page):
    handler = partial(SimpleHTTPRequestHandler, directory=SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            path = built("assignments/1-unmixing").relative_to(SITE).as_posix()
            saved = save_source(page, f"http://127.0.0.1:{server.server_port}/{path}")
            assert saved.suggested_filename == "1-unmixing.ipynb"
            assert "YOUR ANSWER HERE" in pages.prose(saved.path())
        finally:
            server.shutdown()


def test_every_example_of_the_api_is_whole_python_when_copied(page, tmp_path):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(built("api").as_uri())
    blocks = page.locator("div.highlight").all()
    assert len(blocks) > 30
    for number, block in enumerate(blocks):
        shown = block.locator("pre").text_content()
        code = "".join(e.source for e in DocTestParser().get_examples(shown)) or shown
        block.locator(".copybtn").dispatch_event("click")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert ast.dump(ast.parse(copied)) == ast.dump(ast.parse(code))
        (tmp_path / f"example_{number}.py").write_text(copied, encoding="utf-8")
    undefined_names = ["ruff", "check", "--isolated", "--select=F821", tmp_path]
    subprocess.run([sys.executable, "-m", *undefined_names], check=True)


def test_the_site_holds_no_master():
    assert built("assignments/1-unmixing")
    for path in SITE.rglob("*"):
        assert "masters" not in path.relative_to(SITE).parts
        if path.is_file() and path.parent.name == "assignments":
            assert b"BEGIN SOLUTION" not in path.read_bytes(), path


def test_mentions_become_links():
    links = {
        a["href"]: a.text for a in parse(built("01-principal-components")).select("p a")
    }
    assert links["#eq-1-4"] == "(1.4)"
    assert links["#theorem-1-2"] == links["#figure-1-2"] == "1.2"


def test_no_line_starts_with_the_punctuation_of_a_formula(page):
    browser.visit(page, built("05-ica-at-work"))
    stranded = """formulas => formulas.filter(formula => {
      if (!/^[.,;]/.test(formula.nextSibling?.data ?? '')) return false;
      const mark = new Range();
      mark.setStart(formula.nextSibling, 0);
      mark.setEnd(formula.nextSibling, 1);
      const end = formula.querySelector('mjx-math').getBoundingClientRect().right;
      return mark.getBoundingClientRect().left < end - 5;
    }).map(formula => formula.textContent)"""
    for width in (340, 375, 400, 430):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.locator("span.math").evaluate_all(stranded) == []


def test_the_menu_opens_on_a_phone(page):
    page.set_viewport_size(browser.PHONE)
    browser.visit(page, built("welcome"))
    link = page.locator(".bd-sidebar-primary").get_by_text("1. Principal components")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    link.click()
    expect(page.locator("article h1")).to_contain_text("Principal components")


def test_a_phone_gives_a_table_of_sentences_its_whole_width(page):
    page.set_viewport_size(browser.PHONE)
    browser.visit(page, built("claims"))
    row = page.locator("table").first.locator("tbody tr").first
    for cell, heading in zip(
        row.locator("td").all(), page.locator("th").all_text_contents(), strict=False
    ):
        assert cell.bounding_box()["width"] > 0.8 * browser.PHONE["width"]
        assert cell.inner_text().startswith(heading)


@pytest.fixture
def local_url():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


def test_faults_are_noticed(page, tmp_path, local_url):
    mathjax = (SITE / "_static" / "mathjax" / "tex-chtml.js").as_uri()
    path = tmp_path / "faulty.html"
    path.write_text(
        rf"""<script src="{mathjax}"></script><article>
        \(x^1^2\) \(\nosuchcommand\) $x$ <img src="missing.png">
        <div class="math" style="width: 20px; overflow: auto">\[a + b + c\]</div>
        <p style="width: 3000px">Wide</p><img src="{local_url}/a.png"></article>""",
        encoding="utf-8",
    )
    found = browser.visit(page, path) + browser.overflow(page)
    found += browser.scrolling(page, "div.math") + browser.wrong_cues(page)
    assert {fault.split(":")[0] for fault in found} >= {
        "maths error",
        "unknown maths command",
        "raw maths",
        "broken image",
        "not loaded",
        "outside request",
        "too wide",
        "needs scrolling",
        "no cue",
        "the page scrolls",
    }


def test_broken_controls_are_noticed(any_page, tmp_path):
    slider = plot.slider(lambda _: plt.figure(), [1, 2], label="x", alt="Nothing.")
    sound = plot.sound([0, 1] * 4000, 8000, label="A whistle")
    path = tmp_path / "faulty.html"
    path.write_text(
        re.sub(r' on\w+="[^"]*"', "", slider.html + 2 * sound.html)
        + '<audio><source src="missing.wav"></audio><script>missing()</script>',
        encoding="utf-8",
    )
    found = browser.visit(any_page, path)
    found += controls.try_sliders(any_page) + controls.try_sounds(any_page)
    assert {fault.split(":")[0] for fault in found} >= {
        "script error",
        "slider has the same picture at both ends",
        "slider ignores a key",
        "sound does not play",
        "sound does not stop the last",
    }
