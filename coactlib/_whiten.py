"""The one whitener behind every estimator, and the `View` that carries it."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dgejsv

from ._stats import Array, row_blocks

# A covariance matrix squares the condition number. Down to this ratio of eigenvalues
# it still gives data that is white to 1e-10; below it we factorise the data itself.
WELL_CONDITIONED = 1e-5


class Whitener(NamedTuple):
    """A map from a view to white coordinates and back.

    Attributes
    ----------
    mean, std : ndarray of shape (n_features,)
        Of the columns, dividing by n_samples.
    filters : ndarray of shape (rank, n_features)
        ``white = (X - mean) @ filters.T``.
    mixing : ndarray of shape (n_features, rank)
        The covariance of the columns with the white coordinates.
    """

    mean: Array
    std: Array
    filters: Array
    mixing: Array

    @property
    def rank(self) -> int:
        """The number of white coordinates."""
        return len(self.filters)

    def __call__(self, X: Array) -> Array:
        """Return the white coordinates of `X`, of shape (n_samples, rank)."""
        return project(X, self.mean, self.filters)

    def rotated(self, rotation: Array) -> "Whitener":
        """Return the whitener whose coordinates are ``self(X) @ rotation.T``."""
        filters, mixing = rotation @ self.filters, self.mixing @ rotation.T
        return Whitener(self.mean, self.std, filters, mixing)


class View(NamedTuple):
    """One data set of a fit, checked and with its whitener.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_features)
        The rows that are fitted.
    whitener : Whitener
    precision, keep, name
        As `whiten` was given them.
    option : str
        The estimator's name for `keep`, for messages.
    columns : ndarray of shape (n_features,), or None
        The labels of the columns.
    empty : ndarray of shape (rank, n_empty)
        Unset until `find_empty`: the white directions that hardly vary, if any.
    n_searched : int
        Unset until `rounding_last`: how many white coordinates a search may turn. That
        is all of them, unless the last few hold nothing but rounding noise.
    """

    X: Array
    whitener: Whitener
    precision: Array
    keep: float | None
    name: str
    option: str
    columns: Any
    empty: Array = np.empty((0, 0))
    n_searched: int = 0

    def white(self) -> Array:
        """Return the rows in white coordinates, of shape (n_samples, rank)."""
        return self.whitener(self.X)

    def without(self, rows: Any) -> "View":
        """Drop the flagged `rows`, and whiten the others afresh."""
        X = self.X[~rows]
        whitener = whiten(X, self.precision, self.keep, self.name)
        return self._replace(X=X, whitener=whitener)


def project(X: Array, mean: Array, filters: Array) -> Array:
    """Return ``(X - mean) @ filters.T``, stored by columns, which NumPy sums faster."""
    result = np.empty((len(filters), len(X)))
    for rows in row_blocks(*X.shape):
        np.matmul(filters, (X[rows] - mean).T, out=result[:, rows])
    return result.T


def whiten(X: Array, precision: Array, keep: float | None, name: str) -> Whitener:
    """Find white coordinates for a view.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
    precision : ndarray, broadcast to (n_features,)
        The relative rounding error of the columns, which decides the rank.
    keep : int, float or None
        Keep the leading principal axes: at most a count, or a fraction of the
        variance. None keeps everything, in a basis that ignores the columns' units.
    name : str
        What errors call the view.
    """
    n_samples, n_features = X.shape
    if n_samples < 2:
        raise ValueError(f"{name} has 1 sample; at least 2 rows are needed.")
    centred = np.array(X, order="F")
    mean = centred.mean(axis=0)
    centred -= mean
    drift = centred.mean(axis=0)  # what rounding left of a large offset
    centred -= drift
    mean += drift
    std = np.sqrt(np.einsum("tj,tj->j", centred, centred) / n_samples)
    noise = 2 * precision * np.hypot(mean, std)
    if not np.isfinite(std).all():
        raise ValueError(f"The squares of {name} overflow. Rescale it.")
    if not (std > noise).any():
        raise ValueError(f"Every column of {name} is constant, so its rank is 0.")
    std[std <= noise] = 0
    covariance = centred.T @ centred / n_samples if n_samples > n_features else None

    # The quick route, for principal axes that are all well above the noise.
    if keep is not None and covariance is not None:
        variances, axes = np.linalg.eigh(covariance)
        count = _count(variances[::-1], keep)
        variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
        lowest = max(WELL_CONDITIONED * variances[0], n_features * noise.max() ** 2)
        if variances[-1] > lowest:
            scales = np.sqrt(variances)
            return Whitener(mean, std, (axes / scales).T, axes * scales)

    # The careful route: whiten the standardised columns, whose units cannot matter.
    live = std > 0
    scales, axes = _standardised_axes(centred, covariance, std, noise)
    filters, mixing = np.zeros((2, n_features, len(scales)))
    filters[live] = axes / scales / std[live, None]
    mixing[live] = axes * scales * std[live, None]
    whitener = Whitener(mean, std, filters.T, mixing)
    return whitener if keep is None else _principal(whitener, centred, keep)


def _standardised_axes(
    centred: Array, covariance: Array | None, std: Array, noise: Array
) -> tuple[Array, Array]:
    """Return the scales and principal axes of the standardised, varying columns."""
    live = std > 0
    std, noise = std[live], noise[live] * np.sqrt(live.sum())
    if covariance is not None:
        correlation = covariance[np.ix_(live, live)] / np.outer(std, std)
        variances, axes = np.linalg.eigh(correlation)
        lowest = max(WELL_CONDITIONED * variances[-1], (noise / std).max() ** 2)
        if variances[0] > lowest:
            return np.sqrt(variances[::-1]), axes[:, ::-1]
    root = np.linalg.qr(centred[:, live], mode="r") / np.sqrt(len(centred))
    above_noise = np.linalg.svd(root / noise, compute_uv=False) > 1
    rank = np.clip(above_noise.sum(), 1, len(centred) - 1)
    _, scales, axes = np.linalg.svd(root / std, full_matrices=False)
    return scales[:rank], axes[:rank].T


def _principal(whitener: Whitener, centred: Array, keep: float) -> Whitener:
    """Turn white coordinates onto the principal axes and keep the leading ones."""
    # Jacobi's SVD stays accurate when the columns' units differ by many powers of ten.
    scales, axes, turn, *_, info = dgejsv(whitener.mixing, joba=2, jobr=0, jobp=0)
    if info:
        raise np.linalg.LinAlgError(
            f"The SVD for the principal axes failed (LAPACK's dgejsv gave {info}). "
            "Standardise the columns and try again."
        )
    # This is axes.T but for rounding, which tiny columns would otherwise inherit.
    inverse = np.linalg.solve(axes.T @ axes, axes.T)
    count = _count(scales**2, keep)
    filters, mixing = (inverse / scales[:, None])[:count], (axes * scales)[:, :count]
    if whitener.rank < len(axes):
        # The rounding noise of large, redundant columns can exceed a tiny column, and
        # leak into its axis. The filter found from standardised columns is immune.
        immune = turn.T[:count] @ whitener.filters
        leaks = (centred @ (filters - immune).T).std(axis=0) > 3e-3
        filters[leaks] = immune[leaks]
    return Whitener(whitener.mean, whitener.std, filters, mixing)


def _count(variances: Array, keep: float) -> int:
    """Return how many of the descending `variances` a count or a fraction keeps."""
    if isinstance(keep, Integral):
        return min(int(keep), len(variances))
    if keep == 1:
        return len(variances)
    return int(np.searchsorted(np.cumsum(variances), keep * variances.sum())) + 1
