"""Independent component analysis of one data set."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from numpy.typing import ArrayLike

from ._diagnose import standard_errors
from ._estimator.iterative import Iterative
from ._estimator.single_view import SingleView
from ._prepare import MAX_SEARCHED, prepare_search
from ._solve import classic, contrast, densities, lbfgs, search
from ._threads import use_threads
from ._validation import check_choice, generator


@dataclass(eq=False, repr=False)
class ICA(Iterative, SingleView):
    """Independent component analysis, for heavy tails, light tails and skew.

    It whitens the data and finds the rotation that makes the sources least Gaussian.
    With ``r = sqrt(1 + s**2)``, the mean of ``r`` measures a source's tails, and the
    mean of ``s / r`` its skew. Their squared distances from a Gaussian's approximate
    its negentropy (Hyvärinen, 1998). The source's *own term* equals that near a
    Gaussian, and grows as its square root further away (Section 5.5). The sum of the
    own terms is maximised.

    Parameters
    ----------
    n_components : int, float or None, default=None
        First reduce the data by PCA to this count, or to this fraction of the
        variance. None finds as many sources as the data's rank.
    solver : {"quasi-newton", "fastica"}, default="quasi-newton"
        Preconditioned L-BFGS, or the classical symmetric fixed-point iteration on the
        mean of ``r``. That ignores skew, and can leave counts and binary sources mixed.
    outliers : {"auto", "keep"}, default="auto"
        Set aside glitches, with a warning: far rows that lie along no source, and
        would bend the sources. "keep" fits every row.
    max_iter : int, default=2000
    tol : float, default=1e-5
        Stop when the next step would turn no pair of sources by more radians.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the starting rotation.
    verbose : bool or None, default=None
        Whether to show progress. None does for long fits that someone is watching.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
    components_ : ndarray of shape (n_components, n_features)
        ``sources = (X - mean_) @ components_.T``, with variance 1. The least Gaussian
        comes first, and any that only read rounding noise come last.
    mixing_ : ndarray of shape (n_features, n_components)
        Column k is the pattern with which source k appears in the data.
    loadings_ : ndarray of shape (n_features, n_components)
        The correlations of the columns with the sources.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The share of the total variance that each source explains.
    outliers_ : ndarray of shape (n_outliers,)
        The rows that were set aside, counting from 0. The sources are white over the
        others, and `transform` maps every row.
    objective_ : float
        The sum of the sources' own terms.
    n_components_, n_iter_ : int
    converged_ : bool

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib import ICA, metrics
    >>> rng = np.random.default_rng(0)
    >>> sources = np.c_[rng.laplace(size=5000), rng.uniform(-2, 2, size=5000)]
    >>> mixing = np.array([[1.0, 0.5], [0.7, 1.0]])
    >>> ica = ICA().fit(sources @ mixing.T)
    >>> metrics.amari_index(ica.components_, mixing) < 0.03
    True
    """

    n_components: float | None = None
    _: KW_ONLY
    solver: str = "quasi-newton"
    outliers: str = "auto"
    max_iter: int = 2000
    tol: float = 1e-5
    random_state: Any = 0
    verbose: bool | None = None

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the independent sources.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        check_choice(self.solver, "solver", ["quasi-newton", "fastica"])
        rng = generator(self.random_state)
        with use_threads(), self._settings() as settings:
            views = self._whiten(X, self.n_components, MAX_SEARCHED)
            [view], sample, outliers = prepare_search(views, self)

            start = search.random_start(sample, rng)
            if self.solver == "fastica":
                found = classic.fixed_point(densities.SoftAbs(sample), start, settings)
            else:
                found = lbfgs.minimise(contrast.Negentropy(sample), start, settings)

            # Whichever solver found the sources, they are judged by their own terms.
            rotations = found.point.rotations
            [own], _ = contrast.own_terms(contrast.tails_and_skew(sample, rotations))
            order = self._store_sorted(X, view, rotations[0], own)
            self.objective_, self.outliers_ = float(own.sum()), outliers

            self._store_convergence(max(found.n_iter, 1), found.converged)
            if found.converged:
                point = contrast.Negentropy(sample).evaluate(rotations)
                errors = standard_errors.of_contrast(point)
                standard_errors.warn_open(errors[:, order], [view])
        return self
