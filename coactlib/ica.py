"""Independent component analysis of one data set."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._base.iterative import check_choice, progress, warn_unconverged
from ._base.prepare import prepare
from ._base.saved import KeptEveryRow
from ._base.single_view import REDUCE, SingleView
from ._diagnose.empty import mostly_rounding
from ._diagnose.rotations import squared_errors, warn_open
from ._solve.classic import fixed_point
from ._solve.negentropy import Negentropy, own_terms
from ._solve.point import evaluate
from ._solve.quasi_newton import minimise
from ._solve.route import random_start
from ._solve.sqrt import SoftAbs
from ._solve.threads import workers


class ICA(KeptEveryRow, SingleView):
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
    random_state : int, Generator or None, default=0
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

    def __init__(
        self,
        n_components: float | None = None,
        *,
        solver: str = "quasi-newton",
        outliers: str = "auto",
        max_iter: int = 2000,
        tol: float = 1e-5,
        random_state: Any = 0,
        verbose: bool | None = None,
    ) -> None:
        self.n_components = n_components
        self.solver = solver
        self.outliers = outliers
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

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
        rng = np.random.default_rng(self.random_state)
        with workers() as team, progress(self) as watch:
            data = prepare(self, partial(self._white, X), REDUCE, team)
            [array], [whitener], [empty] = data.arrays, data.whiteners, data.empty

            negentropy = Negentropy(data.sample)
            search = random_start(data.sample, rng), self.tol, self.max_iter, watch
            if self.solver == "fastica":
                found = fixed_point(SoftAbs(data.sample), *search)
            else:
                found = minimise(negentropy, *search)
            [distance], _ = own_terms(negentropy.moments(found.point.rotations))
            optimum = evaluate(negentropy, found.point.rotations, negentropy.parameters)
            errors = squared_errors(negentropy, optimum)

            [rotation] = found.point.rotations
            order = np.lexsort([-distance, mostly_rounding(rotation, empty)])
            filters = rotation[order] @ whitener.filters
            self.outliers_ = data.outliers
            del data, negentropy  # and with them two copies of X
            self._store(
                X, array, whitener, filters, whitener.mixing @ rotation[order].T
            )
        self.objective_ = float(distance.sum())
        self.n_iter_, self.converged_ = max(found.n_iter, 1), found.converged
        warn_unconverged(self)
        if self.converged_:
            warn_open(errors.T[order], [array], [whitener.std])
        return self
