"""Search leads to the passage that the reader wants, in Chromium."""

import re
from functools import cache
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.book.test_navigation import assert_just_under_the_header, follow
from tools import browser, pages
from tools.browser import SITE


def search(page, query):
    page.goto(f"{(SITE / 'search.html').as_uri()}?{urlencode({'q': query})}")
    browser.settle(page)
    return page.locator("#search-results > li")


@pytest.mark.parametrize(
    ("query", "address"),
    [
        ("Theorem 9.1", "09-multi-set-model.html#theorem-9-1"),
        ("Figure 13.7", "13-natural-video.html#figure-13-7"),
        ("fig. 1.2", "01-principal-components.html#figure-1-2"),
        ("Eq. (3.12)", "03-whitening.html#eq-3-12"),
        ("chapter 3", "03-whitening.html#whitening"),
        ("coupling_test", "api.html#coactlib.coupling_test"),
    ],
)
def test_search_puts_a_named_thing_first(page, query, address):
    link = search(page, query).first.locator("a")
    assert link.get_attribute("href") == f"book/{address}"


def test_search_opens_the_paragraph_that_defines_a_term(page):
    follow(page, search(page, "Amari").first.locator("a"))
    assert_just_under_the_header(page, page.locator(":target"))
    expect(page.locator(":target strong", has_text="Amari")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("typed", "printed"),
    [("Hyvarinen", "Hyvärinen"), ("generalized", "generalised")],
)
def test_search_forgives_accents_and_spelling(page, typed, printed):
    found = search(page, typed).all_inner_texts()
    assert printed in "".join(found)
    assert found == search(page, printed).all_inner_texts()


def test_snippets_show_typeset_maths(page):
    results = search(page, "eigenvalue")
    assert results.locator("mjx-container").count() > 10
    assert results.locator("mjx-merror").count() == 0
    assert not re.search(r"[\\$\ufffc]", "".join(results.all_inner_texts()))


def test_search_knows_nothing_of_the_hidden_checks(page):
    cells = pages.read(pages.BOOK / "01-principal-components.ipynb").cells
    assert any("sympy" in cell.source for cell in cells if pages.is_hidden(cell))
    assert not search(page, "sympy").locator("a[href*='01-principal']").count()


@pytest.mark.parametrize("query", ["<zzzz>", "the", "(["])
def test_a_search_with_no_match_says_so(page, query):
    assert search(page, query).count() == 0
    expect(page.locator("#search-status")).to_contain_text("none")
    expect(page.locator(".bd-search-container input")).to_have_value(query)


def test_a_word_that_the_book_lacks_does_not_hide_the_others(page):
    found = search(page, "zzzz kurtosis").all_inner_texts()
    expect(page.locator("#search-status")).to_contain_text("only some of the words")
    assert "kurtosis" in found[0].lower()


def test_every_passage_has_its_address(page):
    search(page, "")
    for url, anchors in page.evaluate(
        "SECTIONS.map(s => [s.url, s.passages.map(p => p.anchor)])"
    ):
        assert set(anchors) <= ids(url), url


@cache
def ids(url):
    return set(re.findall(r' id="([^"]+)"', (SITE / url).read_text(encoding="utf-8")))
