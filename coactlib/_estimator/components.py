"""Relate components to the views' columns: their signs, loadings and removal."""

from typing import Any

import numpy as np

from .._containers import like
from .._stats import Array, divisors, row_blocks
from .._threads import parallel_mean
from .._validation import check_view
from .._whiten import View


def source_signs(view: View) -> Array:
    """Return the signs, shape (k,), that make each source's skewness positive.

    A symmetric source (skewness within 0.001 of 0) is instead made to correlate
    positively with the first column that is clearly related to it.

    The sources are the view's white coordinates.
    """
    X, std = view.X, view.std
    # Single precision is twice as fast. It is enough for a sign, unless the filters
    # magnify its rounding errors or the numbers are out of its range.
    is_mild = (abs(view.filters) * (std + 1e-30)).max() < 1e3 and std.max() < 1e30
    filters = view.filters.astype(np.float32 if is_mild else np.float64)

    def cubes(rows: slice) -> Array:
        sources = filters @ (X[rows] - view.mean).astype(filters.dtype).T
        return np.vecdot(sources**2, sources)

    skewness = parallel_mean(cubes, row_blocks(len(X), len(std), 4 * view.rank), len(X))
    loadings, _ = describe(view.mixing, std)
    first = np.argmax(abs(loadings) > 0.3 * abs(loadings).max(axis=0), axis=0)
    fallback = loadings[first, np.arange(len(first))]
    return np.where(np.where(abs(skewness) > 1e-3, skewness, fallback) < 0, -1.0, 1.0)


def column_covariances(view: View, sources: list[Array]) -> list[Array]:
    """Return the covariances of the view's columns with each view's sources."""

    def sums(rows: slice) -> Array:
        centred = view.X[rows] - view.mean
        return np.dot(centred.T, np.hstack([S[rows] for S in sources]))

    stacked = parallel_mean(sums, row_blocks(*view.X.shape), len(view.X))
    return np.hsplit(stacked, len(sources))


def describe(covariances: Array, std: Array) -> tuple[Array, Array]:
    """Return the loadings, and the share of the view's variance that each explains.

    Parameters
    ----------
    covariances : ndarray of shape (n_features, k)
        Of the columns with sources of variance 1.
    std : ndarray of shape (n_features,)
        Of the columns. A constant one has loadings of 0.
    """
    loadings = covariances / divisors(std)[:, None]
    return loadings, (covariances**2).sum(axis=0) / (std**2).sum()


def subtract(X: Any, sources: Array, mixing: Array, components: Any) -> Any:
    """Return the view `X` less what the chosen `sources` add to it."""
    chosen = np.zeros(sources.shape[1], dtype=bool)
    try:
        chosen[list(components) if np.iterable(components) else [components]] = True
    except IndexError:
        raise ValueError(
            f"components must be whole numbers from 0 to {len(chosen) - 1}, or one "
            f"boolean for each; got {components!r}."
        ) from None
    array = check_view(X, column=True)
    return like(X, array - sources[:, chosen] @ mixing[:, chosen].T)
