"""Run the teacher's cells in a namespace of their own.

All the cells of a notebook normally share one set of global names. A check's loop
variable could then replace a student's function, and a student's function could
replace the reference that a check compares it with. This code runs in the notebook's
kernel, and switches the namespace whenever one of the teacher's cells is about to run.
"""

import builtins
import sys
from typing import Any
from zlib import crc32

from IPython import get_ipython


def fingerprint(source: str) -> int:
    """Return a number by which to know a cell, however an editor spaces it."""
    return crc32(" ".join(source.split()).encode(errors="replace"))


class TeachersNames(dict):
    """The globals of the teacher's cells.

    The `shared` names, such as the answers, live among the student's. Any other name
    of the student's can be read too, unless the teacher or Python has one like it.
    """

    def __init__(self, students: dict[str, Any], shared: list[str]) -> None:
        self.students, self.shared = students, set(shared)
        self.kinds: dict[int, str] = {}  # the teacher's cells, by fingerprint
        self.borrowed: set[str] = set()

    def begin(self, kind: str) -> None:
        """Prepare for a cell: copy in the student's names, for `globals()` to list."""
        self.kind = kind
        for name in self.borrowed | self.shared:
            self.pop(name, None)
        hidden = (self.keys() | vars(builtins).keys()) - self.shared
        self.borrowed = self.students.keys() - hidden
        self.update({name: self.students[name] for name in self.borrowed})

    def __getitem__(self, name: str) -> Any:
        if name in self.shared or name in self.borrowed:
            return self.students[name]
        return super().__getitem__(name)

    def __setitem__(self, name: str, value: Any) -> None:
        if self.may_change_students(name):
            self.students[name] = value
        self.borrowed.discard(name)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if self.may_change_students(name):
            self.students.pop(name, None)
        self.borrowed.discard(name)
        self.pop(name, None)

    def may_change_students(self, name: str) -> bool:
        """Tell whether the running cell's change to a name reaches the student."""
        # A check may remove or replace one answer, to see whether another calls it.
        if self.kind == "visible" or name in self.shared:
            return True
        # A folded cell hands over its names too, unless the student has taken them.
        is_ours = name not in self.borrowed and self.get(name) is self.students.get(
            name
        )
        return self.kind == "folded" and (is_ours or name not in self.students)


def keep_apart(kinds: dict[int, str], shared: list[str]) -> None:
    """Switch namespaces from now on, for the cells that `kinds` lists."""
    shell: Any = get_ipython()
    if not hasattr(shell, "teachers_names"):
        shell.teachers_names = TeachersNames(shell.user_ns, shared)
        watch_cells(shell, shell.teachers_names)
    shell.teachers_names.kinds = kinds | shell.teachers_names.kinds


def watch_cells(shell: Any, names: TeachersNames) -> None:
    """Have IPython change to `names` before each teacher's cell, and back after it."""
    students = shell.user_module, shell.user_ns
    teachers = shell.prepare_user_module(user_ns=names)

    def change_to(module: Any, namespace: dict[str, Any]) -> None:
        shell.user_module, shell.user_ns = module, namespace
        sys.modules["__main__"] = module  # where pickle and unittest look for names

    def before(cell: Any) -> None:
        if kind := names.kinds.get(fingerprint(cell.raw_cell)):
            names.begin(kind)
            change_to(*teachers)

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", lambda _: change_to(*students))
