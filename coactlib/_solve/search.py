"""The steps from a random start to a fitted model: Algorithm 11.1 and Section L.5."""

from typing import Any, NamedTuple

import numpy as np

from .._stats import Array, squared_lengths, whiten_by
from .._threads import parallel_map
from . import assignment, classic, densities, missed, student
from .contrast import Contrast, Negentropy
from .lbfgs import Settings, Solution, minimise
from .objective import Objective
from .tiles import Sample

DENSITIES = {"auto": Contrast, "student": student.Student, "sqrt": densities.Sqrt}
SOLVERS: dict[str, Any] = {
    "quasi-newton": minimise,
    "fastisa": classic.fixed_point,
    "gradient": classic.gradient,
}
ROUGH_TOL = 0.03  # for a fit that only makes the sources recognisable
SLIGHT = 0.1  # radians: a smaller turn hardly changes the groups
MAX_ROUNDS = 5  # of fitting and jumping, which need not settle on real data
# ICA first runs on every few rows. It keeps at least THINNED_ROWS for each source, and
# THINNED_SIZE numbers in all, since fewer would save no time. It stops at THINNED_TOL,
# since finer steps would only fit those rows' noise.
THINNED_ROWS, THINNED_SIZE, THINNED_TOL = 50, 256_000, 0.1


class Options(NamedTuple):
    """The options of `CoactivatedICA` that steer the search."""

    density: str = "auto"
    nu: float | None = None
    solver: str = "quasi-newton"
    init: str = "ica"
    realign: bool = True


def search(
    sample: Sample, options: Options, settings: Settings, rng: np.random.Generator
) -> Solution:
    """Find the sources of all views, in groups, from one random start."""
    if options.solver != "quasi-newton" and not sample.present.all():
        raise ValueError(
            f"solver={options.solver!r} needs views of equal rank, not "
            f"{sample.widths}. Use the default solver, or n_pca={sample.widths.min()}."
        )
    start = random_start(sample, rng)
    if options.init == "ica":
        rough = Settings(ROUGH_TOL, watch=settings.watch)
        start = separate_each_view(sample, start, rough)
        if options.realign:
            start = assignment.regroup(sample, start, fitted=False)
        if options.density != "auto":  # a likelihood starts from the default's answer
            default = Options(realign=options.realign)
            start = fit_jointly(Contrast(sample), start, default, rough).point.rotations

    density = DENSITIES[options.density]
    objective = student.Student(sample, options.nu) if options.nu else density(sample)
    return fit_jointly(objective, start, options, settings)._replace(start=start)


def random_start(sample: Sample, rng: np.random.Generator) -> Array:
    """Draw a uniformly random rotation for each view.

    It is drawn relative to axes that the data itself defines, so that a seed gives the
    same start whatever the order and units of the columns.
    """
    rotations = np.tile(np.eye(sample.width), (sample.n_views, 1, 1))
    searched = [Z[:, :d] for Z, d in zip(sample.white, sample.n_searched, strict=True)]
    for i, axes in enumerate(parallel_map(_own_axes, searched)):
        q, r = np.linalg.qr(rng.standard_normal(axes.shape))
        rotations[i, : len(q), : len(q)] = q * np.sign(np.diag(r)) @ axes.T
    return rotations


def _own_axes(white: Array) -> Array:
    """Return the eigenvectors of the fourth moments, signed by the third moments."""
    squares = squared_lengths(white)
    weighted = white * np.sqrt(squares)[:, None]
    _, axes = np.linalg.eigh(weighted.T @ weighted)
    return axes * np.where(squares @ white @ axes < 0, -1, 1)


def separate_each_view(sample: Sample, rotations: Array, rough: Settings) -> Array:
    """Run a rough ICA of each view, and return its rotations.

    The first steps need only every few rows. The last must see all of them, or the
    joint fit would lose faint sources.
    """
    enough = max(THINNED_ROWS * sample.width, THINNED_SIZE // sample.present.size)
    if (stride := sample.n_samples // enough) > 1:
        white = parallel_map(
            lambda Z: whiten_by(Z[::stride], Z[::stride]), sample.white
        )
        thinned = Negentropy(Sample(white, sample.n_searched, sample.tol))
        found = minimise(thinned, rotations, rough._replace(tol=THINNED_TOL))
        rotations = found.point.rotations
    return minimise(Negentropy(sample), rotations, rough).point.rotations


def fit_jointly(
    objective: Objective, rotations: Array, options: Options, settings: Settings
) -> Solution:
    """Fit all views together, and make the jumps that a fit cannot, until none moves.

    One jump brings in a missed correlation, and the other reorders the sources.
    """
    solve, n_iter = SOLVERS[options.solver], 0
    for round_ in range(1, MAX_ROUNDS + 1):
        remaining = settings._replace(max_iter=settings.max_iter - n_iter)
        found = solve(objective, rotations, remaining)
        point, n_iter = found.point, n_iter + found.n_iter
        if not options.realign or n_iter == settings.max_iter or round_ == MAX_ROUNDS:
            break

        jumped = point.rotations
        if isinstance(objective, Contrast):
            jumped = missed.add_missed(objective, point)
        # The assignment is slow, so skip it if these sources have just been through it.
        turned = abs(jumped @ rotations.mT - np.eye(rotations.shape[1])).max()
        if turned >= SLIGHT or (round_ == 1 and options.init != "ica"):
            jumped = assignment.regroup(objective.sample, jumped, fitted=True)
        if np.array_equal(jumped, point.rotations):
            break
        rotations = jumped
    return found._replace(n_iter=n_iter)
