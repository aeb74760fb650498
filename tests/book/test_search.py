"""Search leads to the passage that the reader wants, in Chromium."""

import ast
import re
from collections import defaultdict
from functools import cache
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from coactlib import CCA, ICA, PCA, SOBI, CoactivatedICA, Whitening, coupling_test
from tests.book.targets import section_number, target
from tests.book.test_navigation import assert_just_under_the_header, follow
from tools import browser, glossary, pages
from tools.browser import SITE
from tools.glossary import plain

ENTRIES = glossary.read()
SHOW_EACH = """([queries, count]) => queries.map(query => {
  const list = document.getElementById('search-results');
  list.replaceChildren();
  show(query);
  return [...list.children].slice(0, count).map(item => ({
    address: item.querySelector('a').getAttribute('href'),
    title: item.querySelector('a').textContent,
    snippet: item.querySelector('p').innerText,
  }));
})"""


def search(page, query):
    page.goto(f"{(SITE / 'search.html').as_uri()}?{urlencode({'q': query})}")
    browser.settle(page)
    return page.locator("#search-results > li")


def first_results(page, queries, count=3):
    """Map each query to its first results. One page serves them all."""
    search(page, "")
    found = page.evaluate(SHOW_EACH, [list(queries), count])
    return dict(zip(queries, found, strict=True))


def missed(page, places, count=3):
    """List the queries whose first results include none of their numbered places."""
    return [
        query
        for query, results in first_results(page, places, count).items()
        if not {section_number(target(r["address"])) for r in results} & places[query]
    ]


def test_every_term_and_abbreviation_leads_first_to_where_it_is_taught(page):
    places = {form: set(entry.sections) for entry in ENTRIES for form in entry.forms}
    assert {"ICA", "PCA", "CCA"} < places.keys()
    assert missed(page, places, count=1) == []


def test_a_synonym_that_the_chapters_never_use_leads_there_too(page):
    text = plain(" ".join(glossary.sections().values()))
    places = defaultdict(set)
    for entry in ENTRIES:
        for name in entry.aliases:
            if plain(name) not in text:
                places[name].update(entry.sections)
    assert len(places) > 100
    assert missed(page, places) == []


def test_whole_words_come_before_longer_ones(page):
    def marked(query):
        marks = search(page, query).locator("mark").all_text_contents()
        return list(dict.fromkeys(mark.lower() for mark in marks))

    assert marked("ICA") == ["ica"]  # and not Icasso
    assert marked("leak")[0] == "leak" and "leakage" in marked("leak")
    assert marked("eigenfun")[0].startswith("eigenfunction")


def quotes(snippet, message):
    """Tell whether a snippet has three words of a message in a row, numbers aside."""
    words = re.findall(r"[^\W\d]+", plain(message))
    runs = (" ".join(words[k : k + 3]) for k in range(len(words) - 2))
    return any(run in re.sub(r" \d+", "", plain(snippet)) for run in runs)


def unexplained(page, messages):
    """List the messages whose first results have no chapter that quotes them."""
    return [
        message
        for message, results in first_results(page, messages).items()
        if not any(
            re.match(r"\d+\. ", r["title"]) and quotes(r["snippet"], message)
            for r in results
        )
    ]


def error_of(mistake):
    with pytest.raises((TypeError, ValueError)) as caught:
        mistake()
    return caught.exconly()


X, Y = np.random.default_rng(0).laplace(size=(2, 400, 3))
TABLE = pd.DataFrame(X, columns=["a", "b", "c"])


def test_a_few_words_of_a_message_find_its_explanation(page):
    queries = ["Contains NaN", "did not reach tol", "would bend its sources"]
    assert missed(page, dict.fromkeys(queries, {"15.8"}), count=1) == []


def test_a_pasted_error_about_data_finds_its_explanation(page):
    mistakes = [
        lambda: PCA().fit(np.where(X > 3, np.nan, X)),
        lambda: PCA().fit(np.where(X > 3, np.inf, X)),
        lambda: PCA().fit(np.ma.masked_greater(X, 3)),
        lambda: PCA().fit(TABLE.assign(Fz=np.nan)),
        lambda: PCA().fit(TABLE.assign(name="Ada")),
        lambda: PCA().fit(X * 1j),
        lambda: PCA().fit(X[:0]),
        lambda: PCA().fit(np.ones((5, 4, 30))),
        lambda: PCA().fit(TABLE).transform(TABLE[["a", "b"]]),
        lambda: ICA().fit(0 * X),
        lambda: ICA().fit(X.T),
        lambda: ICA().fit(np.ones((5, 2000))),
        lambda: ICA(n_components=5).fit(X),
        lambda: CCA().fit(X),
        lambda: CCA().fit([X, Y[:90]]),
        lambda: CCA().fit([X[:5], Y[:5]]),
        lambda: CCA().fit([X, list(Y.T)]),
        lambda: CCA().fit([TABLE[1:], TABLE[:-1]]),
        lambda: CCA(n_pca=[1, 2, 3]).fit([X, Y]),
        lambda: coupling_test(PCA(), [X, Y]),
        lambda: coupling_test(CCA(), [X[:60], Y[:60]]),
        lambda: coupling_test(CCA(), [X, Y], groups=[1, 2]),
        lambda: coupling_test(CCA(), [X, Y], groups=np.arange(400) // 200),
    ]
    assert unexplained(page, list(map(error_of, mistakes))) == []


def test_a_pasted_error_about_an_option_finds_that_option(page):
    mistakes = {
        "tol": lambda: ICA(tol=-1).fit(X),
        "max_iter": lambda: ICA(max_iter=0).fit(X),
        "outliers": lambda: ICA(outliers="drop").fit(X),
        "lags": lambda: SOBI(lags=0).fit(X),
        "method": lambda: Whitening(method="svd").fit(X),
        "n_pca": lambda: CCA(n_pca=-1).fit([X, Y]),
        "shrinkage": lambda: CCA(shrinkage=2).fit([X, Y]),
        "density": lambda: CoactivatedICA(density="t").fit([X, Y]),
    }
    found = first_results(page, list(map(error_of, mistakes.values())))
    for option, results in zip(mistakes, found.values(), strict=True):
        passages = [target(r["address"]).text for r in results]
        assert any(text.startswith(f"{option} (") for text in passages), option


def warnings_of_the_library():
    """Yield the text of every call of `warn`, with a number in each blank."""
    for path in (pages.BOOK.parent / "coactlib").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "warn":
                parts = getattr(node.args[0], "values", node.args[:1])
                yield "".join(
                    part.value if isinstance(part, ast.Constant) else "7"
                    for part in parts
                )


def test_every_pasted_warning_finds_its_explanation(page):
    texts = [text for text in warnings_of_the_library() if re.search("[a-z]", text)]
    assert len(texts) > 10
    pasted = [f"my_study/fit.py:12: DataWarning: {text}" for text in texts]
    assert unexplained(page, pasted) == []


def test_every_passage_has_a_snippet_of_several_words(page):
    search(page, "")
    snippets = page.evaluate("""PASSAGES.map(passage => {
      const item = entry({passage, keys: []});
      item.querySelectorAll('.math, br').forEach(part => part.replaceWith(' '));
      return [...item.children].map(part => part.textContent);
    })""")
    assert len(snippets) > 5000
    assert [
        (title, text)
        for title, text in snippets
        if len(re.findall(r"[^\W\d_]{2,}", text)) < 8 or title.endswith(text)
    ] == []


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
