"""A small site, built as the workflow builds the book, for a made-up repository."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.book import small_site
from tools import pages, publish

ROOT = pages.BOOK.parent
NOTEBOOKS = sorted(pages.BOOK.glob("*.ipynb"))
SITE_URL = "https://example.org/book"
WORKFLOW = {
    "GITHUB_SERVER_URL": "https://github.com",
    "GITHUB_REPOSITORY": "made-up/for-tests",
    "GITHUB_SHA": "abc123",
    "SITE_URL": SITE_URL,
}
TEXT = """# A chapter

See [Hyvärinen
(1999)](../references.md#hyvärinen-1999), [all works](../references.md) and
[this](https://example.org/elsewhere.md)."""


def workflow_steps(job):
    text = (ROOT / ".github/workflows/book.yml").read_text(encoding="utf-8")
    return yaml.safe_load(text)["jobs"][job]["steps"]


def write_chapter(path):
    cells = [
        new_markdown_cell(TEXT),
        new_code_cell("T = 20"),
        new_code_cell("assert T == 20", metadata={"tags": ["remove-cell"]}),
    ]
    metadata = pages.read(pages.BOOK / "01-principal-components.ipynb").metadata
    path.parent.mkdir(parents=True, exist_ok=True)
    pages.write(new_notebook(cells=cells, metadata=metadata), path)
    return path


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source = tmp_path_factory.mktemp("site")
    write_chapter(source / "book" / "part" / "chapter.ipynb")
    shutil.copy(pages.BOOK / "references.md", source / "book")
    return small_site.build(source, ["references", "part/chapter"], **WORKFLOW)


def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def test_colab_opens_the_notebook_that_the_workflow_pushes(site):
    [button] = parse(site / "book/part/chapter.html").select("a[href*=colab]")
    path = f"made-up/for-tests/blob/{publish.COLAB_BRANCH}/book/part/chapter.ipynb"
    assert button["href"] == f"https://colab.research.google.com/github/{path}"
    assert not parse(site / "book/references.html").select("a[href*=colab]")
    pushed = f"refs/heads/{publish.COLAB_BRANCH}"
    assert any(pushed in step.get("run", "") for step in workflow_steps("publish"))


def test_the_notebook_installs_the_library_and_has_no_hidden_check(site):
    _, install, code = pages.read(site / "_sources/book/part/chapter.ipynb").cells
    assert "git+https://github.com/made-up/for-tests@abc123" in install.source
    assert code.source == "T = 20"


def test_the_notebooks_links_lead_to_the_site(site):
    text = pages.prose(site / "_sources/book/part/chapter.ipynb")
    work, page, outside = re.findall(r"\]\((.*?)\)", text)
    assert page == f"{SITE_URL}/book/references.html"
    assert outside == "https://example.org/elsewhere.md"
    section = parse(site / "book/references.html").find(
        id=work.removeprefix(f"{page}#")
    )
    assert section.h3.text.startswith("Hyvärinen 1999")


def test_with_no_repository_no_address_is_invented(tmp_path, monkeypatch):
    for name in WORKFLOW:
        monkeypatch.delenv(name, raising=False)
    chapter = write_chapter(tmp_path / "chapter.ipynb")
    text, install, code = publish.for_readers(chapter, lambda *link: None).cells
    assert "://" not in install.source
    assert "See Hyvärinen\n(1999), all works and" in text.source
    assert code.source == "T = 20"


def test_the_first_cell_says_how_to_install_only_if_need_be(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    chapter = write_chapter(tmp_path / "chapter.ipynb")
    _, install, _ = publish.for_readers(chapter, lambda *link: None).cells
    exec(install.source, {})

    (tmp_path / "coactlib" / "__pycache__").mkdir(parents=True)  # no library
    bare_python = [sys.executable, "-S", "-E", "-c", install.source]
    run = subprocess.run(bare_python, cwd=tmp_path, capture_output=True, text=True)
    assert "%pip install" in run.stderr.splitlines()[-1]


def test_the_workflow_runs_the_readmes_windows_commands():
    readme = pages.prose(ROOT / "README.md")
    [commands] = re.findall(r"^```bat\n(.*?)^```", readme, re.S | re.M)
    steps = workflow_steps("windows")
    assert [step["run"] for step in steps if "run" in step] == commands.splitlines()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_no_assertion_hides_in_a_folded_cell(path):
    for cell in publish.for_readers(path, lambda *link: None).cells:
        if "hide-input" in cell.metadata.get("tags", []):
            assert not re.search(r"^\s*(np\.testing\.)?assert", cell.source, re.M)
