"""Relate components to the views' columns: their signs, loadings and removal."""

from typing import Any

import numpy as np

from .._containers import like
from .._stats import Array, row_blocks
from .._threads import parallel_mean
from .._validation import check_view
from .._whiten import View


def source_signs(sources: Array, mixing: Array, std: Array) -> Array:
    """Return the signs, shape (k,), that make each source's skewness positive.

    A symmetric source (skewness within 0.001 of 0) is instead made to correlate
    positively with the first column that is clearly related to it.

    Parameters
    ----------
    sources : ndarray of shape (n_samples, k)
        With mean 0 and variance 1.
    mixing : ndarray of shape (n_features, k)
    std : ndarray of shape (n_features,)
    """
    skewness = np.einsum("tk,tk,tk->k", sources, sources, sources) / len(sources)
    loadings = mixing[std > 0] / std[std > 0, None]
    first = np.argmax(abs(loadings) > 0.3 * abs(loadings).max(axis=0), axis=0)
    fallback = loadings[first, np.arange(len(first))]
    return np.where(np.where(abs(skewness) > 1e-3, skewness, fallback) < 0, -1.0, 1.0)


def column_covariances(views: list[View], sources: list[Array]) -> list[list[Array]]:
    """Return as entry [i][j] the covariances of view i's columns with j's sources."""

    def sums(rows: slice) -> Array:
        centred = np.hstack([view.X[rows] - view.whitener.mean for view in views])
        return centred.T @ np.hstack([S[rows] for S in sources])

    n_samples, ends = len(sources[0]), np.cumsum([view.X.shape[1] for view in views])
    stacked = parallel_mean(sums, row_blocks(n_samples, ends[-1]), n_samples)
    return [np.hsplit(part, len(views)) for part in np.split(stacked, ends[:-1])]


def describe(covariances: Array, std: Array) -> tuple[Array, Array]:
    """Return the loadings, and the share of the view's variance that each explains.

    Parameters
    ----------
    covariances : ndarray of shape (n_features, k)
        Of the columns with sources of variance 1.
    std : ndarray of shape (n_features,)
        Of the columns. A constant one has loadings of 0.
    """
    loadings = covariances / np.where(std > 0, std, np.inf)[:, None]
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
