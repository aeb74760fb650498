"""Separation of one data set by its time structure."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._diagnose import glitches, standard_errors
from ._estimator.iterative import Iterative
from ._estimator.single_view import SingleView
from ._limits import MAX_SEARCHED
from ._prepare import prepare_search
from ._solve.jacobi import diagonalise
from ._stats import Array
from ._threads import parallel_map, use_threads


@dataclass(eq=False, repr=False)
class SOBI(Iterative, SingleView):
    """Second-order blind identification, for sources whose spectra differ.

    It whitens the data and finds the rotation that leaves the sources least correlated
    with each other's past (Belouchrani et al., 1997). They may be Gaussian. The rows
    must be in order of time, and evenly spaced.

    Parameters
    ----------
    n_components : int, float or None, default=None
        First reduce the data by PCA to this count, or to this fraction of the
        variance. None finds as many sources as the data's rank.
    lags : int or list of int, default=12
        The delays, in rows. A count means all from 1 to that count. They should reach
        far enough for the sources' autocorrelations to differ, such as one period of a
        rhythm. With one lag, the method is AMUSE.
    outliers : {"auto", "keep"}, default="auto"
        Set aside glitches, with a warning, as `ICA` does. They leave gaps, so the other
        rows keep their times. "keep" fits every row.
    max_iter : int, default=2000
        The most sweeps over all pairs of sources.
    tol : float, default=1e-6
        Stop when a sweep turns no pair of sources by more radians.
    verbose : bool or None, default=None
        Whether to show progress. None does for long fits that someone is watching.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
    components_ : ndarray of shape (n_components, n_features)
        ``sources = (X - mean_) @ components_.T``, with variance 1. The largest sum of
        squared autocorrelations comes first, and any that only read rounding noise
        come last.
    mixing_ : ndarray of shape (n_features, n_components)
        Column k is the pattern with which source k appears in the data.
    loadings_ : ndarray of shape (n_features, n_components)
        The correlations of the columns with the sources.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The share of the total variance that each source explains.
    lags_ : ndarray of shape (n_lags,)
    autocorrelations_ : ndarray of shape (n_components, n_lags)
        Each source's sum of lagged products, over its sum of squares.
    outliers_ : ndarray of shape (n_outliers,)
        The rows that were set aside, counting from 0. The sources are white over the
        others, and `transform` maps every row.
    n_components_, n_iter_ : int
    converged_ : bool

    Examples
    --------
    Two Gaussian sources, one slow and one fast:

    >>> import numpy as np
    >>> from coactlib import SOBI, metrics
    >>> noise = np.random.default_rng(0).normal(size=(5000, 2))
    >>> sources = noise[1:] + [1, -1] * noise[:-1]
    >>> mixing = np.array([[1.0, 0.5], [0.7, 1.0]])
    >>> sobi = SOBI().fit(sources @ mixing.T)
    >>> metrics.amari_index(sobi.components_, mixing) < 0.03
    True
    """

    n_components: float | None = None
    _: KW_ONLY
    lags: ArrayLike = 12
    outliers: str = "auto"
    max_iter: int = 2000
    tol: float = 1e-6
    verbose: bool | None = None

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the sources that are uncorrelated at every lag.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        with use_threads(), self._settings() as settings:
            views = self._whiten(X, self.n_components, MAX_SEARCHED)
            [view], sample, outliers = prepare_search(views, self, self._pilot)
            # A row of zeros holds a glitch's place in time, and adds to no product.
            places = outliers - np.arange(len(outliers))
            white = np.insert(sample.white[0], places, 0, axis=0)
            del sample  # to save memory
            lags = _check_lags(self.lags, len(white))
            lagged = _lagged_products(white, lags) / len(view.X)

            rotation, used = np.eye(view.rank), slice(view.n_searched)
            found, n_iter, converged = diagonalise(lagged[:, used, used], settings)
            rotation[used, used] = found
            lagged = rotation @ lagged @ rotation.T  # now those of the sources
            white = white @ rotation[used].T
            errors = np.zeros(len(rotation))
            errors[used] = standard_errors.of_lags(white, lags, lagged[:, used, used])

            own = np.einsum("jkk->kj", lagged)
            order = self._store_sorted(X, view, rotation, (own**2).sum(axis=1))
        self.lags_, self.autocorrelations_, self.outliers_ = lags, own[order], outliers
        self._store_convergence(n_iter, converged)
        if converged:
            standard_errors.warn_alike(errors[order])
        return self

    def _pilot(self, white: Array) -> Array:
        """Find rough sources to judge glitches by: among Gaussians, ICA follows one."""
        lagged = _lagged_products(white, _check_lags(self.lags, len(white)))
        return diagonalise(lagged, glitches.PILOT)[0]


def _lagged_products(white: Array, lags: Array) -> Array:
    """Sum the products of rows that are each lag apart; return the symmetric parts."""
    products = np.array(parallel_map(lambda lag: white[lag:].T @ white[:-lag], lags))
    return (products + products.mT) / 2


def _check_lags(lags: Any, n_samples: int) -> Array:
    """Return the distinct lags in order. A count stops where the recording does."""
    given = np.asarray(lags)
    whole_numbers = given.dtype.kind in "iu" and given.ndim <= 1 and given.size
    if not whole_numbers or given.min() < 1:
        raise ValueError(
            "lags must be a count or a list of delays in rows, as whole numbers of at "
            f"least 1; got {lags!r}."
        )
    if given.ndim == 0:
        return np.arange(1, min(int(given) + 1, n_samples))
    if given.max() >= n_samples:
        raise ValueError(
            f"lags must be less than the {n_samples} rows of X; got {given.max()}."
        )
    return np.unique(given).astype(np.intp)
