"""Objectives that are a plain mean over the rows, such as a negative log-density."""

from collections.abc import Callable, Iterator

import numpy as np

from .._stats import Array
from .objective import Loss, Objective


class Density(Objective):
    """A subclass needs to write only `value_and_score`."""

    def value_and_score(self, y: Array) -> tuple[float, Array]:
        """Return the loss, summed over a tile's groups and rows, and its score."""
        raise NotImplementedError

    def score(self, y: Array) -> Array:
        return self.value_and_score(y)[1]

    def slopes(self, y: Array) -> Iterator[Array]:
        return numerical_slopes(self.score, y)

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Measure the loss and its gradient in one sweep."""

        def sums(y: Array) -> tuple[float, Array]:
            value, score = self.value_and_score(y)
            return value, score @ y.mT

        value, cross = self.sample.mean(sums, rotations)
        return Loss(value, cross, self.score, self.slopes)


class Sqrt(Density):
    """Eq. (8) of the paper, with G(u) = -sqrt(0.1 + u)."""

    offset = 0.1

    def root(self, y: Array) -> Array:
        """Return sqrt(offset + the sum of a group's squares), shape (width, rows)."""
        return np.sqrt(self.offset + np.einsum("ikt,ikt->kt", y, y))

    def value_and_score(self, y: Array) -> tuple[float, Array]:
        root = self.root(y)
        return root.sum(), y / root

    def slopes(self, y: Array) -> Iterator[Array]:
        """Give the score's derivatives in closed form, which is faster."""
        q = 1 / self.root(y)
        score = y * q
        for j in range(len(y)):
            slopes = score[j:] * (-q * score[j])
            slopes[0] += q
            yield slopes


class SoftAbs(Sqrt):
    """For one view, the mean of sqrt(1 + y^2), which the FastICA solver works on."""

    offset = 1.0


def numerical_slopes(score: Callable[[Array], Array], y: Array) -> Iterator[Array]:
    """Yield the derivative of ``score(y)[j:]`` by ``y[j]``, by finite differences."""
    nudge, before = np.finfo(y.dtype).eps ** 0.4, score(y)
    for j in range(len(y)):
        nudged = y.copy()
        nudged[j] += nudge
        yield (score(nudged)[j:] - before[j:]) / nudge
