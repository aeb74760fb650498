"""A handout holds nothing that its teacher meant to hide."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.book.masters import HIDDEN, RIGHT, cell, command, solution
from tools import handouts, pages


@pytest.fixture
def release(tmp_path):
    """Release a master with these cells after its first, and return the handout."""

    def run(*cells, **metadata):
        cells = [cell("code", solution(RIGHT)), *cells]
        pages.write(new_notebook(cells=cells, metadata=metadata), tmp_path / "m.ipynb")
        command("release", "--masters", tmp_path, "--to", tmp_path / "out")
        return pages.read(tmp_path / "out" / "m.ipynb")

    return run


def test_a_handout_holds_no_solution_and_no_hidden_check(release):
    handout = release(
        cell("check", f"assert double(2) == 4\n{HIDDEN}", 2),
        cell("why", solution("Because."), 5, new_markdown_cell),
    )
    text = nbformat.writes(handout)
    assert "double(2) == 4" in text
    assert not any(secret in text for secret in ["-14", "2 * x", "Because"])


def test_only_the_pictures_of_the_question_are_handed_out(release):
    question = '![](attachment:a.png.png) <img src="attachment:my%20plot.png">'
    text = f"{question}\n{solution('![](attachment:a.png)')}"
    why = cell("why", text, 5, new_markdown_cell)
    names = ["a.png.png", "my plot.png", "a.png", "deleted.png"]
    why.attachments = {name: {"image/png": "AAAA"} for name in names}
    assert set(release(why).cells[1].attachments) == {"a.png.png", "my plot.png"}


def test_nothing_that_an_editor_stored_is_handed_out(release):
    shown = cell("shown", "double(21)")
    shown.outputs = [new_output("stream", text="SECRET")]
    shown.metadata.update(tags=["hide-input"], colab={"outputId": "SECRET"})
    shown.metadata.jupyter = {"source_hidden": True, "draft": "SECRET"}
    kernel = {"name": "python3", "display_name": "Python 3"}
    handout = release(
        shown,
        widgets={"state": {"value": "SECRET"}},
        not_yet_invented="SECRET",
        kernelspec=kernel | {"note": "SECRET"},
    )
    nbformat.validate(handout)
    assert "SECRET" not in nbformat.writes(handout)
    assert handout.metadata == {"kernelspec": kernel}
    assert handout.cells[1].metadata.tags == ["hide-input"]


@pytest.mark.parametrize(
    "marker",
    [
        "### BEGIN HIDDEN TEST",
        "### BEGIN HIDDEN TEST (2 marks)",
        "### BEGIN HIDEN TESTS",
        "### BEGIN HIDDEN",
        "### HIDDEN TESTS BEGIN",
        "    # begin hidden tests",
        "### Begin Solution",
        "### BEGIN  SOLUTION",
        "### BEGIN\N{NO-BREAK SPACE}SOLUTION",
        "### BEGIN_SOLUTION",
        "###BEGINSOLUTION",
        "### BEGIN SOLUTOIN",
        "### BEIGN SOLUTION",
        "### START SOLUTION",
        "### END OF SOLUTION",
        "### BEGIN MARKING SCHEME",
        "### BEGIN ANSWER",
        "# begin solution (part b)",
        "# Start of solution to part b",
        "# answer begins here",
    ],
)
@pytest.mark.parametrize("make", [new_code_cell, new_markdown_cell])
def test_a_near_miss_is_refused_by_cell_and_line(release, tmp_path, marker, make):
    with pytest.raises(SystemExit, match="m.ipynb .* cell 2, line 2: .* nearly a mark"):
        release(make(f"shown\n{marker}\nsecret"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("make", "opening", "closing"),
    [
        (new_code_cell, "### BEGIN TESTS", "### END TESTS"),
        (new_code_cell, "### BEGIN PRIVATE", ""),
        (new_code_cell, "# begin tests", "# end tests"),
        (new_code_cell, "### START CODE HERE ### (2 lines)", "### END CODE HERE ###"),
        (new_code_cell, "x = 1  # SOLUTION", ""),
        (new_code_cell, "### HIDDEN AUTOTEST double(2)", ""),
        (new_markdown_cell, "<!-- start: part b -->", "<!-- end -->"),
        (new_markdown_cell, "**Begin model text**", "**End of model text**"),
    ],
)
def test_the_marker_of_another_system_is_refused(release, make, opening, closing):
    with pytest.raises(SystemExit, match="cell 2, line 2: .* would hide nothing"):
        release(make(f"shown\n{opening}\nsecret\n{closing}"))


def test_a_second_solution_with_another_marker_is_refused(release):
    text = f"{solution('a = 1')}\n### BEGIN PART B\nb = 2\n### END PART B"
    with pytest.raises(SystemExit, match="cell two, line 4: .* would hide nothing"):
        release(cell("two", text))


@pytest.mark.parametrize("tag", ["remove-cell", "remove_input", "teacher-only"])
def test_a_tag_that_promises_to_hide_is_refused(release, tag):
    with pytest.raises(SystemExit, match=f"cell 2, tag '{tag}': students would get"):
        release(new_code_cell("secret", metadata={"tags": [tag]}))


@pytest.mark.parametrize(
    ("role", "source", "fault"),
    [
        ({"grade_id": "code"}, "", "cells 1 and 2 have the same grade_id, 'code'"),
        ({"grade_id": "a b"}, "", "cell a b, in its role: 'a b' does not match"),
        ({"points": "5"}, "", "cell check, in its role: '5' is not of type 'number'"),
        ({"schema_version": 1}, "", "cell check, in its role: Outdated schema"),
        ({"grade": False}, HIDDEN, 'cell check, line 3: .* needs "grade": true'),
        ({}, solution(""), 'cell check, line 3: .* needs "solution": true'),
    ],
)
def test_a_wrong_role_is_refused_by_cell_and_cause(release, role, source, fault):
    check = cell("check", "", 1)
    check.source = source
    check.metadata.nbgrader.update(role)
    with pytest.raises(SystemExit, match=fault):
        release(check)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("### HIDDEN\nsecret\n### END HIDDEN TESTS", "line 3: END HIDDEN TESTS has no"),
        ("### BEGIN HIDDEN TESTS\nsecret", "line 1: BEGIN HIDDEN TESTS has no END"),
        (f"### BEGIN HIDDEN TESTS\n{HIDDEN}", "line 1: BEGIN HIDDEN TESTS has no END"),
    ],
)
def test_a_marker_without_its_partner_is_refused(release, source, fault):
    with pytest.raises(SystemExit, match=f"cell check, {fault}"):
        release(cell("check", source, 1))


def test_ordinary_lines_are_no_markers(release):
    code = "start, end = solution\n# Find the solution\n# hidden tests\n# begin tests"
    prose = "### Solution\nStart your solution here.\n**Marking scheme**\nThe end"
    code += "\n# Start with the mean\n# End with a plot\n# END OF SET-UP"
    prose += "\n\\begin{aligned}\n\\end{aligned}\nanswer. Start again"
    private = cell("two", solution("# start timer\n# end timer"))
    private.metadata.tags = ["solution"]
    handout = release(new_code_cell(code), new_markdown_cell(prose), private)
    assert [given.source for given in handout.cells[1:3]] == [code, prose]


def test_a_master_from_before_cells_had_ids_gives_a_valid_handout(tmp_path):
    master = new_notebook(cells=[cell("code", solution(RIGHT)), cell("check", "", 1)])
    master.nbformat_minor = 4
    for old in master.cells:
        del old["id"]
    pages.write(master, tmp_path / "old.ipynb")
    nbformat.validate(handouts.student_version(tmp_path / "old.ipynb"))


@pytest.mark.parametrize(
    ("old", "new"),
    [('"cell_type": "code",', ""), ('"code",', "null,"), ('t": 4', 't": 4.0')],
)
def test_a_damaged_master_is_named(tmp_path, old, new):
    text = nbformat.writes(new_notebook(cells=[cell("code", solution(RIGHT))]))
    (tmp_path / "mine.ipynb").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(SystemExit, match="mine.ipynb is damaged"):
        command("release", "--masters", tmp_path, "--to", tmp_path / "out")
