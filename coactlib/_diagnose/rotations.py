"""Find returned components whose rotation the data leaves open.

There is one principle: a source is open if its standard error is large. Each block of
rows pulls on every angle with its share of the contrast's gradient. Divided by the
curvature, that is how far it turns the sources, and the squares add up to the variance
(the infinitesimal jackknife). Blocks allow for rows that are not independent.
"""

import numpy as np

from .._base.limits import warn
from .._base.views import Array
from .._solve.curvature import Curvature
from .._solve.negentropy import Negentropy, flattening
from .._solve.objective import Objective
from .._solve.point import Point, by_angle, pairs, turned
from .._solve.route import ROUGH_TOL
from .._solve.sample import Sample

BLOCKS = 32
OPEN = 0.06  # a squared error that leaves a correlation of 0.97 with the true source
# The curvature that a search can find in one view of Gaussian noise, times the number
# of rows. The benchmarks count the warnings that this leaves false or missing.
CHANCE = 28
SLOW = 0.25  # the share of the variance between blocks at which drift is suspected


def squared_errors(
    contrast: Objective, point: Point, curvature: Curvature | None = None
) -> Array:
    """Return each source's expected squared error, of shape (n_views, width).

    The `point` must be the last that was evaluated. A solver's `curvature` serves if it
    was measured close by.
    """
    sample = contrast.sample
    if curvature is None or turned(curvature.rotations, point.rotations) > ROUGH_TOL:
        curvature = Curvature(contrast, point)
    # Each block's pull along the curvature's axes: (n_pairs, n_blocks, n_views).
    pulls = _pulls(sample, point).swapaxes(0, 1) @ curvature.vectors

    chance = _chance_curvature(sample, point, curvature.vectors)
    evident = (curvature.values - chance).clip(0)
    turns = pulls / np.hypot(evident, 1 / sample.n_samples)[:, None]
    variances = ((turns @ curvature.vectors.mT) ** 2).sum(axis=1)
    errors = np.zeros((sample.width, sample.n_views))
    for groups in pairs(sample.width):
        np.add.at(errors, groups, variances)
    return errors.T


def _pulls(sample: Sample, point: Point) -> Array:
    """Return each block's share of the gradient, (n_blocks, n_pairs, n_views)."""
    own = np.einsum("ikk->ik", point.cross)[..., None].astype(sample.real)
    count = min(BLOCKS, sample.n_samples)
    rows = np.concatenate(sample.sources, axis=2)[..., sample.n_samples % count :]

    def gradients(blocks: Array) -> Array:
        y = np.ascontiguousarray(blocks).reshape(*blocks.shape[:2], -1)
        score = point.loss.score(y) - own * y  # whitening undoes that part
        score, y = (a.reshape(blocks.shape).transpose(2, 0, 1, 3) for a in (score, y))
        return by_angle(score @ y.mT, sample)

    blocks = rows.reshape(*rows.shape[:2], count, -1)
    shares = np.array_split(blocks, min(count, len(sample.tiles)), axis=2)
    pulls = np.vstack(sample.team.map(gradients, shares), dtype=float)
    pulls = (pulls - pulls.mean(axis=0)) / sample.n_samples
    return pulls.reshape(count, -1, sample.n_views)


def _chance_curvature(sample: Sample, point: Point, axes: Array) -> Array:
    """Return the curvature on each axis that is no evidence, (n_pairs, n_views).

    Even in noise a search ends on a peak, and more views let it find a sharper one.
    The own term flattens the peak of a source that is far from Gaussian, and so it
    flattens by the same factor the part of that peak which is due to chance.
    """
    in_noise = CHANCE * sample.n_views**0.5 / sample.n_samples
    factors = flattening(Negentropy(sample).moments(point.rotations))
    k, m = pairs(sample.width)
    of_pairs = (factors[:, k] + factors[:, m]) / 2
    return in_noise * np.einsum("pia,ip->pa", axes**2, of_pairs)


def carried(values: Array, before: Array, after: Array) -> Array:
    """Share out the sources' `values`, (n_views, width), as the rotations change."""
    return np.einsum("ikl,il->ik", (after @ before.mT) ** 2, values)


def warn_open(errors: Array, views: list[Array], stds: list[Array]) -> None:
    """Name the components with large squared `errors`, of shape (k, n_views)."""
    if named := np.flatnonzero((errors > OPEN).any(axis=1)).tolist():
        where = np.flatnonzero((errors > OPEN).any(axis=0)).tolist()
        some = f" in views {where}" if len(where) < len(views) else ""
        advice = "Interpret only the others, use more rows, or lower n_components."
        if max(map(_slow_share, views, stds)) > SLOW:
            advice = (
                "The data changes slowly. If that is drift, it mixes with every "
                "source: remove it with a high-pass filter before you fit."
            )
        warn(
            f"Components {named} are too near to Gaussian, or too much alike, for this "
            f"much data{some}. The rotation among them is arbitrary or imprecise. "
            f"{advice}"
        )


def _slow_share(X: Array, std: Array) -> float:
    """Return the columns' mean share of variance between blocks, beyond chance."""
    count, varied = min(BLOCKS, len(X)), std > 0
    means = [block.mean(axis=0) for block in np.array_split(X, count)]
    return (np.var(means, axis=0)[varied] / std[varied] ** 2).mean() - count / len(X)
