"""Small statistics that every layer needs: scaling, energy and correlation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._threads import parallel_mean

Array = NDArray[Any]

BLOCK_SIZE = 160_000  # numbers that are handled at once, so that they stay in the cache
MIN_BLOCK_ROWS = 384  # with fewer, a matrix product is slow
ROUNDING = 1e-12  # a spread this small, beside the values themselves, is rounding error
CONSTANT = 1e-5  # the variance up to which a standardised source's energy is constant


def row_blocks(n_samples: int, width: int) -> list[slice]:
    """Cut the rows of a table into blocks that fit the processor's cache."""
    length = max(BLOCK_SIZE // width // 32 * 32, MIN_BLOCK_ROWS)  # 32 go in one step
    return [slice(start, start + length) for start in range(0, n_samples, length)]


def standardise(values: Array, axis: int = 0, unit: float = 0) -> Array:
    """Give the values mean 0 and variance 1 along an axis; a constant becomes 0.

    If the values were computed from larger numbers, `unit` is the size of those. What
    rounding left of them then counts as constant too.
    """
    mean = values.mean(axis, keepdims=True)
    centred = values - mean
    spread = np.sqrt(np.mean(centred**2, axis, keepdims=True))
    return centred / np.where(spread > ROUNDING * (abs(mean) + unit), spread, np.inf)


def inverse_root(covariance: Array) -> Array:
    """Return the symmetric matrix that whitens data with this covariance, (..., d, d).

    The data must be nearly white already: a variance below 1e-6 counts as 1e-6.
    """
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(variances.clip(1e-6))[..., None, :] @ axes.mT


def energy(sources: Array) -> Array:
    """Return log(1 + s^2): like s^2 near 0, but no single outlier can dominate it."""
    return np.log(1 + sources**2)


def deviations(variances: Array) -> Array:
    """Return standard deviations to divide by: infinite for a constant, to give 0."""
    return np.sqrt(np.where(variances > CONSTANT, variances, np.inf))


def group_correlations(sources: Sequence[Array], feature: Any = np.asarray) -> Array:
    """Correlate source k across the views, for every k.

    Parameters
    ----------
    sources : list of ndarray of shape (n_samples, k)
        One for each view.
    feature : callable
        What to correlate, such as `energy`. By default, the values themselves.

    Returns
    -------
    ndarray of shape (k, n_views, n_views)
    """

    def sums(rows: slice) -> tuple[Array, Array]:
        groups = np.stack([feature(S[rows].T) for S in sources], axis=1)
        return groups @ groups.mT, groups.sum(axis=2)

    n_samples, count = sources[0].shape
    blocks = row_blocks(n_samples, count * len(sources))
    products, means = parallel_mean(sums, blocks, n_samples)
    covariances = products - means[:, :, None] * means[:, None]
    scales = deviations(np.einsum("kii->ki", covariances))
    correlations = covariances / scales[:, :, None] / scales[:, None]
    return np.where(np.eye(len(sources)), 1, correlations.clip(-1, 1))


def coupling(linear: Array, energies: Array) -> Array:
    """Sum the squares of two (k, n_views, n_views) correlations over pairs of views."""
    return np.triu(linear**2 + energies**2, 1).sum(axis=(1, 2))
