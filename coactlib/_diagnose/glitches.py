"""Find the few rows that would decide a view's covariance, and with it every source.

Heavy tails and rare events do no harm, since their far rows lie along the sources. A
glitch lies along none, and as sources must be uncorrelated, it bends them all.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .._base.limits import warn
from .._base.views import Array
from .._solve.negentropy import Negentropy, negentropies
from .._solve.quasi_newton import minimise
from .._solve.route import ROUGH_ITER, random_start
from .._solve.sample import Sample
from .._solve.threads import Workers
from .._whiten import project

MAX_ERROR = 0.2  # radians: a row that is further from every source is no event
HARM = 0.1  # a variance or covariance that far rows add; less does no harm
PILOT_TOL = 1e-3
SHRINKINGS = 30  # at most, since a source that is nearly always silent never settles

Rows = NDArray[np.intp]
Guide = Callable[[Array], Array]  # from white rows, in order, to a rotation


def find_glitches(white: Array, guide: Guide | None = None) -> Rows:
    """Return the rows of a white view that lie along no source, if they do harm.

    The sources are those of a pilot ICA, unless a `guide` finds them in another way.
    """
    n_samples, width = white.shape
    far = _far(width)
    # With few rows even that length would weigh too much, so shrink further.
    radius = np.clip(np.sqrt(HARM * n_samples) / 2, far / 3 + 1, far)
    distinct = _distinct(white)
    centre, filters = _robust_whitening(distinct, radius)
    reach = far / np.linalg.norm(filters, 2) - np.linalg.norm(centre)
    outer = white[np.sqrt(_squared_lengths(white)) > reach]  # no others can be far
    lengths = _squared_lengths(project(outer, centre, filters))
    if (lengths - far**2).clip(0).sum() < HARM * n_samples:
        return np.empty(0, np.intp)

    shrunk = project(distinct, centre, filters)
    mean, step = _whiten_shrunk(shrunk, radius)
    shrunk = project(shrunk, mean, step)
    rotation, negentropy = _pilot(shrunk, guide)
    del shrunk
    sources = project(white, centre, rotation @ step @ filters)
    lengths = _squared_lengths(sources)

    # Less its loudest source, an event is an ordinary row, but for the pilot's error.
    error = min(3 * np.sqrt(width / n_samples), MAX_ERROR)
    loudest = abs(sources).max(axis=1)
    others = lengths - loudest**2
    stray = (lengths > far**2) & (others > (far / 3 + error * loudest) ** 2)
    # The worst go first. The rest are judged again, by a pilot that is free of them.
    stray &= others > others.max(where=stray, initial=0) / 100

    # The less Gaussian two sources are, the more covariance it takes to bend them.
    scales = np.sqrt(np.einsum("t,tk,tk->k", ~stray, sources, sources) / n_samples)
    glitches = sources[stray] / scales
    added = np.triu(glitches.T @ glitches, 1) / n_samples
    firmness = np.add.outer(np.sqrt(negentropy), np.sqrt(negentropy))
    return np.flatnonzero(stray & (abs(added) > HARM * firmness).any())


def dominant_rows(white: Array) -> NDArray[np.bool_]:
    """Flag the far rows of a white view, if they hold most of a column's variance."""
    far = _squared_lengths(white) > _far(white.shape[1]) ** 2
    return far & ((white[far] ** 2).sum(axis=0).max() > len(white) / 2)


def _far(width: int) -> float:
    """Return a length that no ordinary row reaches."""
    return 3 * width**0.5 + 5


def _distinct(white: Array) -> Array:
    """Count copies of a row once, as in padding, unless copies are the rule."""
    keys = white @ np.cos(np.arange(white.shape[1]))
    if 0 < np.mean(np.diff(np.sort(keys)) == 0) < 0.5:
        return white[np.sort(np.unique(keys, return_index=True)[1])]
    return white


def _robust_whitening(white: Array, radius: float) -> tuple[Array, Array]:
    """Shrink and whiten in turn until little moves; return the centre and filters."""
    centre, filters = np.zeros(white.shape[1]), np.eye(white.shape[1])
    rows = white.copy(order="F")
    for _ in range(SHRINKINGS):
        mean, step = _whiten_shrunk(rows, radius)
        centre, filters = centre + np.linalg.solve(filters, mean), step @ filters
        if (step**2).sum(axis=1).max() < 1 + HARM:
            break
        project(white, centre, filters, out=rows)
    return centre, filters


def _whiten_shrunk(rows: Array, radius: float) -> tuple[Array, Array]:
    """Shrink the `rows` in place to `radius` at most; return their mean and whitening.

    That keeps a row's direction, so a true event stays on its source.
    """
    lengths = _squared_lengths(rows)
    long = np.flatnonzero(lengths > radius**2)
    rows[long] *= radius / np.sqrt(lengths[long, None])
    mean = rows.mean(axis=0)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows) - np.outer(mean, mean))
    return mean, (axes / np.sqrt(variances.clip(1e-12))).T


def _pilot(white: Array, guide: Guide | None) -> tuple[Array, Array]:
    """Return the rotation of the `guide` or of ICA, and each source's negentropy."""
    objective = Negentropy(Sample([white], Workers(1), tol=0))
    if guide:
        rotation = guide(white)
    else:
        start = random_start(objective.sample, np.random.default_rng(0))
        found = minimise(objective, start, PILOT_TOL, ROUGH_ITER, lambda point: None)
        rotation = found.point.rotations[0]
    [negentropy] = negentropies(objective.moments(rotation[None]))
    return rotation, negentropy


def _squared_lengths(rows: Array) -> Array:
    return np.einsum("tk,tk->t", rows, rows)


def warn_glitches(rows: Rows, name: str) -> None:
    """Name the rows that were set aside, if there are any."""
    if rows.size:
        warn(
            f"Outliers in {name} would bend its sources, so the fit sets aside rows "
            f"{rows[:5].tolist()} ({len(rows)} in all). They are listed in outliers_. "
            "If they are no glitches, pass outliers='keep'."
        )
