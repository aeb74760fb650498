"""Run the teacher's cells in a namespace of their own.

All the cells of a notebook normally share one set of global names. A check's loop
variable could then replace a student's function, and a student's function could
replace the reference that a check compares it with. This code runs in the notebook's
kernel, and switches the namespace whenever one of the teacher's cells is about to run.
"""

import builtins
from typing import Any
from zlib import crc32

from IPython import get_ipython


def fingerprint(source: str) -> int:
    """Return a number by which to know a cell, however an editor spaces it."""
    return crc32(" ".join(source.split()).encode(errors="replace"))


class TeachersNames(dict):
    """The globals of the teacher's cells. The `answers` belong to the student."""

    def __init__(self, students: dict[str, Any], answers: list[str]) -> None:
        self.students, self.answers = students, answers
        self.kind = "check"  # of the cell that is running

    def __missing__(self, name: str) -> Any:
        if name in vars(builtins) and name not in self.answers:
            return vars(builtins)[name]
        return self.students[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if self.may_change_students(name):
            self.students[name] = value
        if name not in self.answers:
            super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if self.may_change_students(name):
            self.students.pop(name, None)
        self.pop(name, None)

    def may_change_students(self, name: str) -> bool:
        """Tell whether the running cell's change to a name reaches the student."""
        # A check may remove or replace one answer, to see whether another calls it.
        if self.kind == "visible" or name in self.answers:
            return True
        # A folded cell shares its names too, but for those that the student has taken.
        taken = name in self.students and self.students[name] is not self.get(name)
        return self.kind == "folded" and not taken


def keep_apart(kinds: dict[int, str], answers: list[str]) -> None:
    """Start to switch namespaces. `kinds` lists the teacher's cells by fingerprint."""
    shell: Any = get_ipython()
    if hasattr(shell, "teachers_names"):  # it has started already
        return
    names = shell.teachers_names = TeachersNames(shell.user_ns, answers)
    students = shell.user_module, shell.user_ns
    teachers = shell.prepare_user_module(user_ns=names)

    def enter(cell: Any) -> None:
        if kind := kinds.get(fingerprint(cell.raw_cell)):
            names.kind = kind
            shell.user_module, shell.user_ns = teachers

    def leave(_: Any) -> None:
        shell.user_module, shell.user_ns = students

    shell.events.register("pre_run_cell", enter)
    shell.events.register("post_run_cell", leave)
