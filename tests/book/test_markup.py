"""Markup is rendered wherever it is written, and the site's tests notice if not."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.book import small_site
from tools import browser, markup, pages

TABLE = "| Method | $\\rho$ |\n|---|---|\n| **ICA** | 0.7 |"
SLIPS = [
    ("table", "Method | Score\n:-:|:-:|:-:\nICA | 7"),
    ("table", "|Method|Score|\n|---|\n|ICA|7|"),
    ("maths", "It costs $x + 1."),
    ("maths", r"So \\alpha is small."),
    ("emphasis", "**Figure 1. **The sources."),
    ("emphasis", "<div>An *open* rotation.</div>"),
    ("emphasis", "<div>An _open_ rotation.</div>"),
    ("code", "Call `fit first."),
    ("link", "See [the primer](the primer.md)."),
    ("link", "See [the primer][missing]."),
    ("link", "<div>A remark.[^1]</div>"),
    ("heading", "##Exercises"),
    ("heading", "<div>\n## Exercises\n</div>"),
    ("list or quotation", "<details>\n<summary>Answer</summary>\n- one\n</details>"),
    ("directive", "So ::: ends it."),
    ("directive", "See {ref} `intro`."),
    ("directive", "See :func:`fit`."),
    ("HTML", r"\<details> are folded."),
    ("HTML", "Two &nbps; words."),
]


def showing(output):
    return new_code_cell("show()", outputs=[output])


def markdown_output(text):
    return showing(new_output("display_data", {"text/markdown": text}))


CELLS = {
    "table": markdown_output(TABLE),
    "printed-table": showing(new_output("stream", text="| ICA | 0.7 |")),
    "slip-in-output": markdown_output("Call `fit first."),
    **{f"slip-{k}": new_markdown_cell(text) for k, (_, text) in enumerate(SLIPS)},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Build a page for each cell, with the book's own settings."""
    source = tmp_path_factory.mktemp("site")
    (source / "book").mkdir()
    metadata = pages.read(pages.BOOK / "01-principal-components.ipynb").metadata
    for name, cell in CELLS.items():
        cells = [new_markdown_cell("# A page"), cell]
        notebook = new_notebook(cells=cells, metadata=metadata)
        pages.write(notebook, source / "book" / f"{name}.ipynb")
    return small_site.build(source, CELLS) / "book"


def test_an_output_may_hold_a_table_and_maths(page, site):
    assert browser.visit(page, site / "table.html") == []
    assert page.locator(".cell_output td").all_inner_texts() == ["ICA", "0.7"]
    assert page.locator(".cell_output th mjx-container").count() == 1


@pytest.mark.parametrize(
    ("name", "kind"),
    [("printed-table", "table"), ("slip-in-output", "code")]
    + [(f"slip-{k}", kind) for k, (kind, _) in enumerate(SLIPS)],
)
def test_raw_markup_is_noticed(page, site, name, kind):
    found = browser.visit(page, site / f"{name}.html")
    assert f"raw {kind}" in {fault.split(":")[0] for fault in found}


@pytest.mark.parametrize(
    "text",
    ["Spread  |cos|", "n_views and mixing_", "2 * 3 * 4", "p < 0.05 and r > 0", "-0.3"],
)
def test_plain_text_is_not_markup(text):
    assert markup.find_raw(text) == []
