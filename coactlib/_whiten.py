"""The one whitener, behind every estimator."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.linalg.lapack import dgejsv

from ._base.views import Array, row_blocks

# A covariance matrix squares the condition number. Down to this ratio of eigenvalues
# it still gives data that is white to 1e-10; below it we factorise the data itself.
WELL_CONDITIONED = 1e-5


@dataclass(frozen=True)
class Whitener:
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

    def turned(self, X: Array, rotation: Array) -> Array:
        """Return ``self(X) @ rotation.T``, with one large product."""
        return project(X, self.mean, rotation @ self.filters)


def project(X: Array, mean: Array, filters: Array, out: Array | None = None) -> Array:
    """Return ``(X - mean) @ filters.T``, stored by columns, which NumPy sums faster.

    If `out` is given, which must be stored so too, the result is written there.
    """
    result = np.empty((len(filters), len(X))) if out is None else out.T
    for rows in row_blocks(*X.shape):
        np.matmul(filters, np.subtract(X[rows], mean, order="F").T, out=result[:, rows])
    return result.T


def whiten(
    X: Array, precision: Array, keep: float | None = None, name: str = "X"
) -> Whitener:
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

    if keep is not None and covariance is not None:
        variances, axes = np.linalg.eigh(covariance)
        count = _count(variances[::-1], keep)
        variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
        lowest = max(WELL_CONDITIONED * variances[0], n_features * noise.max() ** 2)
        if variances[-1] > lowest:
            scales = np.sqrt(variances)
            return Whitener(mean, std, (axes / scales).T, axes * scales)

    live = std > 0
    scales, axes = _standardised_axes(centred, covariance, std, noise)
    filters, mixing = np.zeros((2, n_features, len(scales)))
    filters[live] = axes / scales / std[live, None]
    mixing[live] = axes * scales * std[live, None]
    whitener = Whitener(mean, std, filters.T, mixing)
    return whitener if keep is None else _principal(whitener, centred, keep)


def check_keep(value: Any, option: str) -> None:
    """Raise unless `value` is None, a count or a fraction."""
    count = isinstance(value, Integral) and int(value) >= 1
    fraction = isinstance(value, Real) and 0 < float(value) <= 1
    if value is not None and (isinstance(value, bool) or not (count or fraction)):
        raise ValueError(
            f"{option} must be None, a whole number of at least 1, or a fraction of "
            f"the variance in (0, 1]; got {value!r}."
        )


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
