"""Find the few rows that would decide a view's covariance, and with it every source.

Heavy tails and rare events do no harm, since their far rows lie along the sources. A
glitch lies along none, and as sources must be uncorrelated, it bends them all. This is
Algorithm 5.3 of the book.
"""

from collections.abc import Callable

import numpy as np

from .._solve import lbfgs, search
from .._solve.contrast import Negentropy, negentropies, tails_and_skew
from .._solve.tiles import Sample
from .._stats import Array, inverse_root, project
from .._validation import warn

MAX_ERROR = 0.2  # radians: a row that is further from every source is no event
# In white data every variance is 1, and HARM is the least change to one that matters.
HARM = 0.1
PILOT = lbfgs.Settings(tol=1e-3)
SHRINKINGS = 30  # at most, since a source that is nearly always silent never settles

Pilot = Callable[[Array], Array]  # a rough separation: from white rows to a rotation


def far_length(width: int) -> float:
    """Return a length that no ordinary row of a white view reaches.

    A Gaussian row's length is about sqrt(width). The rest is room for heavy tails, and
    a third of the result is still an ordinary length.
    """
    return 3 * width**0.5 + 5


def rough_ica(white: Array) -> Array:
    """Return the rotation that a short run of ICA finds."""
    sample = Sample([white], tol=0)
    start = search.random_start(sample, np.random.default_rng(0))
    return lbfgs.minimise(Negentropy(sample), start, PILOT).point.rotations[0]


def find(white: Array, pilot: Pilot) -> Array:
    """Flag the far rows of a white view that lie along no source, if they do harm."""
    n_samples, width = white.shape
    far = far_length(width)

    # Whiten again with long rows shrunk to `radius`, so that they cannot hide by
    # inflating the variance. It is short enough that four rows add no more than HARM,
    # but is longer than an ordinary row, and at most `far`.
    radius = np.clip(np.sqrt(HARM * n_samples) / 2, far / 3 + 1, far)
    distinct = _without_padding(white)
    centre, filters = _robust_whitening(distinct, radius)

    # Stop if the far rows add little. A row within `reach` cannot have become far.
    reach = far / np.linalg.norm(filters, 2) - np.linalg.norm(centre)
    outer = white[np.sqrt(_squared_lengths(white)) > reach]
    lengths = _squared_lengths(project(outer, centre, filters))
    if (lengths - far**2).clip(0).sum() < HARM * n_samples:
        return np.zeros(n_samples, dtype=bool)

    # Find rough sources, from rows that are shrunk and so do no harm.
    shrunk = project(distinct, centre, filters)
    mean, step = _shrink_and_whiten(shrunk, radius)
    shrunk = project(shrunk, mean, step)
    rotation = pilot(shrunk)
    [negentropy] = negentropies(tails_and_skew(Sample([shrunk], tol=0), rotation[None]))
    del shrunk  # to save memory
    sources = project(white, centre, rotation @ step @ filters)

    # Without its loudest source an event is an ordinary row, up to the pilot's error.
    error = min(3 * np.sqrt(width / n_samples), MAX_ERROR)
    lengths, loudest = _squared_lengths(sources), abs(sources).max(axis=1)
    others = lengths - loudest**2
    stray = (lengths > far**2) & (others > (far / 3 + error * loudest) ** 2)
    # A stray goes now only if it is at least a tenth as far out as the worst. The rest
    # are judged again in the next round, by a pilot that is free of the worst.
    stray &= others > others.max(where=stray, initial=0) / 100

    # A false covariance turns two sources by an angle that falls with their curvature,
    # and the tails and skew that give them curvature grow as the root of negentropy.
    scales = np.sqrt(np.einsum("t,tk,tk->k", ~stray, sources, sources) / n_samples)
    glitches = sources[stray] / scales
    added = np.triu(glitches.T @ glitches, 1) / n_samples
    tolerated = HARM * np.add.outer(np.sqrt(negentropy), np.sqrt(negentropy))
    return stray & (abs(added) > tolerated).any()  # all the strays, or none


def dominant_rows(white: Array) -> Array:
    """Flag the far rows of a white view, if they hold most of a column's variance."""
    far = _squared_lengths(white) > far_length(white.shape[1]) ** 2
    return far & ((white[far] ** 2).sum(axis=0).max() > len(white) / 2)


def _without_padding(white: Array) -> Array:
    """Keep one copy of each repeated row, since a recording may be padded with them.

    If most rows are repeats, the data is discrete or mostly silent, and all are kept.
    """
    keys = white @ np.cos(np.arange(white.shape[1]))  # equal only for equal rows
    if 0 < np.mean(np.diff(np.sort(keys)) == 0) < 0.5:
        return white[np.sort(np.unique(keys, return_index=True)[1])]
    return white


def _robust_whitening(white: Array, radius: float) -> tuple[Array, Array]:
    """Shrink and whiten in turn until little moves; return the centre and filters."""
    centre, filters = np.zeros(white.shape[1]), np.eye(white.shape[1])
    rows = white.copy(order="F")
    for _ in range(SHRINKINGS):
        mean, step = _shrink_and_whiten(rows, radius)
        centre, filters = centre + np.linalg.solve(filters, mean), step @ filters
        if np.linalg.norm(step, 2) ** 2 < 1 + HARM:
            break
        rows = project(white, centre, filters)
    return centre, filters


def _shrink_and_whiten(rows: Array, radius: float) -> tuple[Array, Array]:
    """Shrink the `rows` in place to `radius` at most; return their mean and whitening.

    That keeps a row's direction, so a true event stays on its source.
    """
    lengths = _squared_lengths(rows)
    long = np.flatnonzero(lengths > radius**2)
    rows[long] *= radius / np.sqrt(lengths[long, None])
    mean = rows.mean(axis=0)
    return mean, inverse_root(rows.T @ rows / len(rows) - np.outer(mean, mean))


def _squared_lengths(rows: Array) -> Array:
    return np.einsum("tk,tk->t", rows, rows)


def warn_glitches(rows: Array, name: str) -> None:
    """Name the rows that were set aside, if there are any."""
    if rows.size:
        warn(
            f"Outliers in {name} would bend its sources, so the fit sets aside rows "
            f"{rows[:5].tolist()} ({len(rows)} in all). They are listed in outliers_. "
            "If they are no glitches, pass outliers='keep'."
        )
