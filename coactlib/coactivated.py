"""Independent components that are coupled across views."""

from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import Bunch, check_scalar

from ._base.dependence import correlations, dependence
from ._base.iterative import check_choice, progress, warn_unconverged
from ._base.limits import MAX_SEARCHED
from ._base.multi_view import MultiView, Reduction
from ._base.prepare import Prepared, prepare
from ._base.saved import KeptEveryRow
from ._base.signs import orient
from ._base.views import Array, Views
from ._diagnose.empty import mostly_rounding
from ._diagnose.misfit import find_misfit, warn_misfit
from ._diagnose.rotations import carried, squared_errors, warn_open
from ._solve.contrast import Contrast
from ._solve.objective import DENSITIES
from ._solve.point import evaluate
from ._solve.quasi_newton import Watcher
from ._solve.route import SOLVERS, Options, approach, couple, random_start
from ._solve.sample import Sample
from ._solve.threads import workers
from ._whiten import Whitener


class CoactivatedICA(KeptEveryRow, MultiView):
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
        of each source's own term, which is what `ICA` maximises (Section 11.5). The
        others are the paper's likelihoods, started from that answer: the multivariate t
        of its Eq. (3)-(5), for any number of views, and its Eq. (8) with
        ``G(u) = -sqrt(0.1 + u)``, which ignores correlation. Those two describe heavy,
        symmetric tails, and warn of sources that have none. On sources that it does
        describe, "student" is more precise than "auto".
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
    random_state : int, Generator or None, default=0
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

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_pca: Reduction = None,
        density: str = "auto",
        nu: float | None = None,
        outliers: str = "auto",
        solver: str = "quasi-newton",
        init: str = "ica",
        realign: bool = True,
        n_init: int = 1,
        max_iter: int = 2000,
        tol: float = 1e-5,
        random_state: Any = 0,
        verbose: bool | None = None,
    ) -> None:
        self.n_components = n_components
        self.n_pca = n_pca
        self.density = density
        self.nu = nu
        self.outliers = outliers
        self.solver = solver
        self.init = init
        self.realign = realign
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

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
        options = self._options()
        rng = np.random.default_rng(self.random_state)
        with workers() as team, progress(self) as watch:
            whiten = partial(self._whiten, views, MAX_SEARCHED, team.map)
            data = prepare(self, whiten, "n_pca", team)
            self._check_ranks(data.sample.widths.tolist())
            starts = [random_start(data.sample, rng) for _ in range(self.n_init)]
            fits = [self._search(data.sample, W, options, watch) for W in starts]
            fits = [self._arrange(fit, data) for fit in fits]
            best = max(fits, key=lambda fit: fit.objective)
            arrays, whiteners = data.arrays, data.whiteners
            self.outliers_ = data.outliers
            del data  # and with it two copies of the views
            found = best.components, best.mixing, best.R
            self._store(views, arrays, whiteners, *found, team.map)

        self.energy_correlations_, self.coupling_ = best.energies, best.coupling
        self.objective_ = best.objective
        self.n_iter_, self.converged_ = best.n_iter, best.converged
        self.__dict__.pop("nu_", None)  # of an earlier fit with another density
        if "nu" in best:
            self.nu_ = best.nu
        kept = ["objective", "components", "n_iter", "converged"]
        self.restarts_ = [Bunch(**{key: fit[key] for key in kept}) for fit in fits]

        warn_unconverged(self)
        if self.converged_:
            warn_misfit(options.density, best.misfit)
            warn_open(best.errors, arrays, [whitener.std for whitener in whiteners])
        return self

    @staticmethod
    def _search(
        sample: Sample, start: Array, options: Options, watch: Watcher
    ) -> Bunch:
        """Fit from a random start; `groups` holds what it found out about each."""
        start, errors = approach(sample, start, options, watch), None
        if options.density != Contrast.name and options.init == "ica":
            # It starts from the default's answer, which is also where the errors hold.
            rough = Options(realign=options.realign)
            contrast, found = couple(sample, start, rough, watch)
            errors = squared_errors(contrast, found.point, found.curvature)
            start = found.point.rotations

        objective, found = couple(sample, start, options, watch)
        rotations = found.point.rotations
        groups = objective.describe(found.point.parameters)
        groups["misfit"] = find_misfit(objective, start, found.point)
        if errors is not None:
            errors = carried(errors.clip(max=1), start, rotations)
        elif options.density == Contrast.name:
            errors = squared_errors(objective, found.point, found.curvature)
        else:
            contrast = Contrast(sample)
            point = evaluate(contrast, rotations, contrast.parameters)
            errors = squared_errors(contrast, point)
        return Bunch(
            rotations=rotations,
            groups=groups | {"errors": errors.T},
            objective=-found.point.loss.value,
            n_iter=found.n_iter,
            converged=found.converged,
        )

    def _arrange(self, fit: Bunch, data: Prepared) -> Bunch:
        """Put a fit's components in order, keep the strongest and give them signs."""
        ranks, for_each = data.sample.widths, data.sample.team.map
        rotations = [
            W[: min(ranks), :d] for W, d in zip(fit.rotations, ranks, strict=True)
        ]
        sources = for_each(Whitener.turned, data.whiteners, data.arrays, rotations)
        linear, energies = correlations(sources, for_each)
        coupling = dependence(linear, energies)
        noise = np.all(list(map(mostly_rounding, rotations, data.empty)), axis=0)
        order = np.lexsort([-coupling, noise])[: self.n_components]

        groups = {"R": linear, "energies": energies, "coupling": coupling} | fit.groups
        fit.update({name: values[order] for name, values in groups.items()})
        fit.components, fit.mixing, fit.R = orient(
            data.whiteners, [W[order] for W in rotations], sources[0][:, order], fit.R
        )
        return fit

    def _options(self) -> Options:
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
            raise ValueError(
                f"nu belongs to density='student'; {self.density!r} has none."
            )
        if not 2 < check_scalar(self.nu, "nu", Real) < np.inf:
            raise ValueError(f"nu must be finite and above 2; got {self.nu}.")
        return options._replace(density="student")

    def _check_ranks(self, ranks: list[int]) -> None:
        if self.solver != "quasi-newton" and len(set(ranks)) > 1:
            raise ValueError(
                f"solver={self.solver!r} needs views of equal rank, not {ranks}. "
                f"Use the default solver, or n_pca={min(ranks)}."
            )
