"""A place in the search: how it is evaluated, and how a step leads to the next.

A step turns each pair of sources (k, l) of each view i by a small angle,

    y[i, k] += angle y[i, l],    y[i, l] -= angle y[i, k],

and moves the objective's own parameters. Gradients and steps are flat vectors: the
angles, shape (n_pairs, n_views), then the parameters.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .objective import Loss, Objective
from .products import products
from .sample import Sample


class Point(NamedTuple):
    """A place in the search, with what one pass over the data says about it."""

    rotations: Array
    parameters: Array
    loss: Loss
    cross: Array  # (n_views, width, width) E[score[i, k] y[i, l]]
    gradient: Array


@cache
def pairs(width: int) -> tuple[Array, Array]:
    """Return the indices k and l of all pairs with k < l."""
    return np.triu_indices(width, 1)


def by_angle(cross: Array, sample: Sample) -> Array:
    """Turn products of scores and sources into the flat gradient by the angles."""
    k, m = pairs(sample.width)
    skew = (cross - cross.mT) * sample.free[:, None]
    flat = skew.reshape(*skew.shape[:-2], -1).take(k * sample.width + m, axis=-1)
    return flat.mT.reshape(*cross.shape[:-3], -1)


def evaluate(objective: Objective, rotations: Array, parameters: Array) -> Point:
    """Make one pass over the data, for the loss and its gradient."""
    loss = objective.loss(rotations, parameters)
    if (cross := loss.cross) is None:
        cross = objective.sample.mean(lambda y: products(loss.score(y), y))
    gradient = np.concatenate([by_angle(cross, objective.sample), loss.by_parameters])
    return Point(rotations, parameters, loss, cross, gradient)


def turn(rotations: Array, angles: Array) -> Array:
    """Apply the Cayley transform of the angles, which is exactly a rotation."""
    backwards = _half_back(angles.reshape(-1, len(rotations)), rotations.shape[1])
    return 2 * np.linalg.solve(backwards, rotations) - rotations


@kernel
def _half_back(angles: Array, width: int) -> Array:
    """Return I - A / 2 for each view, with its angles in the antisymmetric A."""
    result = np.ones((angles.shape[1], width, width))
    for i, matrix in enumerate(result):
        pair = 0
        for k in range(width):
            for m in range(k + 1, width):
                matrix[k, m], matrix[m, k] = -angles[pair, i] / 2, angles[pair, i] / 2
                pair += 1
    return result


def turned(before: Array, after: Array) -> float:
    """Return about the largest angle between two sets of rotations, if it is small."""
    return float(abs(after @ before.mT - np.eye(after.shape[1])).max())
