"""The statistic that says how strongly sources are coupled across views."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .views import Array, row_blocks

CONSTANT = 1e-5  # the variance up to which a standardised source's energy is constant


def energy(sources: Array) -> Array:
    """Return log(1 + s^2): like s^2 near 0, but no single outlier can dominate it."""
    result = np.square(sources)
    result += 1
    return np.log(result, out=result)


def varying(variances: Array) -> Array:
    """Make the variances of constants infinite, so that they correlate with nothing."""
    return np.where(variances > CONSTANT, variances, np.inf)


def to_correlations(products: Array, means: Array) -> Array:
    """Turn E[a b], shape (..., m, m), and E[a] into correlations; 0 for a constant."""
    covariances = products - means[..., None] * means[..., None, :]
    scales = np.sqrt(varying(np.einsum("...ii->...i", covariances)))
    result = covariances / scales[..., None] / scales[..., None, :]
    np.einsum("...ii->...i", result)[:] = 1
    return result.clip(-1, 1)


def correlations(sources: Sequence[Array], for_each: Callable[..., Any] = map) -> Array:
    """Correlate source k, and its energy, across views of shape (n_samples, k).

    Returns
    -------
    ndarray of shape (2, k, n_views, n_views)
    """
    rows, count = sources[0].shape

    def sums(block: slice) -> tuple[Array, Array]:
        y = np.stack([S[block].T for S in sources], axis=1)
        y = np.ascontiguousarray(y)
        both = y, energy(y)
        return np.array([a @ a.mT for a in both]), np.array([a.sum(2) for a in both])

    parts = zip(*for_each(sums, row_blocks(rows, count * len(sources))), strict=True)
    return to_correlations(*(sum(part) / rows for part in parts))


def dependence(linear: Array, energies: Array) -> Array:
    """Sum the squares of two (k, n, n) correlation arrays over pairs of views."""
    return np.triu(linear**2 + energies**2, 1).sum(axis=(1, 2))
