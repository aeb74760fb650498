"""The loops over rows beneath the default objective, which numba compiles.

`@kernel` compiles a Python function to machine code, without changing what it means.
NumPy would write a new array for every operation. A *kernel* reads each number once,
and its innermost loop handles several rows with one instruction. All take one tile of
sources y, of shape (n_views, width, rows), and use these functions of each number:

    q = 1 / sqrt(1 + y^2)
    r = sqrt(1 + y^2) - GAUSSIAN_R    its size, centred so that sums round less
    u = y q                           the derivative of r

The derivative of u is q^3, and that of q^3 is -3 u q^4.

A kernel may use only constants and kernels from its own file, because numba's cache
notices no change to another.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from .._stats import Array

GAUSSIAN_R = 1.3545308064813153  # E[sqrt(1 + y^2)] for a standard normal y


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function, so that several threads can run it at once."""
    # These let sums be reordered, and allow the processor's quick 1 / sqrt.
    fastmath = {"reassoc", "contract", "arcp", "afn"}
    options: Any = {"nogil": True, "fastmath": fastmath, "error_model": "numpy"}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # no folder for the cache is writable
        return njit(**options)(function)


@kernel
def r_and_q(y: Any) -> tuple[Any, Any]:
    real = type(y)  # a plain 1 would turn single precision into double
    square = real(1) + y * y
    q = real(1) / np.sqrt(square)
    return square * q - real(GAUSSIAN_R), q


@kernel
def own_sums(y: Array) -> Array:
    """Sum r and y q over the rows, for each source; shape (2, n_views, width)."""
    n_views, width, rows = y.shape
    sums = np.empty((2, n_views, width))
    for i in range(n_views):
        for k in range(width):
            tails = skew = y.dtype.type(0)
            for t in range(rows):
                r, q = r_and_q(y[i, k, t])
                tails += r
                skew += y[i, k, t] * q
            sums[0, i, k], sums[1, i, k] = tails, skew
    return sums


@kernel
def pair_sums(y: Array) -> Array:
    """Sum z z' over the rows, where z is a group's n values y and then its n sizes r.

    The result has the shape (width, 2 n, 2 n). A source's y y and y r with itself are
    left at 0, since no term needs them.
    """
    n, width, rows = y.shape
    r, sums = np.empty((n, rows), y.dtype), np.zeros((width, 2 * n, 2 * n))
    for k, S in enumerate(sums):
        for i in range(n):
            rr = y.dtype.type(0)
            for t in range(rows):
                r[i, t], _ = r_and_q(y[i, k, t])
                rr += r[i, t] * r[i, t]
            S[n + i, n + i] = rr
            for j in range(i):
                yy = yr = ry = rr = y.dtype.type(0)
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
def score(M: Array, weights: Array, y: Array) -> Array:
    """Differentiate by each source, in each row, this function of its group k:

        z' M[k] z / 2 + sum over i of (weights[0, i, k] r_i + weights[1, i, k] u_i).

    Here z is as in `pair_sums`. `M` and `weights` are a loss's derivatives by the means
    of z z' / 2, r and u, so by the chain rule the result is that loss's score. Each
    M[k] is symmetric, and 0 where `pair_sums` is. `by_yr` is its entry for y_i r_j.
    """
    n, width, rows = y.shape
    r, u = np.empty((n, rows), y.dtype), np.empty((n, rows), y.dtype)
    result = np.empty_like(y)
    for k in range(width):
        for i in range(n):  # the terms of one source alone
            by_r, by_u, by_rr = weights[0, i, k], weights[1, i, k], M[k, n + i, n + i]
            for t in range(rows):
                ri, q = r_and_q(y[i, k, t])
                ui = y[i, k, t] * q
                r[i, t], u[i, t] = ri, ui
                result[i, k, t] = (by_r + by_rr * ri) * ui + by_u * q * q * q
        for i in range(n):  # the terms that it shares with a partner j
            for j in range(n):
                if j == i:
                    continue
                by_yy, by_yr = M[k, i, j], M[k, i, n + j]
                by_ry, by_rr = M[k, n + i, j], M[k, n + i, n + j]
                for t in range(rows):
                    yj, rj = y[j, k, t], r[j, t]
                    through_r = u[i, t] * (by_ry * yj + by_rr * rj)
                    result[i, k, t] += by_yy * yj + by_yr * rj + through_r
    return result


@kernel
def slopes(M: Array, weights: Array, y: Array, j: int) -> Array:
    """Differentiate ``score(M, weights, y)[j:]`` by ``y[j]``, within each group."""
    n, width, rows = y.shape
    q, by_r = np.empty((n, rows), y.dtype), np.empty(rows, y.dtype)
    result = np.empty((n - j, width, rows), y.dtype)
    for k in range(width):
        by_r[:] = weights[0, j, k]  # will be the whole factor of u_j in j's score
        for i in range(n):
            by_yr, by_rr = M[k, i, n + j], M[k, n + i, n + j]
            for t in range(rows):
                r, q[i, t] = r_and_q(y[i, k, t])
                by_r[t] += by_yr * y[i, k, t] + by_rr * r
        for i in range(j, n):  # the terms in which y_j and r_j change
            by_yy, by_yr = M[k, i, j], M[k, i, n + j]
            by_ry, by_rr = M[k, n + i, j], M[k, n + i, n + j]
            for t in range(rows):
                ui, uj = y[i, k, t] * q[i, t], y[j, k, t] * q[j, t]
                result[i - j, k, t] = by_yy + by_yr * uj + ui * (by_ry + by_rr * uj)
        by_u = y.dtype.type(3) * weights[1, j, k]
        for t in range(rows):  # in j's own score, u_j and q_j^3 change too
            skew = by_u * y[j, k, t] * q[j, t] ** 2
            result[0, k, t] += q[j, t] ** 3 * (by_r[t] - skew)
    return result
