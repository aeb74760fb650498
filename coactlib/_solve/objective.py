"""What a solver needs to know of the thing that it minimises."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .._base.views import Array
from .products import products
from .sample import OfTile, Sample

DENSITIES: dict[str, type["Objective"]] = {}  # by the names that `density=` takes


class Loss(NamedTuple):
    """An objective at given rotations and parameters."""

    value: float  # for one row, on average
    score: OfTile  # its derivative by each source in each row
    by_parameters: Array = np.empty(0)
    cross: Array | None = None  # E[score y'], if it did not need a second sweep


class Objective:
    """A loss for the groups' sources, such as a negative log-density.

    A subclass needs only `value` and `score`, in NumPy or compiled, and a `name` makes
    it a choice for `density=`. Both methods take sources `y` of shape (n_views, width,
    rows), which are 0 where a view lacks a group. A loss that is no plain mean over the
    rows, or that has `parameters` to learn, writes `loss` in their place.
    """

    name: ClassVar[str]
    heavy_tails_only = False  # if so, a fit warns of light tails and skew
    parameters: Array = np.empty(0)

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            DENSITIES[cls.name] = cls

    def __init__(self, sample: Sample, *_: Any) -> None:
        """Take the sample, and ignore the starting rotations and `nu`."""
        self.sample = sample

    def value(self, y: Array) -> float:
        """Return the loss, summed over the groups and the rows."""
        raise NotImplementedError

    def score(self, y: Array) -> Array:
        """Return the derivative of `value` by each entry of `y`."""
        raise NotImplementedError

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Rotate the sample, and measure the loss and its gradient in one sweep."""

        def sums(y: Array) -> Array:
            return np.append(products(self.score(y), y), y.dtype.type(self.value(y)))

        means = self.sample.glance(rotations, sums)
        return Loss(means[-1], self.score, cross=means[:-1].reshape(rotations.shape))

    def slopes(self, loss: Loss, y: Array) -> Iterator[Array]:
        """Yield the derivative of ``score[j:]`` by ``y[j]``, for each view j in turn.

        Here it is found by a difference.
        """
        nudge, score = np.finfo(y.dtype).eps ** 0.4, loss.score(y)
        for j in range(len(y)):
            nudged = y.copy()
            nudged[j] += nudge
            yield (loss.score(nudged)[j:] - score[j:]) / nudge

    def bends(self, loss: Loss, y: Array) -> Array:
        """Sum each group's `slopes` times each group's y[i] y[j], for all i >= j.

        If no view affects another, the sums for i = j are enough.
        """
        slopes = enumerate(self.slopes(loss, y))
        return np.vstack([products(slope, y[j:] * y[j]) for j, slope in slopes])

    def newton_step(self, parameters: Array, gradient: Array) -> Array:
        """Multiply by an approximate inverse Hessian of the parameters."""
        return gradient

    def move(self, parameters: Array, step: Array) -> Array:
        """Take a step, and stay among the valid parameters."""
        return parameters

    def describe(self, parameters: Array) -> dict[str, Array]:
        """Return what was learned of each group, such as its "R" and "nu"."""
        return {}
