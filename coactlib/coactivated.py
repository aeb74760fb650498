"""Independent components that are coupled across views."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import Bunch, check_scalar

from ._diagnose import misfit, rank, standard_errors
from ._estimator.iterative import Iterative
from ._estimator.multi_view import MultiView, Reduction, rearranged
from ._prepare import MAX_SEARCHED, prepare_search
from ._solve.lbfgs import Solution
from ._solve.search import DENSITIES, SOLVERS, Options, search
from ._stats import Array, coupling, energy, group_correlations
from ._threads import use_threads
from ._validation import Views, check_choice, generator
from ._whiten import View


@dataclass(eq=False, repr=False)
class CoactivatedICA(Iterative, MultiView):
    """Find independent sources in each view that depend on each other across views.

    In the model of Gutmann and Hyvärinen (2011), source k of every view shares a random
    variance. The default objective finds those, and also sources that are correlated,
    light-tailed, skewed or discrete. The search runs ICA on each view at its full
    width, groups the sources by linear assignment, fits all views jointly, and brings
    in strong correlations that CCA finds between the groups. It repeats the last three
    steps until nothing moves (five times at most). Only then does it keep the
    strongest.

    Parameters
    ----------
    n_components : int or None, default=None
        Keep this many of the most strongly coupled components. None keeps the
        narrowest view's rank.
    n_pca : int, float, list or None, default=None
        First reduce each view by PCA: to at most a count, to a fraction of its
        variance, or by one such value (or None) for each view.
    density : {"auto", "student", "sqrt"}, default="auto"
        "auto" maximises the correlation and coactivation within each group, plus half
        of each source's *own term*: its distance from a Gaussian, which is what `ICA`
        maximises (Section 11.5). The others are the paper's likelihoods, started from
        that answer: the multivariate t of its Eq. (3)-(5), for any number of views, and
        its Eq. (8) with ``G(u) = -sqrt(0.1 + u)``, which ignores correlation. Those two
        describe heavy, symmetric tails, and warn of sources that have none. On sources
        that it does describe, "student" is more precise than "auto".
    nu : float or None, default=None
        Use the Student density, with its degrees of freedom held at this value, above
        2. With None it learns one for each component, between 2.01 and 1000.
    outliers : {"auto", "keep"}, default="auto"
        Set aside glitches, with a warning: far rows that lie along no source, and
        would bend the sources. Such a row goes from every view. "keep" fits every row.
    solver : {"quasi-newton", "fastisa", "gradient"}, default="quasi-newton"
        The last two are the paper's. They need ``density="sqrt"`` and views of equal
        rank.
    init : {"ica", "random"}, default="ica"
        Start the joint fit from ICA of each view, or from random rotations.
    realign : bool, default=True
        Whether to make the assignment step, and to bring in missed correlations. The
        paper's method is
        ``density="sqrt", solver="fastisa", init="random", realign=False``.
    n_init : int, default=1
        The number of starts. The one with the highest objective is kept.
    max_iter : int, default=2000
        The most iterations of the joint fit, for each start.
    tol : float, default=1e-5
        Stop when the next step would turn no pair of sources by more radians (for
        "gradient", when no entry of the gradient is larger).
    random_state : int, Generator, RandomState or None, default=0
        Seeds the starting rotations.
    verbose : bool or None, default=None
        Whether to show progress. None does for long fits that someone is watching.

    Attributes
    ----------
    mean_ : list of ndarray of shape (n_features_i,)
    components_ : list of ndarray of shape (n_components, n_features_i)
        ``sources[i] = (views[i] - mean_[i]) @ components_[i].T``, which are white.
    mixing_ : list of ndarray of shape (n_features_i, n_components)
        Column k is the pattern with which source k appears in the view.
    loadings_ : list of ndarray of shape (n_features_i, n_components)
        The correlations of each view's columns with its sources.
    explained_variance_ratio_ : list of ndarray of shape (n_components,)
        The share of each view's total variance that each of its sources explains.
    correlations_ : ndarray of shape (n_components, n_views, n_views)
        The sources' sample correlations, or under "student" the fitted R.
    energy_correlations_ : ndarray of shape (n_components, n_views, n_views)
        Sample correlations of ``log(1 + s**2)``. Negative ones mean that one source
        falls silent when the other is active.
    coupling_ : ndarray of shape (n_components,)
        Squared sample correlation plus squared energy correlation, summed over the
        pairs of views. It is near 0 for independent sources, and sets the order.
    nu_ : ndarray of shape (n_components,)
        The degrees of freedom of the Student density that best describes each
        component; "sqrt" has none. A small value means heavy tails, and does not
        establish a coupling: use `coupling_test`.
    outliers_ : ndarray of shape (n_outliers,)
        The rows that were set aside, counting from 0. The sources are white over the
        others, and `transform` maps every row.
    objective_ : float
        The contrast, or the log-likelihood of the white data (for "sqrt", Eq. (8)) per
        sample, over all sources, whether kept or not. Compare it only between fits to
        the same data.
    n_components_, n_iter_ : int
    converged_ : bool
    restarts_ : list of Bunch
        Each start's ``objective``, ``components``, ``n_iter`` and ``converged``.
    feature_names_in_ : list
        Each view's column names, or None where it was an array.

    Examples
    --------
    >>> from coactlib import CoactivatedICA, datasets, metrics
    >>> toy = datasets.make_coactivated(n_views=3, n_components=4)
    >>> model = CoactivatedICA().fit(toy.views)
    >>> metrics.coupling_accuracy(model.components_, toy.mixing)
    1.0
    >>> [sources.shape for sources in model.transform(toy.views)]
    [(10000, 4), (10000, 4), (10000, 4)]
    """

    n_components: int | None = None
    _: KW_ONLY
    n_pca: Reduction = None
    density: str = "auto"
    nu: float | None = None
    outliers: str = "auto"
    solver: str = "quasi-newton"
    init: str = "ica"
    realign: bool = True
    n_init: int = 1
    max_iter: int = 2000
    tol: float = 1e-5
    random_state: Any = 0
    verbose: bool | None = None

    def fit(self, views: Views, y: None = None) -> Self:
        """Find the coupled sources.

        Parameters
        ----------
        views : list of array-like of shape (n_samples, n_features_i)
        y : ignored

        Returns
        -------
        self
        """
        # 1. Check the options.
        options = self._check_options()
        rng = generator(self.random_state)

        with use_threads(), self._settings() as settings:
            # 2. Check and whiten each view, and set glitches aside.
            data = self._whiten(views, MAX_SEARCHED, ridges=[0] * len(views))
            data, sample, outliers = prepare_search(data, self)

            # 3. Search for the rotations that turn the white views into sources.
            fits = [search(sample, options, settings, rng) for _ in range(self.n_init)]
            best = min(fits, key=lambda fit: fit.point.loss.value)

            # 4. Put the groups in order of their coupling, and keep the strongest.
            order = self._store_in_order(data, fits)
            self.outliers_ = outliers

            # 5. Warn of whatever the data does not support.
            self._store_convergence(best.n_iter, best.converged)
            if self.converged_:
                if options.density != "auto":
                    misfit.warn_misfit(best, order, options.density)
                errors = standard_errors.of_joint_fit(best, self.init)
                standard_errors.warn_open(errors[:, order], data)
        return self

    def _store_in_order(self, data: list[View], fits: list[Solution]) -> Array:
        """Store the best of the `fits` by `_store_fit`, and a record of every start.

        Each start's record needs its components, sorted and signed. So we store every
        fit in turn, and the best one last.
        """
        self.restarts_: list[Bunch] = []  # until the end, or they would be rearranged
        records = [Bunch(n_iter=fit.n_iter, converged=fit.converged) for fit in fits]
        for i in np.argsort([fit.point.loss.value for fit in fits], stable=True)[::-1]:
            order = self._store_fit(data, fits[i])
            records[i].update(objective=self.objective_, components=self.components_)
        self.restarts_ = records
        return order

    def _store_fit(self, data: list[View], fit: Solution) -> Array:
        """Store a fit's groups as components, sorted and signed; return their order.

        Component k is the group ``order[k]``. Only the groups that have a source in
        every view can become components. They are sorted by `coupling_`, a plainer
        measure than the contrast: it has no tuned constants, and suits every density.
        """
        rotations, ranks = fit.point.rotations, [view.rank for view in data]
        unmixing = [W[: min(ranks), :d] for W, d in zip(rotations, ranks, strict=True)]
        sources = self._store(data, unmixing)
        self.energy_correlations_ = group_correlations(sources, energy)
        self.coupling_ = coupling(self.correlations_, self.energy_correlations_)
        learned = fit.point.objective.describe(fit.point)
        self.correlations_ = learned.get("R", self.correlations_)
        self.objective_ = -fit.point.loss.value
        self.__dict__.pop("nu_", None)  # of an earlier fit with another density
        if "nu" in learned:
            self.nu_ = learned["nu"]

        # A group that reads only rounding noise, in every view, comes last.
        noise = np.all(list(map(rank.mostly_rounding, unmixing, data)), axis=0)
        order = np.lexsort([-self.coupling_, noise])[: self.n_components]
        self._rearrange(order, self._signs(data[0], unmixing[0])[:, order])
        return order

    def _rearrange(self, order: Array, signs: Array) -> None:
        super()._rearrange(order, signs)
        for name in {"energy_correlations_", "coupling_", "nu_"} & set(vars(self)):
            setattr(self, name, getattr(self, name)[order])
        for start in self.restarts_:
            start.components = rearranged(start.components, order, signs)

    def _check_options(self) -> Options:
        check_choice(self.density, "density", list(DENSITIES))
        check_choice(self.solver, "solver", list(SOLVERS))
        check_choice(self.init, "init", ["ica", "random"])
        check_scalar(self.realign, "realign", (bool, np.bool_))
        check_scalar(self.n_init, "n_init", Integral, min_val=1)
        if self.solver != "quasi-newton" and self.density != "sqrt":
            raise ValueError(f"solver={self.solver!r} needs density='sqrt'.")
        options = Options(*(getattr(self, name) for name in Options._fields))
        if self.nu is None:
            return options
        if self.density not in ("auto", "student"):
            raise ValueError(f"nu belongs to density='student', not {self.density!r}.")
        if not 2 < check_scalar(self.nu, "nu", Real) < np.inf:
            raise ValueError(f"nu must be finite and above 2; got {self.nu}.")
        return options._replace(density="student")
