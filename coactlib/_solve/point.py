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
    gradient = ((cross[..., k, m] - cross[..., m, k]) * sample.free[:, m]).mT
    return gradient.reshape(*cross.shape[:-3], -1)


def evaluate(objective: Objective, rotations: Array, parameters: Array) -> Point:
    """Make one pass over the data: a sweep for the loss, and one for its gradient."""
    loss = objective.loss(rotations, parameters)
    cross = objective.sample.mean(lambda y: products(loss.score(y), y))
    gradient = np.concatenate([by_angle(cross, objective.sample), loss.by_parameters])
    return Point(rotations, parameters, loss, cross, gradient)


def turn(rotations: Array, angles: Array) -> Array:
    """Apply the Cayley transform of the angles, which is exactly a rotation."""
    n_views, width, _ = rotations.shape
    k, m = pairs(width)
    half = np.zeros_like(rotations)
    half[:, k, m] = angles.reshape(-1, n_views).T / 2
    return 2 * np.linalg.solve(np.eye(width) - half + half.mT, rotations) - rotations


def turned(before: Array, after: Array) -> float:
    """Return about the largest angle between two sets of rotations, if it is small."""
    return float(abs(after @ before.mT - np.eye(after.shape[1])).max())
