"""What every finished page has. Check one with ``-k 03-whitening``."""

import ast
import re
from collections import defaultdict

import pytest
from mdit_py_plugins.anchors.index import slugify

from tools import pages
from tools.notebook import alt_text, faults
from tools.pages import is_hidden

PAGES = pages.pages()
NOTEBOOKS = [path for path in PAGES if path.suffix == ".ipynb"]
CHAPTERS = [path for path in NOTEBOOKS if path.name[0].isdigit()]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def html(cell):
    outputs = cell.get("outputs", [])
    return "".join(out.get("data", {}).get("text/html", "") for out in outputs)


def count_figures(cell):
    stills = sum("image/png" in out.get("data", {}) for out in cell.get("outputs", []))
    return stills + html(cell).count('class="coact-slider"')


def names(source):
    """Return the names that code binds, and those that it reads."""
    bound, used, arguments = set(), set(), set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name)
        elif isinstance(node, ast.FunctionDef):
            bound.add(node.name)
        elif isinstance(node, ast.arg):
            arguments.add(node.arg)
    return bound, used - arguments


def unresolved(path, among):
    known = {label for page in among for label in pages.definitions(pages.prose(page))}
    return {label for label, *_ in pages.mentions(pages.prose(path))} - known


@each(CHAPTERS)
def test_has_the_parts_of_a_chapter(path):
    cells, text = pages.read(path).cells, pages.prose(path)
    assert text.startswith(f"# {int(path.name[:2])}. ")
    assert "\n## Summary\n" in text and "\n## Exercises\n" in text
    assert sum(map(count_figures, cells)) >= 5
    assert any(re.search("coact-slider|<audio", html(cell)) for cell in cells)
    assert any(map(is_hidden, cells)), "no hidden cell asserts the prose's numbers"


@each(CHAPTERS)
def test_has_at_most_3500_words_before_its_exercises(path):
    assert pages.words(pages.prose(path).split("\n## Exercises\n")[0]) <= 3500


def test_the_whole_book_shows_at_most_ten_lines_that_handle_warnings():
    shown = [
        (path.stem, line)
        for path in NOTEBOOKS
        for cell in pages.read(path).cells
        if cell.cell_type == "code"
        and "hide-input" not in cell.metadata.get("tags", [])
        for line in cell.source.splitlines()
        if re.search(r"warnings[.(]", line)
    ]
    assert len(shown) <= 10, shown


@each(CHAPTERS)
def test_has_four_exercises_each_with_a_solution(path):
    exercises = re.split(r"^\*\*Exercise ", pages.prose(path), flags=re.M)[1:]
    assert len(exercises) >= 4
    for exercise in exercises:
        solutions = pages.SOLUTION.findall(exercise)
        assert len(solutions) == 1, exercise[:60]
        # Without the blank lines, Markdown inside HTML is not rendered.
        assert re.fullmatch(r"\n\n.+\n\n", solutions[0], re.S), exercise[:60]
        fences = re.findall(r"^\s*```python", solutions[0], re.M)
        assert len(fences) == len(pages.PYTHON.findall(solutions[0])), "indented code"
    assert pages.solution_code(pages.prose(path)), "no solution has code"


@each(CHAPTERS)
def test_each_check_has_a_folded_answer_without_code(path):
    before_exercises = pages.prose(path).split("\n**Exercise ")[0]
    checks = re.split(r"^\*\*Check (?=\d)", before_exercises, flags=re.M)[1:]
    assert len(checks) == len(pages.ANSWER.findall(pages.prose(path)))
    for check in checks:
        [answer] = pages.ANSWER.findall(check)
        assert re.fullmatch(r"\n\n.+\n\n", answer, re.S), check[:60]
        assert "```" not in check, check[:60]


@each(PAGES)
def test_each_algorithm_is_a_box_of_numbered_steps(path):
    text = pages.prose(path)
    boxes = re.findall(r"^> \*\*Algorithm .*(?:\n>.*)*", text, re.M)
    assert len(boxes) == [k for k, _ in pages.definitions(text)].count("Algorithm")
    for box in boxes:
        steps = re.findall(r"^> (\d+)\. ", box, re.M)
        assert steps == [str(n + 1) for n in range(len(steps))], box[:60]
        assert len(steps) >= 2 and "\n>\n> 1. " in box, box[:60]


@each(NOTEBOOKS)
def test_every_figure_has_alt_text_and_a_caption(path):
    cells = [cell for cell in pages.read(path).cells if not is_hidden(cell)]
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        if not count_figures(cell):
            continue
        assert count_figures(cell) == 1, f"one figure to a cell: {cell.source[:60]}"
        alts = re.findall(r'<img [^>]*alt="([^"]*)"', html(cell)) or [alt_text(cell)]
        assert min(map(len, alts)) >= 30, f"no real alt text: {cell.source[:60]}"
        assert following and following.source.startswith("**Figure "), cell.source[:60]
    captions = [k for k, _ in pages.definitions(pages.prose(path)) if k == "Figure"]
    assert len(captions) == sum(map(count_figures, cells))


@each(NOTEBOOKS)
def test_stored_run_is_whole_and_clean(path):
    notebook = pages.read(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert faults(notebook) == []
    for cell in code:  # the comparison would pass over a picture in another format
        formats = {kind for out in cell.outputs for kind in out.get("data", {})}
        assert not formats & {"image/jpeg", "image/svg+xml"}


@each(NOTEBOOKS)
def test_nothing_depends_on_a_hidden_cell(path):
    cells = [c for c in pages.read(path).cells if c.cell_type != "markdown"]
    sources = [(cell.source, is_hidden(cell)) for cell in cells]
    sources += [(code, False) for _, code in pages.solution_code(pages.prose(path))]
    hidden_names = set()
    for source, hidden in sources:
        bound, used = names(source)
        if hidden:
            hidden_names |= bound
        else:
            hidden_names -= bound
            assert not used & hidden_names, source[:60]


@each(PAGES)
def test_numbers_run_in_order(path):
    numbers = defaultdict(list)
    for kind, number in pages.definitions(pages.prose(path)):
        if kind != "Chapter":
            numbers[kind].append(number)
    prefix = int(path.name[:2]) if path in CHAPTERS else path.name[0].upper()
    for kind, found in numbers.items():
        assert found == [f"{prefix}.{n + 1}" for n in range(len(found))], kind


@each(CHAPTERS)
def test_references_within_the_chapter_resolve(path):
    own = f"{int(path.name[:2])}."
    assert not {label for label in unresolved(path, [path]) if label[1].startswith(own)}


@each(PAGES)
def test_references_across_pages_resolve(path):
    assert not unresolved(path, PAGES)


@each(CHAPTERS)
def test_references_are_written_so_that_they_can_be_checked(path):
    for paragraph in pages.prose(path).split("\n\n"):
        assert not re.search(r"\b([Ee]quations? \(\d|Fig\. \d+\.\d)", paragraph)
        if re.search(r"\b(Eqs?\.\s+\(\d+\)|Figs?\.\s+\d)", paragraph):
            assert "paper" in paragraph, "say that a single number is the paper's"


@each(PAGES)
def test_links_to_pages_and_works_resolve(path):
    for name, anchor in re.findall(
        r"\]\(([\w-]+\.(?:md|ipynb))(?:#([^)]+))?\)", pages.prose(path)
    ):
        headings = re.findall(r"^#{1,3} (.*)", pages.prose(pages.BOOK / name), re.M)
        assert not anchor or anchor in map(slugify, headings), f"{name}#{anchor}"
