"""Bring into a fit the strong correlations between views that it has missed.

A shared source may be spread thinly over many noisy sensors. If their noise is far from
Gaussian, the sensors themselves are a local maximum of the contrast, which a smooth
search cannot leave. CCA has no local maxima, so it can show where to jump.
"""

import numpy as np
from scipy.linalg import eigh

from .._stats import Array
from . import objective, tiles
from .contrast import Contrast

INVOLVED = 0.5  # a view jumps only if its weights have this share of the longest


def add_missed(contrast: Contrast, point: objective.Point) -> Array:
    """Make groups of missed canonical components, for as long as the contrast rises.

    Return the new rotations, or the point's own if nothing gains.
    """
    sample, rotations, best = contrast.sample, point.rotations, -point.loss.value
    for _ in range(sample.width):
        trial = _make_group(_missed_component(sample, rotations), sample) @ rotations
        value, _, _ = contrast.measure(trial)
        if value < best + 1 / sample.n_samples:  # a smaller gain means nothing
            break
        rotations, best = trial, value
    return rotations


def _missed_component(sample: tiles.Sample, rotations: Array) -> Array:
    """Run multi-set CCA on the correlations between sources of different groups.

    Return its first component, as weights on the sources, of shape (n_views, width).
    """

    def sums(y: Array) -> Array:
        stacked = y.reshape(-1, y.shape[2])
        return stacked @ stacked.T

    groups = np.tile(np.arange(sample.width), sample.n_views)
    missed = sample.mean(sums, rotations) * (groups[:, None] != groups)
    missed = missed[np.ix_(sample.searched.ravel(), sample.searched.ravel())]
    _, leading = eigh(missed, subset_by_index=[len(missed) - 1] * 2)
    weights = np.zeros(sample.searched.shape)
    weights[sample.searched] = leading[:, 0]
    return weights


def _make_group(weights: Array, sample: tiles.Sample) -> Array:
    """Return for each view a reflection that makes the `weights` one of its sources.

    They replace the group that is most like them, and the others move very little.
    """
    lengths = np.linalg.norm(weights, axis=1)
    involved = np.flatnonzero(lengths >= INVOLVED * lengths.max())
    group = (weights[:, : sample.n_searched[involved].min()] ** 2).sum(axis=0).argmax()
    reflections = np.tile(np.eye(sample.width), (sample.n_views, 1, 1))
    for i in involved:
        # A mirror with this normal swaps the weights and the group's axis, up to sign.
        normal = weights[i] / lengths[i]
        normal[group] += np.copysign(1, normal[group])
        reflections[i] -= 2 * np.outer(normal, normal) / (normal @ normal)
    return reflections
