"""The paper's density for many views."""

from collections.abc import Iterator

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .objective import Loss, Objective


class Sqrt(Objective):
    """Eq. (8) of the paper, with G(u) = -sqrt(0.1 + u)."""

    name = "sqrt"
    heavy_tails_only = True
    offset = 0.1

    def value(self, y: Array) -> float:
        """Return the loss, summed over the groups and the rows."""
        return _value(self.offset, y)

    def score(self, y: Array) -> Array:
        """Return the derivative of `value` by each entry of `y`."""
        return _score(self.offset, y)

    def slopes(self, loss: Loss, y: Array) -> Iterator[Array]:
        """Give the score's derivatives in closed form, which is faster."""
        return (_slopes(self.offset, y, j) for j in range(len(y)))

    def own_slopes(self, y: Array) -> Array:
        """Sum each score's derivative by its own source, for the fixed-point solver."""
        return _own_slopes(self.offset, y)


class SoftAbs(Sqrt):
    """For one view, the mean of sqrt(1 + y^2), which the FastICA solver works on."""

    offset = 1.0


@kernel
def _squares(offset: float, y: Array, k: int, out: Array) -> None:
    """Fill `out` with `offset` plus the squares of group k's sources."""
    out[:] = offset
    for i in range(len(y)):
        for t in range(len(out)):
            out[t] += y[i, k, t] * y[i, k, t]


@kernel
def _inverse_roots(offset: float, y: Array, k: int, out: Array) -> None:
    """Fill `out` with one over the roots of `_squares`."""
    _squares(offset, y, k, out)
    for t in range(len(out)):
        out[t] = y.dtype.type(1) / np.sqrt(out[t])


@kernel
def _value(offset: float, y: Array) -> float:
    squares, total = np.empty(y.shape[2], y.dtype), 0.0
    for k in range(y.shape[1]):
        _squares(offset, y, k, squares)
        roots = y.dtype.type(0)
        for t in range(len(squares)):
            roots += np.sqrt(squares[t])
        total += roots
    return total


@kernel
def _score(offset: float, y: Array) -> Array:
    q, score = np.empty(y.shape[2], y.dtype), np.empty_like(y)
    for k in range(y.shape[1]):
        _inverse_roots(offset, y, k, q)
        for i in range(len(y)):
            for t in range(len(q)):
                score[i, k, t] = y[i, k, t] * q[t]
    return score


@kernel
def _slopes(offset: float, y: Array, j: int) -> Array:
    """Differentiate ``score[j:]`` by ``y[j]``."""
    q, slopes = np.empty(y.shape[2], y.dtype), np.empty_like(y[j:])
    for k in range(y.shape[1]):
        _inverse_roots(offset, y, k, q)
        for t in range(len(q)):
            slopes[0, k, t] = q[t] - q[t] * (q[t] * y[j, k, t]) ** 2
        for i in range(j + 1, len(y)):
            for t in range(len(q)):
                slopes[i - j, k, t] = -(q[t] ** 3) * y[j, k, t] * y[i, k, t]
    return slopes


@kernel
def _own_slopes(offset: float, y: Array) -> Array:
    q, sums = np.empty(y.shape[2], y.dtype), np.empty(y.shape[:2])
    for k in range(y.shape[1]):
        _inverse_roots(offset, y, k, q)
        for i in range(len(y)):
            total = y.dtype.type(0)
            for t in range(len(q)):
                total += q[t] - q[t] * (q[t] * y[i, k, t]) ** 2
            sums[i, k] = total
    return sums
