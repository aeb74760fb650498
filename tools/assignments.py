"""Make student notebooks from masters, and grade a folder of submissions.

python -m tools.assignments release [--masters FOLDER --to FOLDER]
python -m tools.assignments grade MASTER SUBMISSIONS [--seconds N]
"""

import argparse
import csv
import json
import sys
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode

from tools import grading, handouts, pages, roles

MASTERS = pages.ASSIGNMENTS / "masters"


def release(masters: Path, to: Path) -> None:
    """Write the student version of every master in a folder, or else of none."""
    made = {
        to / master.name: _from_master(master, handouts.student_version)
        for master in _visible(masters, "*.ipynb")
    }
    for target in filter(_is_master, made):
        sys.exit(f"That would replace the master {target}: choose another --to.")
    to.mkdir(parents=True, exist_ok=True)
    for target, handout in made.items():
        pages.write(handout, target)
        print(target)


def grade_folder(master: Path, folder: Path, seconds: int) -> None:
    """Grade every file below a folder, into a new folder beside it."""
    blank = _from_master(master, handouts.without_solutions)
    found = _visible(folder, "**/*")
    parents = {path.parent for path in found}
    submissions = [path for path in found if path not in parents]  # or empty folders
    to = Path(f"{folder.resolve()}-graded")
    if to.exists():
        sys.exit(
            f"{to} exists and may hold your marks. Rename it to grade all again, or "
            "put late work in a folder of its own."
        )
    to.mkdir()
    columns = {
        name: f"{_as_text(name)} /{roles.role(cell)['points']:g}"
        for name, cell in roles.questions(blank).items()
    }
    possible = sum(roles.role(c)["points"] for c in roles.checks(blank).values())
    # Excel needs the byte-order mark. A file's name may hold bytes that are no text.
    with (to / "grades.csv").open(
        "w", encoding="utf-8-sig", errors="backslashreplace", newline=""
    ) as file:
        table = csv.writer(file, quoting=csv.QUOTE_ALL)
        table.writerow(["file", f"checks /{possible:g}", *columns.values(), "note"])
        for path in submissions:
            name = path.relative_to(folder).as_posix()
            marks, note = _grade_file(path, blank, seconds, to / name)
            earned = [marks.get(check) for check in roles.checks(blank)]
            total = None if None in earned else sum(filter(None, earned))
            row = [_number(mark) for mark in (total, *map(marks.get, columns))]
            table.writerow([_as_text(name), *row, note])
            file.flush()
            print(f"{name!r}: {row[0] or '-'}/{possible:g} {note}".strip(), flush=True)
    print(f"Marks: {to / 'grades.csv'}")


def _grade_file(
    path: Path, blank: NotebookNode, seconds: int, copy: Path
) -> tuple[grading.Marks, str]:
    if path.is_dir():
        reason = (
            "a link to a folder" if path.is_symlink() else "no notebook in this folder"
        )
        return {}, f"not graded: {reason}"
    if copy.suffix != ".ipynb":
        copy = Path(f"{copy}.ipynb")
    try:
        notebook, changes = grading.restore(json.loads(path.read_bytes()), blank)
        marks, mishaps = grading.run(notebook, seconds)
        copy.parent.mkdir(parents=True, exist_ok=True)
        pages.write(notebook, copy)
    except UnicodeDecodeError:
        return {}, "not graded: not a notebook saved as UTF-8"
    except json.JSONDecodeError as error:
        return {}, f"not graded: empty, damaged or no notebook (line {error.lineno})"
    except grading.WrongNotebook as error:
        return {}, f"not graded: {error}"
    except Exception as error:  # whatever one file does, the others get their marks
        return {}, f"not graded: {type(error).__name__}: {str(error)[:200]!r}"
    return marks, "; ".join(changes + mishaps)


def _number(mark: float | None) -> str:
    return "" if mark is None else f"{mark:g}"


def _as_text(name: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    return name if name[0].isalnum() else f"'{name}"


def _visible(folder: Path, pattern: str) -> list[Path]:
    """List what matches, but for hidden files such as Jupyter's checkpoints."""
    found = [
        path
        for path in sorted(folder.glob(pattern))
        if not any(
            part.startswith((".", "__MACOSX"))
            for part in path.relative_to(folder).parts
        )
    ]
    if not found:
        sys.exit(f"{folder} is not a folder with notebooks in it.")
    return found


def _is_master(path: Path) -> bool:
    return path.is_file() and b"BEGIN SOLUTION" in path.read_bytes()


def _from_master(path: Path, make: Callable[[Path], NotebookNode]) -> NotebookNode:
    """Make a notebook from a master, or stop and say what is wrong with it."""
    try:
        notebook = make(path)
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"The master {path} has a fault: {error}")
    except (AssertionError, AttributeError, TypeError) as error:  # nbformat's, mostly
        sys.exit(f"The master {path} is damaged: a field is lost or wrong ({error!r}).")
    if not _is_master(path):
        sys.exit(f"{path} is not a master: a notebook that has the solutions.")
    return notebook


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="python -m tools.assignments")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("release", help="write the student versions")
    command.add_argument("--masters", type=Path, help="by default, the book's")
    command.add_argument("--to", type=Path, help="needed with --masters")
    command = commands.add_parser(
        "grade", help="run and grade every notebook in a folder"
    )
    command.add_argument("master", type=Path, help="the notebook with the solutions")
    command.add_argument("submissions", type=Path, help="a folder, read at any depth")
    command.add_argument(
        "--seconds", type=int, default=120, help="time for each cell (default: 120)"
    )
    args = parser.parse_args()
    # Where the output's encoding lacks a letter of a student's name, print its code.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]

    if args.command == "grade":
        if args.seconds < 1:
            parser.error("--seconds must be at least 1")
        grade_folder(args.master, args.submissions, args.seconds)
    elif args.masters and not args.to:
        parser.error("--masters needs --to, so that your own stay out of the book")
    else:
        release(args.masters or MASTERS, args.to or pages.ASSIGNMENTS)


if __name__ == "__main__":
    main()
