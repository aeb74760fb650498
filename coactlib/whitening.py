"""Whitening, along the principal axes or symmetrically."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ._diagnose.rank import find_empty, warn_rank
from ._estimator.components import describe
from ._estimator.single_view import SingleView
from ._prepare import MAX_DECOMPOSED, check_rank
from ._threads import threads_for


@dataclass(eq=False, repr=False)
class Whitening(SingleView):
    """Make the columns uncorrelated, with variance 1 (dividing by n_samples).

    Parameters
    ----------
    n_components : int, float or None, default=None
        How many principal axes to keep, or the fraction of the variance that they
        must hold. None keeps as many as the data's rank.
    method : {"pca", "zca"}, default="pca"
        "pca" returns the standardised principal components. "zca" turns them back
        onto the original columns, which gives the white data closest to the input.
        It always returns n_features columns, so with fewer axes than that they are
        white within the span of those axes: their covariance is a projection.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
    components_ : ndarray of shape (n_outputs, n_features)
        ``white = (X - mean_) @ components_.T``.
    mixing_ : ndarray of shape (n_features, n_outputs)
        Maps white data back to the columns.
    loadings_ : ndarray of shape (n_features, n_outputs)
        The correlations of the columns with the outputs.
    explained_variance_ratio_ : ndarray of shape (n_outputs,)
        The share of the total variance that each output explains.
    n_components_ : int
        The number of principal axes kept.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib import Whitening
    >>> X = np.random.default_rng(0).normal(size=(500, 2)) @ [[2, 1], [0, 1]]
    >>> white = Whitening(method="zca").fit_transform(X)
    >>> np.allclose(white.T @ white / len(white), np.eye(2))
    True
    """

    n_components: float | None = None
    _: KW_ONLY
    method: str = "pca"

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the whitening matrix.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        if self.method not in ("pca", "zca"):
            raise ValueError(f"method must be 'pca' or 'zca'; got {self.method!r}.")
        with threads_for(X):
            [view] = self._whiten(X, self.n_components or np.inf, MAX_DECOMPOSED)
            if self.method == "zca":  # its matrix is features by features
                check_rank(view.X.shape[1], MAX_DECOMPOSED, "method='pca'", "X")
            warn_rank(find_empty(view))
            self._store(X, view)
        if self.method == "zca":
            axes = self.mixing_ / np.linalg.norm(self.mixing_, axis=0)
            self.components_ = axes @ self.components_
            self.mixing_ = self.mixing_ @ axes.T
            # The outputs' spread is 1 at full rank. A constant column's output is 0.
            spread = np.where(view.std > 0, np.linalg.norm(axes, axis=1), np.inf)
            cross = self.mixing_ / spread.clip(1e-300)  # covariances with the columns
            self.loadings_, self.explained_variance_ratio_ = describe(cross, view.std)
        return self
