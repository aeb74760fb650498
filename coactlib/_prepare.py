"""The steps that every fit begins with: check, whiten, and set glitches aside."""

from contextlib import suppress
from typing import Any

import numpy as np

from . import _limits
from ._containers import column_names
from ._diagnose import clocks, glitches, rank
from ._solve.tiles import Sample
from ._stats import Array
from ._threads import parallel_map
from ._validation import Views, check_view, check_views, precision
from ._whiten import View, whiten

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
    for table, keep, name in zip(tables, keeps, names, strict=True):
        _limits.check_size(table, keep, limit, option, name)
    arrays = [check_view(tables[0])] if single else check_views(tables)

    def to_view(data: Any, X: Array, keep: Any, name: str, ridge: float) -> View:
        columns = column_names(data)
        return whiten(View(X, precision(data), keep, name, option, columns, ridge))

    views = parallel_map(to_view, tables, arrays, keeps, names, ridges)
    _limits.check_ranks(views, limit, n_components)
    clocks.warn_clocks(views)
    return views


def prepare_search(
    views: list[View], estimator: Any, pilot: glitches.Pilot = glitches.rough_ica
) -> tuple[list[View], Sample, Array]:
    """Set aside any glitches, and make the sample that a search works on.

    A row with a glitch is dropped from every view. Those are then whitened again, which
    may reveal smaller glitches.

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
    widest = max(view.rank for view in views)
    _limits.check_rows(views, ROWS_PER_DIMENSION * widest, views[0].option)

    is_glitch = np.zeros((len(views), len(views[0].X)), dtype=bool)
    while True:
        views = parallel_map(rank.rounding_last, views)
        white = parallel_map(View.white, views)
        if estimator.outliers == "keep":
            break
        found = _find_glitches(views, white, pilot)
        if not found.any():
            break
        is_glitch[:, ~is_glitch.any(axis=0)] = found
        views = [view.without(found.any(axis=0)) for view in views]
        _limits.check_ranks(views, _limits.MAX_SEARCHED, estimator.n_components)
        clocks.warn_clocks(views)  # a glitch may have hidden one

    for view, flags in zip(views, is_glitch, strict=True):
        glitches.warn_glitches(np.flatnonzero(flags), view.name)
        rank.warn_empty(view)
    sample = Sample(white, [view.n_searched for view in views], estimator.tol)
    return views, sample, np.flatnonzero(is_glitch.any(axis=0))


def _find_glitches(
    views: list[View], white: list[Array], pilot: glitches.Pilot
) -> Array:
    """Flag the glitches of each view, in an array of shape (n_views, n_samples)."""
    white = [Z[:, : view.n_searched] for Z, view in zip(white, views, strict=True)]
    dominant = np.any(parallel_map(glitches.dominant_rows, white), axis=0)
    if dominant.any():
        # Rows this large can hide other dimensions, from PCA or beneath their own
        # rounding error. If a view's rank is higher without them, search all of it.
        for i, view in enumerate(views):
            with suppress(ValueError):  # the other rows may be constant
                if (others := view.without(dominant)).rank > view.rank:
                    white[i] = others._replace(X=view.X).white()
    return np.array(parallel_map(lambda Z: glitches.find(Z, pilot), white))
