"""Find the few rows that would decide a view's covariance, and with it every source.

Heavy tails and rare events do no harm, since their far rows lie along the sources. A
glitch lies along none, and as sources must be uncorrelated, it bends them all. This is
the algorithm in Section L.4 of the book, and `find` has its steps.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from .._solve import lbfgs, search
from .._solve.contrast import Negentropy, negentropies
from .._solve.kernels import own_sums
from .._solve.tiles import Sample
from .._stats import Array, divisors, squared_lengths, standardise, whiten_by
from .._validation import some, warn
from .._whiten import View

MAX_ERROR = 0.2  # radians: a row that is further from every source is no event
# In white data every variance is 1, and HARM is the least change to one that matters.
HARM = 0.1
WILD = 4  # a standard score that an ordinary value hardly reaches
# A negentropy of a third of a Laplace source's. Chance adds about 1 / rows to any.
NOISE = 0.012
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
    sample = Sample([white])
    start = search.random_start(sample, np.random.default_rng(0))
    return lbfgs.minimise(Negentropy(sample), start, PILOT).point.rotations[0]


def find(view: View, white: Array, pilot: Pilot) -> Array:
    """Flag the glitches among the `white` rows of a view."""
    white, rank_without = white[:, : view.n_searched], 0
    if not (far := _far_rows(white)).any():
        return far
    if (spikes := _spikes(view.X, far)).any():
        return spikes
    # Far rows can hide other dimensions, from PCA or beneath their own rounding error.
    # If the rank is higher without them, search all of it.
    with suppress(ValueError):  # the other rows may be constant
        others = view.without(far)._replace(X=view.X)
        if (rank_without := others.rank) > view.rank:
            white = others.white()
    sources = _rough_sources(white, pilot)
    # Many far rows are a burst of noise only if they are about Gaussian, and the other
    # rows can do without them. Otherwise they may be the signal, with silence between.
    # Then only those count as far that stand out even among them.
    gaussian = _negentropies(sources[far]).mean() < NOISE + 1 / far.sum()
    burst = gaussian and rank_without >= view.rank
    far &= burst | (squared_lengths(sources) > far_length(white.shape[1]) ** 2)
    # Whitening can stretch a burst along one line, so that few of its rows seem stray.
    return _harmful_strays(sources, far, many=0.05 if burst else 0.5)


def _far_rows(white: Array) -> Array:
    """Flag the rows that lie far beyond the ordinary ones, unless they add little.

    Many wild rows mask each other: they inflate the variance, and then none is far. So
    we whiten again by the short rows alone. That cuts off heavy tails too, which we
    then let back in, as far as they reach without a gap.
    """
    (rows, width), distinct = white.shape, _without_padding(white)
    lengths, far = squared_lengths(white), far_length(width)
    for limit in width**0.5 + 1, far, far, far, far:
        white = whiten_by(white[distinct & (lengths < limit**2)], white)
        lengths = squared_lengths(white)
        # Among many rows, heavy tails reach somewhat past `far`, so we allow for that.
        if (lengths - far**2 - min(far**2, rows / 100)).clip(0).sum() < HARM * rows:
            return np.zeros(rows, dtype=bool)
    return lengths > far**2


def _spikes(X: Array, far: Array) -> Array:
    """Flag those `far` rows that are a fault of one sensor, such as a spike or a -999.

    These all point the same way, so a pilot would take them for a source. But a source
    shows in several columns, unless it has a column to itself. So we look for a column
    that is wild alone, although in the ordinary rows it depends on the others.
    """
    ordinary, found = X[~far].astype(float, copy=False), far.copy()
    scores = (X[far] - ordinary.mean(axis=0)) / divisors(ordinary.std(axis=0))
    wild = abs(scores) > WILD
    alone = scores * wild * (wild.sum(axis=1, keepdims=True) == 1)
    # A suspect is a column that owes most of its variance to such rows.
    faulty = (2 * alone**2 - scores**2).sum(axis=0) > len(ordinary)
    for j in np.flatnonzero(faulty):
        moved = abs(alone[:, j] @ scores) > WILD * np.linalg.norm(alone[:, j])
        # Sum the squared correlations of its values, and of their squares, with the
        # other columns'. Chance gives each about 1 / len(X).
        features = standardise(standardise(ordinary) ** [[[1]], [[2]]], axis=1)
        coupling = (np.mean(features[..., [j]] * features, axis=1) ** 2).sum() - 2
        faulty[j] = moved.sum() == 1 and coupling > max(6 * len(faulty) / len(X), 0.005)
    found[far] = wild[:, faulty].any(axis=1) & ~wild[:, ~faulty].any(axis=1)
    return found


def _rough_sources(white: Array, pilot: Pilot) -> Array:
    """Separate the rows by the pilot, with long rows shrunk so that they do no harm.

    Shrinking keeps a row's direction, so a true event stays on its source. Each time we
    whiten the shrunk rows, the long ones grow again, so we repeat until little moves.
    """
    distinct, far = _without_padding(white), far_length(white.shape[1])
    # Four rows of this length add no more than HARM, yet ordinary rows are shorter.
    radius = np.clip(np.sqrt(HARM * len(white)) / 2, far / 3 + 1, far)
    for _ in range(SHRINKINGS):
        lengths = squared_lengths(white).clip(radius**2)
        shrunk = white[distinct] * (radius / np.sqrt(lengths[distinct, None]))
        white = whiten_by(shrunk, white)
        if (squared_lengths(white) < (1 + HARM) * lengths).all():
            break
    return white @ pilot(whiten_by(shrunk, shrunk)).T


def _harmful_strays(sources: Array, far: Array, many: float) -> Array:
    """Flag the `far` rows that lie along none of the sources, if they bend them.

    If their share is above `many`, the rest lie along a source by chance, and go too.
    """
    n_samples, width = sources.shape
    error, limit = min(3 * np.sqrt(width / n_samples), MAX_ERROR), far_length(width)

    # Without its loudest source an event is an ordinary row, up to the pilot's error.
    # We test that in the units of the ordinary rows, and again with the events counted
    # in each source's variance, since two events of sparse sources may coincide.
    stray, scales = far, np.sqrt(squared_lengths(sources)[~far].mean() / width)
    for _ in range(2):
        sources /= scales
        lengths, loudest = squared_lengths(sources), abs(sources).max(axis=1)
        others, allowed = lengths - loudest**2, limit / 3 + error * loudest
        stray = stray & (lengths > limit**2) & (others > allowed**2)
        if stray.sum() > many * far.sum():
            stray, others = far, lengths
        scales = np.sqrt(np.mean(sources[~stray] ** 2, axis=0))
    tolerated = HARM * np.sqrt(_negentropies(sources[~stray]))
    # A stray goes now only if it is at least a tenth as far out as the worst. The rest
    # are judged again in the next round, by a pilot that is free of the worst.
    stray = stray & (others > others.max(where=stray, initial=0) / 100)

    # A false covariance turns two sources by an angle that falls with their curvature,
    # and the tails and skew that give them curvature grow as the root of negentropy.
    glitches = sources[stray] / scales
    added = np.triu(glitches.T @ glitches, 1) / n_samples
    return stray & (abs(added) > tolerated + tolerated.T).any()  # all strays, or none


def _negentropies(rows: Array) -> Array:
    """Return each column's distance from a Gaussian, in the shape (1, width)."""
    return negentropies(own_sums(standardise(rows).T.copy()[None]) / len(rows))


def _without_padding(white: Array) -> Array:
    """Flag one copy of each repeated row, since a recording may be padded with them.

    If most rows are repeats, the data is discrete or mostly silent, and all count.
    """
    keys = white @ np.cos(np.arange(white.shape[1]))  # equal only for equal rows
    if 0 < np.mean(np.diff(np.sort(keys)) == 0) < 0.5:
        return np.isin(np.arange(len(keys)), np.unique(keys, return_index=True)[1])
    return np.ones(len(keys), dtype=bool)


def warn_glitches(flags: Array, name: str) -> None:
    """Name the rows that were set aside, if there are any."""
    if flags.any():
        warn(
            f"Outliers in {name} would bend its sources, so the fit sets aside rows "
            f"{some(flags)}. They are listed in outliers_. If they are no glitches, "
            "pass outliers='keep'."
        )
