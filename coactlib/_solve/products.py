"""The product that takes most of a pass: each score with each source, over a tile.

OpenBLAS copies both factors before it multiplies them, which is dear for so small a
result. There is a way round that for each of two families of processors.
"""

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .threads import blas_kernels

AVX2, AVX512 = {"Haswell", "Zen"}, {"SkylakeX", "Cooperlake", "SapphireRapids"}
WIDEST = 100  # sources; with more, the copies cost little
SMALL = 1200  # entries of a result, up to which the kernels for AVX-512 copy nothing


def products(a: Array, b: Array) -> Array:
    """Return ``a @ b.mT`` for two arrays of shape (count, width, rows)."""
    if a.shape != b.shape:  # a kernel would read past the end
        raise ValueError(f"A score has shape {a.shape}, but its sources {b.shape}.")
    a, width = np.ascontiguousarray(a, b.dtype), b.shape[1]
    if blas_kernels() & AVX2 and width <= WIDEST:
        return _in_registers(a, b)
    if blas_kernels() & AVX512 and SMALL < width**2 <= WIDEST**2:
        return _in_strips(a, b, SMALL // width)
    return a @ b.mT


@kernel
def _in_strips(a: Array, b: Array, height: int) -> Array:
    count, width, _ = b.shape
    result = np.empty((count, width, width), b.dtype)
    for i in range(count):
        for top in range(0, width, height):
            np.dot(a[i, top : top + height], b[i].T, result[i, top : top + height])
    return result


@kernel
def _in_registers(a: Array, b: Array) -> Array:
    """Make 5 x 2 sums at a time, so that each number is read once for several."""
    count, width, rows = b.shape
    result, last = np.empty((count, width, width), b.dtype), width - 1
    for i in range(count):
        A, B, out = a[i], b[i], result[i]
        for k0 in range(0, width, 5):  # a block at the edge repeats the last source
            k1, k2 = min(k0 + 1, last), min(k0 + 2, last)
            k3, k4 = min(k0 + 3, last), min(k0 + 4, last)
            for m in range(0, width, 2):
                n = min(m + 1, last)
                u0 = u1 = u2 = u3 = u4 = v0 = v1 = v2 = v3 = v4 = b.dtype.type(0)
                for t in range(rows):
                    u0, v0 = u0 + A[k0, t] * B[m, t], v0 + A[k0, t] * B[n, t]
                    u1, v1 = u1 + A[k1, t] * B[m, t], v1 + A[k1, t] * B[n, t]
                    u2, v2 = u2 + A[k2, t] * B[m, t], v2 + A[k2, t] * B[n, t]
                    u3, v3 = u3 + A[k3, t] * B[m, t], v3 + A[k3, t] * B[n, t]
                    u4, v4 = u4 + A[k4, t] * B[m, t], v4 + A[k4, t] * B[n, t]
                out[k0, m], out[k0, n], out[k1, m], out[k1, n] = u0, v0, u1, v1
                out[k2, m], out[k2, n], out[k3, m], out[k3, n] = u2, v2, u3, v3
                out[k4, m], out[k4, n] = u4, v4
    return result
