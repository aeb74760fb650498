"""Principal component analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ._diagnose.rank import warn_dwarfed
from ._estimator.single_view import SingleView
from ._prepare import MAX_DECOMPOSED
from ._threads import threads_for


@dataclass(eq=False, repr=False)
class PCA(SingleView):
    """Principal component analysis: orthogonal axes of decreasing variance.

    The decomposition is exact, for tall data and for wide.

    Parameters
    ----------
    n_components : int, float or None, default=None
        How many components to keep, or the fraction of the variance that they must
        hold. None keeps as many as the data's rank.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
    components_ : ndarray of shape (n_components, n_features)
        The principal axes, as rows: ``scores = (X - mean_) @ components_.T``.
    mixing_ : ndarray of shape (n_features, n_components)
        Maps scores back to columns; the transpose of `components_`.
    loadings_ : ndarray of shape (n_features, n_components)
        The correlations of the columns with the scores.
    explained_variance_ : ndarray of shape (n_components,)
        The variance along each axis, dividing by ``n_samples - 1``.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The same, as a fraction of the total variance.
    n_components_ : int

    Examples
    --------
    >>> from coactlib import PCA
    >>> pca = PCA().fit([[2, 2], [-2, -2], [1, -1], [-1, 1]])
    >>> pca.explained_variance_ratio_.round(2)
    array([0.8, 0.2])
    >>> pca.components_[0].round(3)
    array([0.707, 0.707])
    """

    n_components: float | None = None

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the principal axes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        with threads_for(X):
            [view] = self._whiten(X, self.n_components or np.inf, MAX_DECOMPOSED)
            warn_dwarfed(view)
            self._store(X, view)
        # PCA is whitening that leaves each axis its variance.
        scales = np.linalg.norm(view.mixing, axis=0)
        self.components_ *= scales[:, None]
        self.mixing_ /= scales
        self.explained_variance_ = scales**2 * len(view.X) / (len(view.X) - 1)
        return self
