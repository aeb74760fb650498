"""Separation of one data set by its time structure."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from ._diagnose import glitches, standard_errors
from ._estimator.iterative import Iterative
from ._estimator.single_view import SingleView
from ._prepare import MAX_SEARCHED, prepare_search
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
    lags : "auto", int or list of int, default="auto"
        The delays, in rows. A count means all from 1 to that count. They should reach
        far enough for the sources' autocorrelations to differ. "auto" takes 1 to 12,
        and for slow data up to 36 more, which reach to where the lagged covariance has
        fallen to half of that at lag 1. With one lag, the method is AMUSE.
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
    lags: ArrayLike | str = "auto"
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
            lags = _choose_lags(self.lags, white)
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
            standard_errors.warn_open(errors[None, order], [view], by_lags=True)
        return self

    def _pilot(self, white: Array) -> Array:
        """Find rough sources to judge glitches by: among Gaussians, ICA follows one."""
        lagged = _lagged_products(white, _choose_lags(self.lags, white))
        return diagonalise(lagged, glitches.PILOT)[0]


def _lagged_products(white: Array, lags: Any) -> Array:
    """Sum the products of rows that are each lag apart; return the symmetric parts."""
    products = np.array(parallel_map(lambda lag: white[lag:].T @ white[:-lag], lags))
    return (products + products.mT) / 2


def _choose_lags(lags: Any, white: Array) -> Array:
    """Return the distinct lags in order. A count stops where the recording does."""
    if isinstance(lags, str) and lags == "auto":
        return _follow_memory(white)
    given, rows = np.asarray(lags), len(white)
    whole_numbers = given.dtype.kind in "iu" and given.ndim <= 1 and given.size
    if not whole_numbers or given.min() < 1 or (given.ndim and given.max() >= rows):
        raise ValueError(
            "lags must be 'auto', a count, or a list of delays as whole numbers from 1 "
            f"to {rows - 1}; got {lags!r}."
        )
    return np.unique(given).astype(int) if given.ndim else np.arange(1, rows)[:given]


def _follow_memory(white: Array) -> Array:
    """Return the lags 1 to 12, and more of them if the data remembers for longer."""
    (rows, width), reach = white.shape, min(12, len(white) - 1)
    # Half of the lagged covariance at lag 1, plus about what noise would give
    least = (norm(_lagged_products(white, [1])) + width * rows**0.5) / 2
    while 40 * reach < rows and norm(_lagged_products(white, [reach])) > least:
        reach *= 2
    # Even steps could make two rhythms look alike, so these grow a little.
    longer = np.ceil(reach * np.linspace(0, 1, 37)[1:] ** 1.25).astype(int)
    return np.union1d(longer, range(1, min(12, reach) + 1))
