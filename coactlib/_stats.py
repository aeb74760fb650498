"""Arithmetic on rows that every layer needs: moments, projection and correlation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._threads import parallel_map, parallel_mean, threads_for

Array = np.ndarray[Any, np.dtype[Any]]

BLOCK_SIZE = 160_000  # numbers that are handled at once, so that they stay in the cache
MIN_BLOCK_ROWS = 384  # with fewer, a matrix product is slow
ROUNDING = 1e-12  # a spread this small, beside the values themselves, is rounding error
CONSTANT = 1e-5  # the variance up to which a standardised source's energy is constant


def row_blocks(n_samples: int, width: int, least: int = MIN_BLOCK_ROWS) -> list[slice]:
    """Cut the rows of a table into blocks that fit the cache, but have `least` rows."""
    length = max(BLOCK_SIZE // width // 32 * 32, least)  # 32 go in one step
    return [slice(start, start + length) for start in range(0, n_samples, length)]


@np.errstate(all="ignore")  # the caller reports an overflow
def moments(X: Array) -> tuple[Array, Array]:
    """Return the columns' means and covariance, from one pass and with no copy of `X`.

    Unless `X` is tall, its covariance would be about as large as itself, or larger. We
    then return only the diagonal.
    """
    n_samples, n_features = X.shape
    tall = n_samples > 2 * n_features
    # Sum about a rough mean, or a large offset would swamp the products.
    origin = X[:: int(n_samples**0.5)].mean(axis=0, dtype=float)

    @np.errstate(all="ignore")  # each thread has its own setting
    def sums(rows: slice) -> tuple[Array, Array]:
        D = X[rows] - origin
        products = np.dot(D.T, D) if tall else np.einsum("tj,tj->j", D, D)
        return np.dot(np.ones(len(D)), D), products

    # Reducing a block to a square matrix pays only if the block is taller than that.
    blocks = row_blocks(n_samples, n_features, least=2 * n_features if tall else 16)
    shift, products = parallel_mean(sums, blocks, n_samples)
    products -= np.outer(shift, shift) if tall else shift**2
    return origin + shift, products


def project(X: Array, mean: Array, filters: Array, order: Any = "F") -> Array:
    """Return ``(X - mean) @ filters.T``, with no copy of `X`.

    By default the result is stored by columns, which NumPy sums faster.
    """
    result = np.empty((len(X), len(filters)), order=order)
    blocks = row_blocks(len(X), len(mean), least=4 * len(filters))
    with threads_for(X):
        parallel_map(lambda b: np.matmul(X[b] - mean, filters.T, out=result[b]), blocks)
    return result


def standardise(values: Array, axis: int = 0, unit: float = 0) -> Array:
    """Give the values mean 0 and variance 1 along an axis; a constant becomes 0.

    If the values were computed from larger numbers, `unit` is the size of those. What
    rounding left of them then counts as constant too.
    """
    mean = values.mean(axis, keepdims=True)
    centred = values - mean
    spread = np.sqrt(np.mean(centred**2, axis, keepdims=True))
    return centred / np.where(spread > ROUNDING * (abs(mean) + unit), spread, np.inf)


def divisors(std: Array) -> Array:
    """Return standard deviations to divide by: infinite for a constant, to give 0."""
    return np.where(std > 0, std, np.inf)


def inverse_root(covariance: Array) -> Array:
    """Return the symmetric matrix that whitens data with this covariance, (..., d, d).

    The data must be nearly white already: a variance below 1e-6 counts as 1e-6.
    """
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(variances.clip(1e-6))[..., None, :] @ axes.mT


def whiten_by(sample: Array, rows: Array) -> Array:
    """Map `rows` as whitening maps the `sample`, which must be nearly white already.

    The map is symmetric, so it turns the rows as little as it can.
    """
    mean = sample.mean(axis=0)
    covariance = sample.T @ sample / len(sample) - np.outer(mean, mean)
    del sample  # to save memory
    return project(rows, mean, inverse_root(covariance))


def squared_lengths(rows: Array) -> Array:
    """Return the sum of each row's squares."""
    return np.einsum("tk,tk->t", rows, rows)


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
