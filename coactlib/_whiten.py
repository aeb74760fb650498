"""The one whitener behind every estimator, and the `View` that carries its result.

Whitening needs the principal axes, and `whiten` picks the way to them. The quick route
takes the eigenvectors of a matrix of products, which it chooses by the table's shape:

    tall                the covariance, summed over blocks of rows with no copy
    wide                the Gram matrix of the rows, which is the smaller
    large, few axes     either matrix, but by Lanczos iteration for those axes alone

Products square the ratio of the largest scale to the smallest. If that leaves too few
digits, the careful route factorises the rows themselves, by QR and then an SVD.
"""

from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from ._stats import Array, moments, project, row_blocks
from ._threads import use_threads

# A covariance matrix squares the condition number. Down to this ratio of eigenvalues
# it still gives data that is white to 1e-10; below it we factorise the data itself.
WELL_CONDITIONED = 1e-5
UNSET = np.empty((0, 0))


class View(NamedTuple):
    """One data set of a fit, with its map to white coordinates and back.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_features)
        The rows that are fitted, as `check_view` returns them.
    precision : ndarray, broadcast to (n_features,)
        The relative rounding error of the columns, which decides the rank.
    keep : int, float or None
        Keep the leading principal axes: at most a count, a fraction of the variance,
        or for infinity all. None keeps everything too, but in a basis that ignores the
        columns' units.
    name, option : str
        What messages call the view, and the estimator's option that sets `keep`.
    columns : ndarray of shape (n_features,), or None
        The labels of the columns.
    ridge : float
        What the estimator will add to each standardised variance, as CCA's shrinkage
        does. Directions far below that hardly count, so they need fewer digits.
    mean, std : ndarray of shape (n_features,)
        Of the columns, dividing by n_samples. `whiten` sets these and the next two.
    filters : ndarray of shape (rank, n_features)
        ``white = (X - mean) @ filters.T``.
    mixing : ndarray of shape (n_features, rank)
        The covariance of the columns with the white coordinates.
    empty : ndarray of shape (rank, n_empty)
        Unset until `find_empty`: the white directions that hardly vary, if any.
    n_searched : int
        Unset until `rounding_last`: how many white coordinates a search may turn. That
        is all of them, unless the last few hold nothing but rounding noise.
    """

    X: Array
    precision: Array
    keep: float | None
    name: str
    option: str
    columns: Any
    ridge: float
    mean: Array = UNSET
    std: Array = UNSET
    filters: Array = UNSET
    mixing: Array = UNSET
    empty: Array = UNSET
    n_searched: int = 0

    @property
    def rank(self) -> int:
        """The number of white coordinates."""
        return len(self.filters)

    def white(self) -> Array:
        """Return the rows in white coordinates, of shape (n_samples, rank)."""
        return project(self.X, self.mean, self.filters)

    def rotated(self, W: Array) -> "View":
        """Return the view whose white coordinates are ``self.white() @ W.T``."""
        return self._replace(filters=W @ self.filters, mixing=self.mixing @ W.T)

    def without(self, rows: Any) -> "View":
        """Drop the flagged `rows`, and whiten the others afresh."""
        return whiten(self._replace(X=self.X[~rows]))


def whiten(view: View) -> View:
    """Find white coordinates for a view, by the quickest route that is exact for it."""
    X, keep = view.X, view.keep
    if len(X) < 2:
        raise ValueError(f"{view.name} has 1 sample; at least 2 rows are needed.")
    mean, covariance = moments(X)
    std = np.sqrt(abs(covariance.diagonal() if covariance.ndim == 2 else covariance))
    noise = 2 * view.precision * np.hypot(mean, std)
    if not np.isfinite(std).all():
        raise ValueError(f"The squares of {view.name} overflow. Rescale it.")
    # A column is constant if rounding explains its spread, but in no type does that
    # exceed what it is in float32.
    if not (varies := std > np.minimum(noise, 2**-22 * abs(mean))).any():
        raise ValueError(f"Every column of {view.name} is constant, so its rank is 0.")
    view = view._replace(mean=mean, std=std * varies)

    # We find the axes of X / units. PCA gives all columns one unit; otherwise each has
    # its own, so that none can matter. An infinite unit takes a constant column out.
    own_units = np.where(varies, std, np.inf)
    units = own_units if keep is None else np.where(varies, view.std.max(), np.inf)
    # Along an axis, the noise of all columns can add up. But beside a large offset that
    # bound would swallow real signal, so we trust three digits of any column's spread.
    noise = np.minimum(noise * np.sqrt(varies.sum()), 1e-3 * own_units) * varies
    rank = min(len(X) - 1, int(varies.sum()))  # unless some columns are redundant

    # The quick route. We do not try it for all the axes of a nearly square table, since
    # the last of those are tiny, unless a ridge will cover them.
    ridge = view.ridge if keep is None else 0
    if min(X.shape) < 0.9 * max(X.shape) or keep not in (None, np.inf) or ridge:
        if covariance.ndim == 2:  # a tall table, which need not be copied
            axes, scales = _leading(covariance / np.outer(units, units), keep, rank)
        else:
            D, wide = X - mean, len(X) <= X.shape[1]
            D *= len(X) ** -0.5 / units
            axes, scales = _leading(D @ D.T if wide else D.T @ D, keep, rank)
            axes = D.T @ (axes / scales) if wide else axes
        # Under a ridge, smaller variances will do, as long as some digits are right.
        lowest = max(WELL_CONDITIONED - ridge / scales[0] ** 2, WELL_CONDITIONED**2)
        if scales[-1] > max(lowest**0.5 * scales[0], (noise / units).max()):
            return _along(view, axes, scales, units)

    # The careful route. Even an SVD loses columns that are far smaller than the
    # rest, so then we standardise them, and turn to the principal axes afterwards.
    if own_units.min() < 0.01 * view.std.max():
        units, keep = own_units, None
    root = _covariance_root(X, mean)
    axes, scales, _ = np.linalg.svd((root / units).T, full_matrices=False)
    if scales[rank - 1] <= (noise / units).max():  # then some may be nothing but noise
        above_noise = np.linalg.svdvals(root / np.where(varies, noise, np.inf)) > 1
        rank = np.clip(above_noise.sum(), 1, rank)
    count = _count(scales[:rank] ** 2, keep)
    view = _along(view, axes[:, :count], scales[:count], units)
    # Redundant columns leave a direction empty, as an average reference does. Other
    # data may fill it, so we want filters that ignore it, as the principal axes do.
    if view.keep is None and rank < varies.sum() < len(X):
        principal = _principal(view, root)
        return principal.rotated(view.filters @ principal.mixing)
    return view if keep == view.keep else _principal(view, root)


def _leading(products: Array, keep: float | None, rank: int) -> tuple[Array, Array]:
    """Return the eigenvectors to keep, and the roots of their eigenvalues, descending.

    Lanczos iteration finds a few of many quickly, and to full precision. But from one
    start it can miss a copy of a repeated eigenvalue. So we search the rest of the
    matrix from a second start, and if that finds a larger one, we compute them all.
    """
    if isinstance(keep, Integral) and len(products) > 200 + 20 * int(keep):
        with suppress(ArpackError):
            values, vectors = lanczos(products, keep, np.empty((len(products), 0)))
            if lanczos(products, 1, vectors)[0] < values[0] * (1 + 1e-9):
                return vectors[:, ::-1], np.sqrt(values[::-1].clip(1e-100))
    values, vectors = np.linalg.eigh(products)
    count = _count(values[::-1][:rank], keep)
    return vectors[:, ::-1][:, :count], np.sqrt(values[::-1][:count].clip(1e-100))


@use_threads()
def lanczos(matrix: Array, count: Any, known: Array, tol: float = 1e-13) -> Any:
    """Return the largest eigenvalues and their vectors, apart from those `known`."""

    def times(v: Array) -> Array:  # dsymv reads only the lower triangle of the matrix
        return blas.dsymv(1, matrix.T, v - known @ (v @ known))

    start = np.random.default_rng(known.size).normal(size=len(matrix))
    return eigsh(LinearOperator(matrix.shape, times), count, v0=start, tol=tol)


@use_threads()
def _covariance_root(X: Array, mean: Array) -> Array:
    """Return a triangular R, such that ``R.T @ R`` is the covariance of `X`.

    It is the R of a QR decomposition, which takes in one block of rows at a time. That
    squares nothing, so it keeps the small directions that the covariance would lose.
    """
    root = np.empty((0, len(mean)))
    for rows in row_blocks(len(X), len(mean), least=4 * len(mean)):
        stacked = np.vstack([root, X[rows] - mean])
        packed, _, _ = lapack.dgeqrt(min(32, *stacked.shape), stacked)
        root = np.triu(packed[: len(mean)])
    return root / np.sqrt(len(X))


def _along(view: View, axes: Array, scales: Array, units: Array) -> View:
    """Whiten along the principal `axes` of ``X / units``, which has these `scales`."""
    mixing = axes * scales * np.where(view.std > 0, units, 0)[:, None]
    return view._replace(filters=(axes / scales).T / units, mixing=mixing)


def _principal(view: View, root: Array) -> View:
    """Turn white coordinates onto the principal axes and keep the leading ones."""
    # Jacobi's SVD stays accurate when the columns' units differ by many powers of ten.
    scales, axes, turn, *_, info = lapack.dgejsv(view.mixing, joba=2, jobr=0, jobp=0)
    if info:
        raise np.linalg.LinAlgError(
            f"The SVD failed (LAPACK's dgejsv gave {info}). Standardise the columns."
        )
    # This is axes.T but for rounding, which tiny columns would otherwise inherit.
    inverse = np.linalg.solve(axes.T @ axes, axes.T)
    count = _count(scales**2, view.keep)
    filters, mixing = (inverse / scales[:, None])[:count], (axes * scales)[:, :count]
    if view.rank < len(axes):
        # The rounding noise of large, redundant columns can exceed a tiny column, and
        # leak into its axis. The filter found from standardised columns is immune.
        immune = turn.T[:count] @ view.filters
        leaks = np.linalg.norm(root @ (filters - immune).T, axis=0) > 3e-3
        filters[leaks] = immune[leaks]
    return view._replace(filters=filters, mixing=mixing)


def _count(variances: Array, keep: float | None) -> int:
    """Return how many of the descending `variances` a count or a fraction keeps."""
    if isinstance(keep, Integral):
        return min(int(keep), len(variances))
    if keep is None or keep >= 1:
        return len(variances)
    return int(np.searchsorted(np.cumsum(variances), keep * variances.sum())) + 1
