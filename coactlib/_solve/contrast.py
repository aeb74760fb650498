"""The default objective: each source's own term, and each group's shared term.

Both are small functions of a few moments of the sources y and their sizes
r = sqrt(1 + y^2): see `negentropy` and `shared`. This file measures those moments, and
carries the derivatives by them back to each row.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .negentropy import GAUSSIAN_R, own_terms
from .objective import Loss, Objective
from .shared import shared_terms
from .tails import fit_nu

OWN_WEIGHT = 0.5  # more neglects the couplings of real data; less costs precision


class Contrast(Objective):
    """The own terms, weighted, plus the shared terms."""

    name = "auto"

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Rotate the sample and measure the loss."""
        sample, n = self.sample, self.sample.n_views
        sums = sample.rotate(rotations, _sums)
        products, means, skew = sums[:, :-2], sums[:, -2], sums[:, -1, :n]
        own, weights = own_terms(np.array([means[:, n:].T, skew.T]) * sample.members)

        S = products - means[..., None] * means[:, None]
        shared, by_S = shared_terms(S, sample.searched, sample.n_samples)
        value = OWN_WEIGHT * own.sum() + shared

        M = -2 * by_S  # the loss changes with the features f as M (f - means)
        weights *= -OWN_WEIGHT
        weights[0] -= np.einsum("kij,kj->ik", M[:, n:], means)
        given = (np.ascontiguousarray(a, sample.real) for a in (M, weights))
        return Loss(-value, partial(_score, *given))

    def slopes(self, loss: Any, y: Array) -> Iterator[Array]:
        """Give the score's derivatives in closed form, which is faster."""
        return (_slopes(*loss.score.args, y, j) for j in range(len(y)))

    def describe(self, parameters: Array) -> dict[str, Array]:
        """Describe each group's tails by the Student density that fits it best."""
        return {"nu": fit_nu(self.sample)}


@kernel
def _root(y: Any) -> tuple[Any, Any]:
    """Return r = sqrt(1 + y^2) - GAUSSIAN_R, and q = 1 / sqrt(1 + y^2)."""
    real = type(y)
    square = real(1) + y * y
    q = real(1) / np.sqrt(square)
    return square * q - real(GAUSSIAN_R), q


@kernel
def _sums(y: Array) -> Array:
    """For each group, sum f f' for f = (y, r), then f, and then y q.

    A source's y y and y r with itself are left at 0, since no term needs them.
    """
    n, width, rows = y.shape
    real = y.dtype.type
    r, sums = np.empty((n, rows), y.dtype), np.zeros((width, 2 * n + 2, 2 * n))
    for k in range(width):
        S = sums[k]
        for i in range(n):
            tails = skew = rr = real(0)
            for t in range(rows):
                a = y[i, k, t]
                b, q = _root(a)
                r[i, t], tails, skew, rr = b, tails + b, skew + a * q, rr + b * b
            S[-2, n + i], S[-1, i] = tails, skew  # y itself sums to 0 over all tiles
            S[n + i, n + i] = rr
            for j in range(i):
                yy = yr = ry = rr = real(0)
                for t in range(rows):
                    yy += y[i, k, t] * y[j, k, t]
                    yr += y[i, k, t] * r[j, t]
                    ry += r[i, t] * y[j, k, t]
                    rr += r[i, t] * r[j, t]
                S[i, j] = S[j, i] = yy
                S[i, n + j] = S[n + j, i] = yr
                S[n + i, j] = S[j, n + i] = ry
                S[n + i, n + j] = S[n + j, n + i] = rr
    return sums


@kernel
def _score(M: Array, weights: Array, y: Array) -> Array:
    """Apply the chain rule, from the derivatives by y, r and y q; r' is u = y q."""
    n, width, rows = y.shape
    r, u = np.empty((n, rows), y.dtype), np.empty((n, rows), y.dtype)
    score = np.empty_like(y)
    for k in range(width):
        for i in range(n):
            by_r, by_skew, rr = weights[0, i, k], weights[1, i, k], M[k, n + i, n + i]
            for t in range(rows):
                a = y[i, k, t]
                b, q = _root(a)
                r[i, t], u[i, t] = b, a * q
                score[i, k, t] = a * q * (by_r + rr * b) + q * q * q * by_skew
        for i in range(n):
            for j in range(n):
                if j == i:
                    continue
                yy, yr = M[k, i, j], M[k, i, n + j]
                ry, rr = M[k, n + i, j], M[k, n + i, n + j]
                for t in range(rows):
                    a, b = y[j, k, t], r[j, t]
                    score[i, k, t] += yy * a + yr * b + u[i, t] * (ry * a + rr * b)
    return score


@kernel
def _slopes(M: Array, weights: Array, y: Array, j: int) -> Array:
    """Differentiate ``score[j:]`` by ``y[j]``; the derivative of r is y q."""
    n, width, rows = y.shape
    q, by_r = np.empty((n, rows), y.dtype), np.empty(rows, y.dtype)
    slopes = np.empty((n - j, width, rows), y.dtype)
    for k in range(width):
        by_r[:], by_skew = weights[0, j, k], y.dtype.type(3) * weights[1, j, k]
        for i in range(n):
            yr, rr = M[k, i, n + j], M[k, n + i, n + j]
            for t in range(rows):
                r, q[i, t] = _root(y[i, k, t])
                by_r[t] += yr * y[i, k, t] + rr * r
        for i in range(j, n):
            yy, yr = M[k, i, j], M[k, i, n + j]
            ry, rr = M[k, n + i, j], M[k, n + i, n + j]
            for t in range(rows):
                u, v = y[i, k, t] * q[i, t], y[j, k, t] * q[j, t]
                slopes[i - j, k, t] = yy + yr * v + u * (ry + rr * v)
        for t in range(rows):
            skew = by_skew * y[j, k, t] * q[j, t] ** 2
            slopes[0, k, t] += q[j, t] ** 3 * (by_r[t] - skew)
    return slopes
