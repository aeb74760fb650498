"""Relate components to the views' columns, and take some of them out."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._whiten import project
from .containers import like
from .views import Array, check_view


def with_sources(
    arrays: list[Array],
    means: list[Array],
    filters: list[Array],
    mixing: list[Array],
    for_each: Callable[..., Any],
) -> list[list[Array]]:
    """Return as entry [i][j] the covariances of view i's columns with j's sources."""
    n_views, n_samples = len(arrays), len(arrays[0])
    sources = np.empty((n_views * len(filters[0]), n_samples))
    parts = [part.T for part in np.split(sources, n_views)]
    list(for_each(project, arrays, means, filters, parts))
    if all(map(_inverse, mixing, filters)):
        # The columns are then mixtures of the sources, whose own products are symmetric
        # and so half the work. Two threads can share them.
        squares = sum(for_each(lambda S: S @ S.T, np.array_split(sources, 2, axis=1)))
        sums = list(map(np.matmul, mixing, np.split(squares, n_views)))
    else:
        sums = for_each(
            lambda X, mean: (sources @ np.subtract(X, mean, order="F")).T, arrays, means
        )
    return [np.hsplit(part / n_samples, n_views) for part in sums]


def _inverse(A: Array, W: Array) -> bool:
    """Tell whether one matrix is the other's inverse."""
    return len(A) == len(W) and abs(W @ A - np.eye(len(W))).max() < 1e-10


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
