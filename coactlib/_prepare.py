"""The steps that every fit begins with: check, whiten, and set glitches aside."""

from numbers import Integral
from typing import Any

import numpy as np

from ._containers import column_names
from ._diagnose import clocks, glitches, rank
from ._solve.tiles import Sample
from ._stats import Array
from ._threads import parallel_map
from ._validation import Views, check_shape, check_view, check_views, precision, warn
from ._whiten import View, whiten

MAX_DECOMPOSED = 10_000  # the shorter side of a view
MAX_SEARCHED = 1_000  # dimensions of one view in an iterative search
MAX_STACKED = 5_000  # dimensions of all views together
ROWS_PER_DIMENSION = 10  # with fewer, a search for sources mostly finds noise
# What messages call the reduction of a single view by PCA
REDUCE = "n_components (n_pca in CCA and CoactivatedICA)"


def check_and_whiten(
    tables: Views, keeps: list[Any], n_components: Any, limit: int, ridges: Any
) -> list[View]:
    """Check the user's data sets, and whiten each.

    Parameters
    ----------
    tables : list of array-like of shape (n_samples, n_features_i)
    keeps : list of int, float or None
        For each, the count or the fraction of the variance that PCA is to keep.
    n_components : int, float or None
        As the estimator was given it.
    limit : int
        The most dimensions of one view that the estimator can work in.
    ridges : list of float
        For each, as in `View`.
    """
    single = len(tables) == 1
    names = ["X"] if single else [f"view {i}" for i in range(len(tables))]
    option = REDUCE if single else "n_pca"
    _check_shapes(tables, keeps, limit, option, names)
    arrays = [check_view(tables[0])] if single else check_views(tables)

    def to_view(data: Any, X: Array, keep: Any, name: str, ridge: float) -> View:
        columns = column_names(data)
        return whiten(View(X, precision(data), keep, name, option, columns, ridge))

    views = parallel_map(to_view, tables, arrays, keeps, names, ridges)
    _check_white(views, limit, n_components)
    return views


def prepare_search(
    views: list[View], estimator: Any, pilot: glitches.Pilot = glitches.rough_ica
) -> tuple[list[View], Sample, Array]:
    """Set aside any glitches, and make the sample that a search works on.

    A row with a glitch is dropped from every view. Those are then whitened again, which
    may reveal smaller glitches, or a clock.

    Parameters
    ----------
    views : list of View
    estimator : ICA, SOBI or CoactivatedICA
        For its options `outliers`, `n_components` and `tol`.
    pilot : callable
        Finds the rough sources by which glitches are judged.

    Returns
    -------
    views : list of View
        Without the glitches.
    sample : Sample
        Their white rows.
    outliers : ndarray of shape (n_outliers,)
        The numbers of the rows that were dropped.
    """
    check_rows(views, ROWS_PER_DIMENSION * max(v.rank for v in views), views[0].option)

    is_glitch = np.zeros((len(views), len(views[0].X)), dtype=bool)
    while True:
        views = parallel_map(rank.rounding_last, views)
        white = parallel_map(View.white, views)
        if estimator.outliers == "keep":
            break
        found = parallel_map(glitches.find, views, white, [pilot] * len(views))
        if not np.any(found):
            break
        is_glitch[:, ~is_glitch.any(axis=0)] = found
        views = [view.without(np.any(found, axis=0)) for view in views]
        _check_white(views, MAX_SEARCHED, estimator.n_components)

    for view, flags in zip(views, is_glitch, strict=True):
        glitches.warn_glitches(flags, view.name)
        rank.warn_rank(view)
        clocks.warn_steps(view)
    sample = Sample(white, [view.n_searched for view in views], estimator.tol)
    return views, sample, np.flatnonzero(is_glitch.any(axis=0))


def _check_shapes(tables: Any, keeps: Any, limit: int, option: str, names: Any) -> None:
    """Refuse views from their shapes alone, before they are copied.

    A fraction of the variance passes, since its number of dimensions is not known yet.
    """
    sizes = []
    for X, keep, name in zip(tables, keeps, names, strict=True):
        rows, columns, *_ = *check_shape(X, name), 1, 1  # check_view judges 1-D input
        size = min(columns, keep or columns) * isinstance(keep, Integral | None)
        check_rank(size, limit, option, name, _transpose_hint(columns > rows))
        if min(rows, columns) > MAX_DECOMPOSED:
            raise ValueError(
                f"{name} is {rows:,} x {columns:,}, and the limit for the shorter side "
                f"is {MAX_DECOMPOSED:,}, even with {option}. Reduce it first, for "
                "example with scikit-learn's IncrementalPCA."
            )
        sizes.append(min(size, rows - 1))
    _check_stack(sizes)


def _check_stack(ranks: list[int]) -> None:
    """Refuse several views that are too large together."""
    if len(ranks) > 1:
        check_rank(sum(ranks), MAX_STACKED, "n_pca", "The stack of all views")


def check_rank(rank: int, limit: int, option: str, name: str, hint: str = "") -> None:
    """Refuse to work in more than `limit` dimensions."""
    if rank > limit:
        raise ValueError(
            f"{name} has {rank:,} dimensions, and the limit is {limit:,}. "
            f"Reduce it with {option}.{hint}"
        )


def _check_white(views: list[View], limit: int, n_components: Any) -> None:
    """Raise if the ranks are too large, or below `n_components`. Warn of a clock."""
    for view in views:
        check_rank(view.rank, limit, view.option, view.name)
    _check_stack([view.rank for view in views])
    view = min(views, key=lambda view: view.rank)
    if isinstance(n_components, Integral) and int(n_components) > view.rank:
        # scikit-learn's checks look for these words.
        shape = " (n_samples={}, n_features={})".format(*view.X.shape)
        raise ValueError(
            f"n_components={n_components} is more than the rank of {view.name}, which "
            f"is {view.rank}{' after n_pca' * bool(view.keep) if views[1:] else shape}."
        )
    clocks.warn_clocks(views)


def check_rows(views: list[View], needed: int, remedy: str) -> None:
    """Raise if the ranks alone force the result; warn below `needed` rows."""
    rows, ranks = len(views[0].X), [view.rank for view in views]
    hint = _transpose_hint(any(view.X.shape[1] > rows for view in views))
    advice, largest = f"Use more rows, or set {remedy}.{hint}", sorted(ranks)[-2:]
    if len(ranks) > 1 and sum(largest) > rows - 1:
        raise ValueError(
            f"Two views have ranks {largest[1]} and {largest[0]}, which add up to more "
            f"than T - 1 = {rows - 1}, so any data gives correlations of 1. {advice}"
        )
    if hint and largest[-1] >= rows - 1:
        raise ValueError(f"{rows} rows cannot identify {largest[-1]} sources. {advice}")
    if rows < needed:
        warn(
            f"{rows} rows are too few for {' + '.join(map(str, ranks))} dimensions, so "
            f"the fit will follow noise. It needs at least {needed} rows. {advice}"
        )


def _transpose_hint(wide: bool) -> str:
    return " Rows are samples: if yours are the columns, pass X.T." if wide else ""
