"""Find what follows the row number and not a source: clocks, steps and drift."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from .._stats import Array, standardise
from .._validation import column_label, warn
from .._whiten import View

BLOCKS = 64  # of rows, whose means show steps and drift
STEEP = 4.5  # times the usual change between blocks makes a step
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


def warn_steps(view: View) -> None:
    """Name the rows at which a view's mean jumps and never returns, as between runs.

    We compare the means of blocks of rows. A step is much larger than the usual change
    between neighbours, and afterwards no block comes near one from before. A source
    that switches on and off returns, and one that wanders takes no such jump. A view
    that does nothing but step is a label, and is meant to.
    """
    means, length = _block_means(view)
    apart, steps = cdist(means, means), []
    near, jumps = apart.diagonal(1), apart.diagonal(2)[1:-1]  # to skip a step's block
    for b in 2 + np.flatnonzero(jumps > STEEP * np.median(near)):
        gap = apart[:b, b + 1 :].min()
        usual = max(np.median(near[: b - 1]), np.median(near[b + 1 :]))
        if gap > 0.5 and 0 < usual < min(jumps[b - 2] / STEEP, gap / 2):
            steps.append(int(b))
    # Name each step once. A table with shorter blocks is seldom a recording.
    if rows := [b * length for b in steps if b + 1 not in steps and length >= 8]:
        warn(
            f"The mean of {view.name} steps near rows {rows}, and the fit takes that "
            "for a source. If runs were joined there, centre each run. If the rows are "
            "sorted by class, the source is the difference between the classes."
        )


def drifts(view: View) -> bool:
    """Tell whether the columns owe a quarter of their variance to slow changes."""
    means, length = _block_means(view)
    return bool(means.var(axis=0).mean() > 0.25 + 1 / length)


def _block_means(view: View) -> tuple[Array, int]:
    """Return the standardised columns' means in blocks of rows, and their length."""
    length = max(len(view.X) // BLOCKS, 1)
    blocks = view.X[: len(view.X) // length * length].reshape(-1, length, len(view.std))
    # Some dozens of rows, and a hundred columns, are enough to tell.
    columns = np.flatnonzero(view.std)[:: len(view.std) // 100 + 1]
    few = blocks[:, :: length // 40 + 1, columns]
    return few.mean(axis=1, dtype=float) / view.std[columns], length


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
