"""What a solver minimises, and the angles by which it moves.

A step turns each pair of sources (k, m) of each view i by a small angle:

    y[i, k] += angle y[i, m],    y[i, m] -= angle y[i, k].

By the chain rule, the loss then changes by the angle times

    E[score[i, k] y[i, m]] - E[score[i, m] y[i, k]].

So the matrices ``cross = E[score y']`` hold the gradient by every angle (Section 5.3).
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from .._stats import Array
from .tiles import Sample


class Loss(NamedTuple):
    """An objective's value and derivatives, at given rotations.

    Attributes
    ----------
    value : float
    cross : ndarray of shape (n_views, width, width)
        Entry [i, k, m] is E[score[i, k] y[i, m]].
    score : callable
        From a tile's sources y to their scores, of the same shape.
    slopes : callable
        From y to the derivatives of the scores, for the Hessian. It yields for each
        view j the derivative of ``score[j:]`` by ``y[j]``, within each group.
    by_parameters : ndarray of shape (n_parameters,)
    coupled : bool
        False if no view affects another, as in ICA. `slopes` then yields one array: the
        derivative of each score by its own source.
    """

    value: float
    cross: Array
    score: Callable[[Array], Array]
    slopes: Callable[[Array], Iterable[Array]]
    by_parameters: Array = np.empty(0)
    coupled: bool = True


class Point(NamedTuple):
    """A place in the search, with the loss and its gradient there.

    A gradient, like a step, is one flat vector: the angles, and then the parameters.
    """

    objective: "Objective"
    rotations: Array
    parameters: Array
    loss: Loss
    gradient: Array


class Objective:
    """A loss of the sample's sources. A subclass needs to write only `loss`.

    The methods after `evaluate` are for an objective that learns parameters of its own
    beside the rotations. Only `Student` does; for the others, `parameters` is empty.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Measure the loss and its derivatives, in one or two sweeps."""
        raise NotImplementedError

    def evaluate(self, rotations: Array, parameters: Array | None = None) -> Point:
        """Return the point at these rotations; without `parameters`, guess those."""
        parameters = self.guess(rotations) if parameters is None else parameters
        loss = self.loss(rotations, parameters)
        gradient = np.append(by_angle(loss.cross, self.sample), loss.by_parameters)
        return Point(self, rotations, parameters, loss, gradient)

    def guess(self, rotations: Array) -> Array:
        """Return the parameters from which a search starts."""
        return np.empty(0)

    def newton_step(self, parameters: Array, gradient: Array) -> Array:
        """Multiply the gradient by an approximate inverse Hessian of the parameters."""
        return gradient

    def move(self, parameters: Array, step: Array) -> Array:
        """Take a step, and stay among the valid parameters."""
        return parameters

    def describe(self, point: Point) -> dict[str, Array]:
        """Return what was learned of each group, such as its "R" and "nu"."""
        return {}


@cache
def pairs(width: int) -> tuple[Array, Array]:
    """Return the indices k and m of all pairs with k < m."""
    return np.triu_indices(width, 1)


def by_angle(cross: Array, sample: Sample) -> Array:
    """Return the gradient by the angles, of shape (n_pairs, n_views)."""
    k, m = pairs(sample.width)
    return ((cross - cross.mT) * sample.searched[:, None])[:, k, m].T


def turn(rotations: Array, angles: Array) -> Array:
    """Turn every pair of sources by its angle, and return the new rotations.

    With the angles in an antisymmetric matrix A, the step above is I + A, which is only
    nearly a rotation. The Cayley transform inv(I - A/2) (I + A/2) is exactly one, and
    it equals 2 inv(I - A/2) - I.
    """
    n_views, width, _ = rotations.shape
    upper = np.zeros_like(rotations)
    upper[:, *pairs(width)] = angles.reshape(-1, n_views).T
    A = upper - upper.mT
    return 2 * np.linalg.solve(np.eye(width) - A / 2, rotations) - rotations


def redistribute(values: Array, before: Array, after: Array) -> Array:
    """Pass the sources' `values`, (n_views, width), on to those of other rotations.

    Each new source is a mixture of the old ones, and gets its share of their values.
    """
    return np.einsum("ikm,im->ik", (after @ before.mT) ** 2, values)
