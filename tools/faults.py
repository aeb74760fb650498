"""Find what is wrong with a master, and say in which cell."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.nbgraderformat import (
    MetadataValidator,
    SchemaTooNewError,
    SchemaTooOldError,
    ValidationError,
)

from tools import roles

# What each marker encloses, and the role that its cell needs.
_PARTS = {"SOLUTION": "solution", "HIDDEN TESTS": "grade", "MARK SCHEME": "task"}
_MARKER = re.compile(f"(BEGIN|END) ({'|'.join(_PARTS)})")
_REGION = re.compile(rf"BEGIN ({'|'.join(_PARTS)}).*?END \1", re.S)
_VERBS = {"BEGIN", "START", "END"}
_NOUNS = {"SOLUTION", "ANSWER", "HIDDEN", "SCHEME"}
_WORDS = [*_VERBS, *_NOUNS, "TESTS", "MARK", "MARKING", "OF"]
_EDGE = re.compile(r"[^\w\\]*(begin|start|end|stop)(?![a-z])[ _]*(?:of )?([^(:]*)")
_CAPITALS = re.compile(r"\W*(BEGIN|SOLUTION|HIDDEN|AUTOTEST)(?![A-Za-z])")
_REMOVING_TAG = re.compile("(?i)remove.?(cell|input)")
_SECRET_TAG = re.compile("(?i)solution|hidden|teacher|instructor")
_ADVICE = (
    "Write BEGIN or END, then SOLUTION, HIDDEN TESTS or MARK SCHEME, or reword the "
    "line."
)


def refuse_wrong_roles(master: NotebookNode) -> None:
    """Raise a ValueError if a cell's role is incomplete, or its name is another's."""
    _refuse(master, _role_faults)
    numbers: dict[str, int] = {}
    for number, cell in enumerate(master.cells, 1):
        name = roles.role(cell).get("grade_id")
        if name and numbers.setdefault(name, number) != number:
            raise ValueError(
                f"cells {numbers[name]} and {number} have the same grade_id, {name!r}. "
                "Give each cell a grade_id of its own."
            )


def refuse_leaks(master: NotebookNode) -> None:
    """Raise a ValueError if a handout would show what its teacher meant to hide."""
    _refuse(master, _marker_faults, _foreign_markers, _hiding_tags)


def _refuse(
    master: NotebookNode, *searches: Callable[[NotebookNode], Iterator[str]]
) -> None:
    for number, cell in enumerate(master.cells, 1):
        for search in searches:
            for fault in search(cell):
                raise ValueError(f"cell {roles.label(cell, number)}, {fault}")


def _role_faults(cell: NotebookNode) -> Iterator[str]:
    try:
        MetadataValidator().validate_cell(cell)
    except (ValidationError, SchemaTooOldError, SchemaTooNewError) as error:
        yield f"in its role: {str(error).splitlines()[0]}"


def _marker_faults(cell: NotebookNode) -> Iterator[str]:
    """Yield each marker that is misspelt, has no partner or is in the wrong cell."""
    opened: dict[str, int] = {}
    for number, line in enumerate(cell.source.split("\n"), 1):
        if marker := _MARKER.search(line):
            verb, part = marker.groups()
            if verb == "BEGIN":
                if part in opened:
                    break
                opened[part] = number
            elif not opened.pop(part, None):
                yield f"line {number}: END {part} has no BEGIN {part} before it."
            elif not roles.role(cell).get(_PARTS[part]):
                needed = f'"{_PARTS[part]}": true'
                yield f"line {number}: a cell with {part} needs {needed} in its role."
        elif _resembles_marker(_remark(cell, line)):
            yield f"line {number}: {line.strip()!r} is nearly a marker. {_ADVICE}"
    for part, number in opened.items():
        yield f"line {number}: BEGIN {part} has no END {part} after it."


def _foreign_markers(cell: NotebookNode) -> Iterator[str]:
    """Yield each line of the handout that looks like a marker of another system.

    Whatever its other words, that is a line that opens with a keyword in capitals, or
    a pair of lines such as "start part b" and "end part b".
    """
    shown = _REGION.sub(lambda region: "\n" * region[0].count("\n"), cell.source)
    begun = {}
    for number, line in enumerate(shown.split("\n"), 1):
        fault = f"line {number}: {line.strip()!r} would hide nothing. {_ADVICE}"
        text = _remark(cell, line)
        if _CAPITALS.match(text):
            yield fault
        elif edge := _EDGE.match(text.lower()):
            verb, what = edge[1], tuple(re.findall(r"\w+", edge[2]))
            if verb in ("begin", "start"):
                begun[what] = fault
            elif what in begun:
                yield begun[what]


def _hiding_tags(cell: NotebookNode) -> Iterator[str]:
    """Yield each tag by which another system would have left the cell out."""
    for tag in cell.metadata.get("tags", []):
        names_a_secret = _SECRET_TAG.search(tag) and not utils.is_solution(cell)
        if names_a_secret or _REMOVING_TAG.search(tag):
            yield (
                f"tag {tag!r}: students would get this cell, since a tag hides "
                "nothing. Delete the cell or the tag, or use the markers."
            )


def _remark(cell: NotebookNode, line: str) -> str:
    """Return the part of a line that could be a marker: in code, the comment."""
    return "".join(line.partition("#")[1:]) if cell.cell_type == "code" else line


def _resembles_marker(text: str) -> bool:
    """Tell whether a text has a marker's words, however spelt, and no others.

    A remark does not count. That is whatever stands beside words in capitals, as in
    "BEGIN SOLUTON (2 marks)", or after the first two words of a comment or heading, as
    in "# begin solution for part b".
    """
    spaced = re.sub("(?i)(begin|end)", r"\1 ", text)
    words = [word for word in re.findall("[A-Z]+", spaced.upper()) if word != "OF"]
    first_two = words[:2] if re.match(r"\s*(#|<!--)", text) else []
    for chosen in (words, re.findall("[A-Z]{2,}", spaced), first_two):
        meant = [get_close_matches(word, _WORDS, 1, cutoff=0.75) for word in chosen]
        known = {match[0] for match in meant if match}
        if all(meant) and known & _VERBS and known & _NOUNS:
            return True
    return False
