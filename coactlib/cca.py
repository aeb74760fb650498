"""Canonical correlation analysis of two or more views."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import NamedTuple, Self

import numpy as np
from scipy.special import fdtrc
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from ._diagnose import clocks, correlations, rank
from ._estimator.multi_view import MultiView, Reduction, per_view
from ._prepare import MAX_STACKED, check_rows
from ._solve import canonical
from ._stats import Array
from ._threads import threads_for
from ._validation import Views, check_list, warn
from ._whiten import View


class WilksTest(NamedTuple):
    """Wilks' test; entry k asks whether pair k and all later ones are uncorrelated.

    Attributes
    ----------
    statistic : ndarray of shape (n_components,)
        Wilks' lambda.
    pvalue : ndarray of shape (n_components,)
        From Rao's F approximation.
    """

    statistic: Array
    pvalue: Array


@dataclass(eq=False, repr=False)
class CCA(MultiView):
    """Canonical correlation analysis: the most correlated directions of the views.

    Each view is whitened. For two views, one SVD of their cross-covariance gives the
    pairs. For more, the components are the leading eigenvectors of the covariance of
    the stacked white views, and the sources within a view may be correlated.

    Parameters
    ----------
    n_components : int or None, default=None
        How many components to keep. None keeps the narrowest view's rank.
    n_pca : int, float, list or None, default=None
        First reduce each view by PCA: to at most a count, to a fraction of its
        variance, or by one such value (or None) for each view.
    shrinkage : float in [0, 1] or list, default=0.0
        Replace each view's covariance C by ``(1 - shrinkage) C + shrinkage diag(C)``,
        against overfitting; a list has one value for each view. Components then come
        in order of that regularised criterion, which their sample correlations need
        not follow.

    Attributes
    ----------
    mean_ : list of ndarray of shape (n_features_i,)
    components_ : list of ndarray of shape (n_components, n_features_i)
        ``sources[i] = (views[i] - mean_[i]) @ components_[i].T``, with variance 1.
    mixing_ : list of ndarray of shape (n_features_i, n_components)
        The least-squares map from each view's sources back to its columns.
    loadings_ : list of ndarray of shape (n_features_i, n_components)
        The correlations of each view's columns with its sources.
    explained_variance_ratio_ : list of ndarray of shape (n_components,)
        The share of each view's total variance that each of its sources explains
        alone. The shares overlap where a view's sources are correlated, as they are
        under shrinkage or with more than two views.
    correlations_ : ndarray of shape (n_components, n_views, n_views)
        For two views, ``correlations_[:, 0, 1]`` are the canonical correlations.
    n_components_ : int
    feature_names_in_ : list
        Each view's column names, or None where it was an array.

    Examples
    --------
    Four facts about each of 442 patients, against six measurements of their blood:

    >>> from sklearn.datasets import load_diabetes
    >>> from coactlib import CCA
    >>> table = load_diabetes().data
    >>> CCA().fit([table[:, :4], table[:, 4:]]).correlations_[:, 0, 1].round(2)
    array([0.64, 0.39, 0.12, 0.08])
    """

    n_components: int | None = None
    _: KW_ONLY
    n_pca: Reduction = None
    shrinkage: float | Sequence[float] = 0.0

    _serial = False  # whether neighbouring rows are too alike for Wilks' test

    def fit(self, views: Views, y: None = None) -> Self:
        """Find the canonical directions.

        Parameters
        ----------
        views : list of array-like of shape (n_samples, n_features_i)
        y : ignored

        Returns
        -------
        self
        """
        check_list(views)
        shrinkage = per_view(self.shrinkage, len(views), "shrinkage")
        if not all(0 <= check_scalar(s, "shrinkage", Real) <= 1 for s in shrinkage):
            raise ValueError(f"shrinkage must lie in [0, 1]; got {self.shrinkage}.")
        # Shrinkage makes wide views usable, so then only their rank is limited.
        limit = np.iinfo(int).max if any(shrinkage) else MAX_STACKED
        with threads_for(*views):
            self._fit_views(self._whiten(views, limit, shrinkage))
        return self

    def _fit_views(self, data: list[View]) -> None:
        """Find and store the components of the whitened views, and diagnose them."""
        rows, ranks = len(data[0].X), [view.rank for view in data]
        plain = [view for view in data if not view.ridge]
        needed = 3 * sum(view.rank for view in plain)
        if plain:
            check_rows(plain, needed, "n_pca or shrinkage")
        for view in data:  # shrinkage covers any empty direction
            rank.warn_rank(view if view.ridge else rank.find_empty(view))
            clocks.warn_steps(view)

        # Solve in coordinates that are white under the shrunk covariance.
        shrink = list(map(canonical.shrinker, data))
        white = [view.rotated(S).white() for view, S in zip(data, shrink, strict=True)]
        directions, rho = canonical.directions(white, self.n_components or min(ranks))
        unmixing = list(map(np.matmul, directions, shrink))
        unmixing = [W / np.linalg.norm(W, axis=1, keepdims=True) for W in unmixing]
        self._wilks, self._sizes = None, (rows, *ranks)
        if len(plain) == len(data) == 2:
            lambdas = np.cumprod((1 - rho[::-1] ** 2).clip(1e-16))[::-1].clip(1e-300)
            self._wilks = np.array([lambdas, _rao(lambdas, rows, *ranks)])
            self._serial = correlations.rows_are_serial(*white)
        found = canonical.correlation(white, [W[0] for W in directions])
        correlations.warn_few_rows(data, white, found)
        if rows >= needed:  # else check_rows has spoken
            correlations.warn_chance(white, found)
        del white  # to save memory

        self._store(data, unmixing)
        self._rearrange(np.arange(len(unmixing[0])), self._signs(data[0], unmixing[0]))

    def wilks_test(self, n_covariates: int = 0) -> WilksTest:
        """Test which canonical correlations of two views differ from zero.

        The test assumes independent, Gaussian rows, and warns if neighbouring rows
        are alike. For heavy tails, time series, shrinkage or more views, use
        `coupling_test`.

        Parameters
        ----------
        n_covariates : int, default=0
            How many covariates were regressed out of both views before the fit, not
            counting the mean. Each costs a row's worth of freedom.

        Returns
        -------
        WilksTest
            With one ``statistic`` and one ``pvalue`` for each component.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from coactlib import CCA
        >>> table = load_diabetes().data
        >>> CCA().fit([table[:, :4], table[:, 4:]]).wilks_test().pvalue.round(3)
        array([0.   , 0.   , 0.358, 0.398])
        """
        check_is_fitted(self, "components_")
        if self._wilks is None:
            raise ValueError(
                "Wilks' test needs two views and shrinkage=0. Use coupling_test."
            )
        statistic, pvalue = self._wilks[:, : self.n_components_].copy()
        if check_scalar(n_covariates, "n_covariates", Integral, min_val=0):
            rows, *ranks = self._sizes
            spare = rows - 1 - sum(ranks)
            check_scalar(n_covariates, "n_covariates", Integral, max_val=spare)
            pvalue = _rao(statistic, rows - n_covariates, *ranks)
        if self._serial:
            warn(
                "The rows are not independent: in both views each resembles the one "
                "before, so Wilks' p-values may be far too small. For a time series "
                "use coupling_test. If they are independent samples that were sorted, "
                "shuffle the rows of both views together."
            )
        return WilksTest(statistic, pvalue)


def _rao(lambdas: Array, rows: int, rank_x: int, rank_y: int) -> Array:
    """Return the p-values of Wilks' lambdas, by Rao's F approximation."""
    p, q = rank_x - np.arange(len(lambdas)), rank_y - np.arange(len(lambdas))
    ratio = (p**2 * q**2 - 4) / (p**2 + q**2 - 5).clip(1)
    power = np.sqrt(np.where(p * q > 2, ratio, 1))
    freedom = (rows - 1 - (rank_x + rank_y + 1) / 2) * power - p * q / 2 + 1
    f_value = (lambdas ** (-1 / power) - 1) * freedom / (p * q)
    return fdtrc(p * q, freedom, f_value)
