"""Divide the rows into those to fit and those to test, and choose the null."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._stats import Array
from .blocks import MIN_BLOCK_ROWS, MIN_BLOCKS, Blocks, Differences
from .shifts import Shifts

MIN_ROWS = 40  # half are tested, and 20 shifts are the fewest that can give p = 0.05

Split = tuple[Array, Array, Blocks | Shifts]  # the rows to fit and to test; the null


def rows_of_groups(groups: ArrayLike, n_rows: int) -> list[Array]:
    """Return each group's row numbers, in the order in which the groups begin."""
    labels = np.asarray(groups, dtype=object)
    if labels.shape != (n_rows,):
        raise ValueError(
            f"groups must hold one label for each of the {n_rows} rows; got shape "
            f"{labels.shape}. For equal trials, pass np.arange(n_rows) // length."
        )
    rows: dict[Any, list[int]] = {}
    for row, label in enumerate(labels):
        if label is None or str(label == label) != "True":  # NaN, NaT or pandas' NA
            raise ValueError(f"groups has no label at row {row}.")
        rows.setdefault(label, []).append(row)
    return [np.array(numbers) for numbers in rows.values()]


def split(rows: int, null: str, groups: ArrayLike | None, rng: Any) -> Split:
    """Choose the rows to fit, the rows to test, and the test, for `coupling_test`.

    The generator `rng` is None unless the null is "shuffle".
    """
    if rows < MIN_ROWS:
        raise ValueError(f"coupling_test needs at least {MIN_ROWS} rows, got {rows}.")
    if groups is not None:
        if null == "shift":
            raise ValueError("Shifts would cut across groups: leave out null='shift'.")
        return _split_groups(rows_of_groups(groups, rows), rng)
    if null == "blocks" and rows < (needed := 2 * MIN_BLOCKS * MIN_BLOCK_ROWS):
        raise ValueError(
            f"coupling_test needs {needed} rows for its blocks, got {rows}. If the "
            "rows are independent samples, pass null='shuffle'."
        )
    order = rng.permutation(rows) if rng else np.arange(rows)
    training, held_out = np.split(order, [rows // 2])
    test = Blocks(len(held_out)) if null == "blocks" else Shifts(len(held_out), rng)
    return training, held_out, test


def _split_groups(parts: list[Array], rng: np.random.Generator | None) -> Split:
    """Do the same by whole groups, given the rows of each."""
    parts = [parts[g] for g in rng.permutation(len(parts))] if rng else parts
    training, held_out = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    test = Differences(list(map(len, held_out))) if held_out[1:] else None
    if test is None or not (test.whole_groups or test.length >= MIN_BLOCK_ROWS):
        raise ValueError(
            f"coupling_test needs {4 * MIN_BLOCKS} groups, or 3 long ones, but got "
            f"{len(parts)} in {sum(map(len, parts))} rows. For one or two, omit groups."
        )
    return np.concatenate(training), np.concatenate(held_out), test
