"""The glossary leads to definitions, and the index follows the text."""

import re

import pytest
from playwright.sync_api import expect
from sphinx.application import Sphinx

from tests.book.targets import parse, section_number, target
from tests.book.test_navigation import each_screen, follow
from tools import browser, glossary, pages
from tools.browser import built
from tools.glossary import Entry, defines, plain
from tools.subject_index import MOST_USES, write_index

TEXT = pages.prose(pages.BOOK / "glossary.md")
ENTRIES = glossary.entries(TEXT)


def test_every_term_links_to_a_section_that_defines_it():
    sections = glossary.sections()
    assert [entry.term for entry in ENTRIES if not entry.sections] == []
    assert [
        (entry.term, number)
        for entry in ENTRIES
        for number in entry.sections
        if not defines(sections.get(number, ""), entry.term)
    ] == []


# Short phrases that are bold for emphasis, or that open the items of a list.
NOT_TERMS = [
    "CCA can unmix",
    "Coactivated ICA leads",
    "Correlation fails",
    "Correlation is enough",
    "error",
    "The data",
    "The default",
    "The paper's densities",
    "the patterns are untouched",
    "warning",
]


def test_every_term_in_bold_is_in_the_glossary():
    names = [name for entry in ENTRIES for name in [entry.term, *entry.aliases]]
    known = {spelling for name in names for spelling in glossary.spellings(name)}
    bold = {
        " ".join(text.split())
        for section in glossary.sections().values()
        for text in glossary.BOLD.findall(re.sub(r"(?m)^\|.*", "", section))
        if text.startswith("Definition") or re.fullmatch(r"(\S+\s+){,3}\S*\w", text)
    }
    unknown = [text for text in bold if glossary.named_by(text) not in known]
    assert sorted(unknown, key=str.lower) == NOT_TERMS


def test_every_link_of_the_glossary_lands_on_the_term_in_bold():
    terms = parse(built("glossary")).select("article dt")
    for term, entry in zip(terms, ENTRIES, strict=True):
        links = term.find_next("dd").select("a")[-len(entry.sections) :]
        for link, number in zip(links, entry.sections, strict=True):
            place = target(f"book/{link['href']}")
            assert place.name == "strong", entry.term
            assert defines(f"**{place.text}**", entry.term)
            assert section_number(place) == number


def test_every_link_of_the_index_lands_on_the_term_or_a_paragraph_that_uses_it():
    lines = parse(built("subject-index")).select("article li")
    assert len(lines) > len(ENTRIES)
    forms = {entry.term: plain(entry.term) for entry in ENTRIES}
    for line in lines:
        words = plain(line.text)
        terms = [term for term, form in forms.items() if form in words]
        for link in line.select("a"):
            place = target(f"book/{link['href']}")
            assert section_number(place) == link.text
            if link.parent.name == "strong" or link.find_previous_sibling("em"):
                assert place.name == "strong", line.text
                assert any(defines(f"**{place.text}**", term) for term in terms)
            else:
                assert place.parent.name != "section", line.text
                spellings = glossary.spellings(line.text.split(":")[0])
                assert any(s in plain(place.parent.text) for s in spellings), line.text


@each_screen
@pytest.mark.parametrize(
    ("name", "line", "term"),
    [
        ("glossary", "dt:text-is('inverse gamma') + dd", "inverse gamma"),
        (
            "subject-index",
            "li:has-text('CCA: see canonical')",
            "canonical correlation analysis",
        ),
        ("subject-index", "li:has-text('default contrast:')", "default contrast"),
    ],
)
def test_a_link_brings_the_term_into_view(page, screen, name, line, term):
    page.set_viewport_size(screen)
    page.goto(built(name).as_uri())
    follow(page, page.locator(f"article {line} a").first)
    browser.settle(page)
    expect(page.locator(":target")).to_have_text(term)
    header = page.locator(".bd-header-article").bounding_box()
    top = page.locator(":target").bounding_box()["y"]
    assert header["y"] + header["height"] <= top < screen["height"] / 2


def test_every_paragraph_is_an_entry_and_they_are_in_order():
    body = TEXT[TEXT.index("\n## ") :].strip()
    firsts = [block.split("\n")[0] for block in body.split("\n\n") if block[0] != "#"]
    terms = [entry.term for entry in ENTRIES]
    assert firsts == terms == sorted(terms, key=plain)
    assert len({glossary.spellings(term)[0] for term in terms}) == len(terms)


def test_an_entry_is_read_whole():
    text = (
        "## F\n\nfilter\n: Weights, as in Section 1.1. See Sections 3.4 and P.2.\n"
        ": *Statistics:* weights, St. John's rule. *Signal processing:* beam.\n"
    )
    synonyms = {
        "Statistics": ["weights", "St. John's rule"],
        "Signal processing": ["beam"],
    }
    assert glossary.entries(text) == [
        Entry("filter", "Weights, as in Section 1.1.", ["3.4", "P.2"], synonyms)
    ]


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("These are **Scale\nmixtures**.", True),
        ("> **Definition 1.1 (the scale mixture).** It is", True),
        ("This is a scale mixture.", False),
        ("This is a *scale mixture*.", False),
        ("**One** scale mixture and **another**.", False),
        ("**A scale mixture has heavy tails.**", False),
        ("**Exercise 1.1 (scale mixture).**", False),
        ("This is a **mixture**.", False),
    ],
)
def test_a_mention_is_not_a_definition(section, expected):
    assert defines(section, "scale mixture") == expected


def test_plurals_accents_and_hyphens_do_not_hide_a_term():
    found = plain("Cramér-Rao bounds; axes, densities, local maxima")
    assert found == plain("cramer rao bound axis density local maximum")


def index_lines(entries, sections):
    return re.findall(r"^- (.*)", write_index(entries, sections), re.M)


def test_the_index_lists_definitions_uses_and_synonyms():
    entries = [
        Entry("tail score (TS)", "", ["2.1"], {"Statistics": ["score", "weight"]}),
        Entry("score", "", ["1.1"], {}),
    ]
    sections = {
        "1.1": "**Scores**, and a tail\nscore.",
        "2.1": "The **tail score**. Tail scores, not underscores.",
        "9.1": "It scores well.",
        "10.1": "A score, a score and the TS.",
    }
    assert index_lines(entries, sections) == [
        "score: **Section 1.1**; also Section 10.1; *see also* tail score (TS), "
        "Section 2.1",
        "tail score (TS): **Section 2.1**; also Sections 1.1, 10.1",
        "TS: *see* tail score (TS), Section 2.1",
        "weight: *see* tail score (TS), Section 2.1",
    ]


def test_the_index_keeps_the_sections_that_use_a_term_most():
    sections = {f"1.{n}": "rank " * n for n in range(1, 13)}
    [line] = index_lines([Entry("rank", "", ["1.1"], {})], sections)
    assert re.findall(r"1\.\d+", line) == ["1.1", *list(sections)[-MOST_USES:]]


def test_the_built_index_follows_an_edit_of_another_page(tmp_path):
    files = {
        "conf.py": "extensions = ['myst_parser', 'tools.subject_index']\n"
        "root_doc = 'book/subject-index'",
        "book/subject-index.md": "# Index\n",
        "book/glossary.md": "# Glossary\n\nscree plot\n: A graph. See Section 1.1.\n",
    }
    (tmp_path / "book").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")

    def build(second_section):
        chapter = (
            f"# 1. A\n\n## 1.1 B\n\n**scree plot**\n\n## 1.2 C\n\n{second_section}"
        )
        (tmp_path / "book/01.md").write_text(chapter, encoding="utf-8")
        out = tmp_path / "out"
        Sphinx(tmp_path, tmp_path, out, out / "trees", "text", status=None).build()
        return (out / "book/subject-index.txt").read_text(encoding="utf-8")

    assert "Section 1.2" not in build("Only in code: `scree plot`.")
    assert "also Section 1.2" in build("Look at the scree plot.")
