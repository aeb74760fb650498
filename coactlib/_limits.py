"""Refuse problems that are too large, or that have too few rows."""

from numbers import Integral
from typing import Any

from ._validation import check_shape, warn
from ._whiten import View

MAX_DECOMPOSED = 10_000  # the shorter side of a view
MAX_SEARCHED = 1_000  # dimensions of one view in an iterative search
MAX_STACKED = 5_000  # dimensions of all views together


def check_size(X: Any, keep: Any, limit: int, option: str, name: str) -> None:
    """Refuse a view from its shape alone, before it is copied.

    A fraction of the variance passes, since its number of dimensions is not known yet.
    """
    shape = check_shape(X, name)
    if len(shape) != 2:
        return  # one column, or check_view names the cause
    rows, columns = shape
    size = columns if keep is None else min(columns, keep) * isinstance(keep, Integral)
    check_rank(size, limit, option, name, _transpose_hint(columns > rows))
    if min(shape) > MAX_DECOMPOSED:
        raise ValueError(
            f"{name} is {rows:,} x {columns:,}, and the limit for the shorter side is "
            f"{MAX_DECOMPOSED:,}, even with {option}. Reduce it first, for example "
            "with scikit-learn's IncrementalPCA."
        )


def check_rank(rank: int, limit: int, option: str, name: str, hint: str = "") -> None:
    """Refuse to work in more than `limit` dimensions."""
    if rank > limit:
        raise ValueError(
            f"{name} has {rank:,} dimensions, and the limit is {limit:,}. "
            f"Reduce it with {option}.{hint}"
        )


def check_ranks(views: list[View], limit: int, n_components: Any) -> None:
    """Raise if the views' ranks are too large, or too small for `n_components`."""
    ranks = [view.rank for view in views]
    widest, narrowest = views[ranks.index(max(ranks))], views[ranks.index(min(ranks))]
    check_rank(max(ranks), limit, widest.option, widest.name)
    if len(views) > 1:
        check_rank(sum(ranks), MAX_STACKED, "n_pca", "The stack of all views")
    if isinstance(n_components, Integral) and int(n_components) > min(ranks):
        detail = " after n_pca" if narrowest.keep else ""
        if len(views) == 1:  # scikit-learn's checks look for these words
            detail = " (n_samples={}, n_features={})".format(*narrowest.X.shape)
        raise ValueError(
            f"n_components={n_components} is more than the rank of {narrowest.name}, "
            f"which is {min(ranks)}{detail}."
        )


def check_rows(views: list[View], needed: int, remedy: str) -> None:
    """Raise if the ranks alone force the result; warn below `needed` rows."""
    rows, ranks = len(views[0].X), [view.rank for view in views]
    hint = _transpose_hint(any(view.X.shape[1] > rows for view in views))
    largest = sorted(ranks)[-2:]
    if len(ranks) > 1 and sum(largest) > rows - 1:
        raise ValueError(
            f"Two views have ranks {largest[1]} and {largest[0]}, which add up to more "
            f"than T - 1 = {rows - 1}, so correlations of 1 are forced whatever the "
            f"data. Use more rows, or set {remedy}.{hint}"
        )
    if hint and largest[-1] >= rows - 1:
        raise ValueError(
            f"{rows} rows cannot identify {largest[-1]} sources. Use more rows, or set "
            f"{remedy}.{hint}"
        )
    if rows < needed:
        warn(
            f"{rows} rows are too few for {' + '.join(map(str, ranks))} dimensions, so "
            f"the fit will follow noise. Use at least {needed} rows, or reduce the "
            f"data with {remedy}.{hint}"
        )


def _transpose_hint(wide: bool) -> str:
    return " Rows are samples: if yours are the columns, pass X.T." if wide else ""
