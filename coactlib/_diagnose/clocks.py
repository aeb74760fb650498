"""Find the columns that label the rows and measure nothing: clocks and row numbers."""

from itertools import combinations

import numpy as np

from .._stats import Array, standardise
from .._validation import column_label, warn
from .._whiten import View

DISTINCT = 20  # a column with fewer values can fall in order by chance
STRAIGHT = 0.9999  # the correlation with the row number that makes a clock
ADVICE = (
    "Unless it is a measurement, drop it or make it the index: for a file written by "
    "to_csv, use read_csv(..., index_col=0)."
)


def warn_clocks(views: list[View]) -> None:
    """Name a column that counts the rows, or that two views have in common."""
    # A thousand rows are enough to tell.
    tables = [view.X[:: len(view.X) // 1000 + 1] for view in views]

    def column(i: int, j: int) -> str:
        return f"{column_label(views[i].columns, j)} of {views[i].name}"

    for i, X in enumerate(tables):
        for j in _straight(X):
            return warn(
                f"Column {column(i, j)} moves evenly with the row number, like a "
                f"clock, and the fit treats it as data. {ADVICE}"
            )
    # Sorting is slow, but columns that rank the rows alike also rise and fall together.
    # So first compare their first 50 steps, read as the digits of a binary number.
    codes = [np.polyval(X[1:][:50] > X[:-1][:50], 2.0) for X in tables]
    may_agree = any(np.isin(a, b).any() for a, b in combinations(codes, 2))
    orders = list(map(_orders, tables)) if may_agree else []
    for (i, first), (k, second) in combinations(enumerate(orders), 2):
        shared = [order for order in first if order in second]
        if 0 < len(shared) < min(len(first), len(second)):  # not a copy of a view
            return warn(
                f"Column {column(i, first[shared[0]])} ranks the rows exactly as "
                f"column {column(k, second[shared[0]])} does, like a clock or an ID, "
                f"and that alone couples the views. {ADVICE}"
            )


def _orders(X: Array) -> dict[bytes, int]:
    """Map the order in which it puts the rows to each column with many values."""
    columns = np.ascontiguousarray(X.T, dtype=float)
    orders, steps = np.argsort(columns), np.diff(np.sort(columns)) > 0
    varied = np.flatnonzero(steps.sum(axis=1) + 1 >= DISTINCT)
    return {orders[j].tobytes(): int(j) for j in varied}


def _straight(X: Array) -> Array:
    """Return the columns that lie on a line against the row number."""
    # Such a column rises or falls between any rows far apart, and few others do.
    few = X[np.linspace(0, len(X) - 1, DISTINCT, dtype=int)]
    ordered = (few[1:] > few[:-1]).all(axis=0) | (few[1:] < few[:-1]).all(axis=0)
    products = standardise(np.arange(len(X))) @ standardise(X[:, ordered].astype(float))
    return np.flatnonzero(ordered)[abs(products) > STRAIGHT * len(X)]
