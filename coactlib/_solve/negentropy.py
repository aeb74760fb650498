"""The own term: how far one source is from a Gaussian.

With r = sqrt(1 + y^2), the *tails* are E[r] less a Gaussian's, negative if heavy, and
the *skew* is E[y / r]. Negentropy is about half the sum of their squares, each divided
by its variance under a Gaussian (Hyvärinen, 1998). We call that J, with less weight on
the skew. The own term is sqrt(KNEE^2 + 2 KNEE J) - KNEE. Near a Gaussian it equals J.
Far from one it grows as the root of J, so that no sparse source outweighs all else.
"""

from functools import partial
from typing import Any

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .objective import Loss, Objective
from .products import products

GAUSSIAN_R = 1.3545308064813153  # E[r] for a standard normal y
# The variances of r and y / r for it, less what 1, y and y^2 explain.
VARIANCES = np.array([0.0056954596421, 0.0252187882793])[:, None, None]
SKEW_WEIGHT = 1 / 3  # 0.4 can mix a rhythm with its harmonic, and 0.25 binary sources
KNEE = 0.008  # the book's J_0: well beyond it, the own term grows as a square root


def negentropies(moments: Array) -> Array:
    """Return J for each source, from tails and skew of shape (2, n_views, width)."""
    tails, skew = moments**2 / VARIANCES
    return (tails + SKEW_WEIGHT * skew) / 2


def flattening(moments: Array) -> Array:
    """Return the own term's derivative by J: 1 for a Gaussian, and less for others."""
    return 1 / np.sqrt(1 + 2 * negentropies(moments) / KNEE)


def own_terms(moments: Array) -> tuple[Array, Array]:
    """Return each source's own term, and its derivatives by the tails and skew."""
    factors = flattening(moments)
    slopes = factors * moments / VARIANCES
    slopes[1] *= SKEW_WEIGHT
    return KNEE / factors - KNEE, slopes


class Negentropy(Objective):
    """The own terms alone, which is ICA of each view."""

    def moments(self, rotations: Array) -> Array:
        """Rotate the sample; return the tails and skew, shape (2, n_views, width)."""
        return self.sample.rotate(rotations, _sums) * self.sample.members

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Rotate the sample and measure the loss."""
        own, weights = own_terms(self.moments(rotations))
        return Loss(-own.sum(), partial(_score, -weights.astype(self.sample.real)))

    def bends(self, loss: Any, y: Array) -> Array:
        """Use the score's derivatives in closed form: no view affects another."""
        return products(_slopes(*loss.score.args, y), y * y)


@kernel
def _sums(y: Array) -> Array:
    n_views, width, rows = y.shape
    real = y.dtype.type  # a plain 1 would turn single precision into double
    sums = np.empty((2, n_views, width))
    for i in range(n_views):
        for k in range(width):
            tails = skew = real(0)
            for t in range(rows):
                square = real(1) + y[i, k, t] * y[i, k, t]
                q = real(1) / np.sqrt(square)
                tails += square * q - real(GAUSSIAN_R)
                skew += y[i, k, t] * q
            sums[0, i, k], sums[1, i, k] = tails, skew
    return sums


@kernel
def _score(weights: Array, y: Array) -> Array:
    n_views, width, rows = y.shape
    real = y.dtype.type
    score = np.empty_like(y)
    for i in range(n_views):
        for k in range(width):
            even, odd = weights[0, i, k], weights[1, i, k]
            for t in range(rows):
                q = real(1) / np.sqrt(real(1) + y[i, k, t] * y[i, k, t])
                score[i, k, t] = q * (even * y[i, k, t] + odd * q * q)
    return score


@kernel
def _slopes(weights: Array, y: Array) -> Array:
    n_views, width, rows = y.shape
    real = y.dtype.type
    slopes = np.empty_like(y)
    for i in range(n_views):
        for k in range(width):
            even, odd = weights[0, i, k], real(3) * weights[1, i, k]
            for t in range(rows):
                q = real(1) / np.sqrt(real(1) + y[i, k, t] * y[i, k, t])
                slopes[i, k, t] = q * q * q * (even - odd * y[i, k, t] * q * q)
    return slopes
