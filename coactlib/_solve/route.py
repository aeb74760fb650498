"""The steps from a random start to a fitted model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._base.views import Array
from . import sqrt, student  # noqa: F401  (each density lists itself)
from .assignment import assign, cross_dependence
from .classic import fixed_point, gradient_descent
from .contrast import Contrast
from .missed import add_missed
from .negentropy import Negentropy
from .objective import DENSITIES, Objective
from .point import turned
from .quasi_newton import Solution, Watcher, minimise
from .sample import Sample

SOLVERS: dict[str, Callable[..., Solution]] = {
    "quasi-newton": minimise,
    "fastisa": fixed_point,
    "gradient": gradient_descent,
}
ROUGH_TOL, ROUGH_ITER = 0.03, 100  # for a fit that only makes the sources recognisable
THINNED_TOL = 0.1  # on a few rows, smaller steps would only fit their noise
SLIGHT = 0.1  # radians: a fit that turns no source further cannot change the groups
MAX_ROUNDS = 5  # of fitting and jumping, which need not settle on real data


class Options(NamedTuple):
    """The choices of `CoactivatedICA` that steer the search."""

    density: str = "auto"
    nu: float | None = None
    solver: str = "quasi-newton"
    init: str = "ica"
    realign: bool = True
    max_iter: int = ROUGH_ITER
    tol: float = ROUGH_TOL


def random_start(sample: Sample, rng: np.random.Generator) -> Array:
    """Draw a uniformly random rotation for each view.

    It is drawn relative to axes that the data itself defines (the eigenvectors of its
    fourth moments), so that a seed gives the same start whatever the order and units
    of the columns.
    """

    def start(Z: Array, normal: Array) -> Array:
        Z = Z[:, : len(normal)]
        lengths = np.einsum("tk,tk->t", Z, Z)
        weighted = Z * np.sqrt(lengths)[:, None]
        _, axes = np.linalg.eigh(weighted.T @ weighted)
        axes *= np.where(lengths @ Z @ axes < 0, -1, 1)
        q, r = np.linalg.qr(normal)
        rotation = np.eye(sample.width)
        rotation[: len(q), : len(q)] = q * np.sign(np.diag(r)) @ axes.T
        return rotation

    normals = [rng.standard_normal((width, width)) for width in sample.searched]
    return np.array(sample.team.map(start, sample.white, normals))


def approach(
    sample: Sample, rotations: Array, options: Options, watch: Watcher
) -> Array:
    """Go from random rotations to those of ICA, with the sources in groups."""
    if options.init == "random":
        return rotations
    # ICA must see every row before the joint fit, which loses faint sources otherwise.
    stages = [(few, THINNED_TOL) for few in sample.thinned()] + [(sample, ROUGH_TOL)]
    for rows, tol in stages:
        ica = minimise(Negentropy(rows), rotations, tol, ROUGH_ITER, watch)
        rotations = ica.point.rotations
    return _regroup(sample, rotations, fitted=False) if options.realign else rotations


def couple(
    sample: Sample, rotations: Array, options: Options, watch: Watcher
) -> tuple[Objective, Solution]:
    """Fit all views jointly, and make the jumps that a fit cannot, until nothing moves.

    One jump brings in a missed correlation, and the other reorders the sources.
    """
    solve, n_iter = SOLVERS[options.solver], 0
    for rounds in range(1, MAX_ROUNDS + 1):
        objective = DENSITIES[options.density](sample, rotations, options.nu)
        budget = options.max_iter - n_iter
        found = solve(objective, rotations, options.tol, budget, watch)
        point, steps = found.point, found.n_iter
        n_iter += steps
        if not options.realign or steps == budget or rounds == MAX_ROUNDS:
            break
        slight = turned(rotations, point.rotations) < SLIGHT
        settled = slight and (rounds > 1 or options.init == "ica")
        rotations = point.rotations
        if isinstance(objective, Contrast):
            rotations = add_missed(objective, point)
        if not settled or rotations is not point.rotations:
            rotations = _regroup(sample, rotations)
        if rotations is point.rotations:
            break
    return objective, found._replace(n_iter=n_iter)


def _regroup(sample: Sample, rotations: Array, fitted: bool = True) -> Array:
    """Reorder the sample's latest sources, and the `rotations` that made them."""
    orders = assign(cross_dependence(sample), sample.searched, sample.n_samples, fitted)
    if (orders != np.arange(sample.width)).any():
        rotations = rotations[np.arange(sample.n_views)[:, None], orders]
    return rotations
