"""The product that takes most of a pass: each score with each source, over a tile."""

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .threads import blas_kernels

# OpenBLAS copies both factors before it multiplies them, which here doubles the time.
# Its kernels for AVX-512 skip that if the result has at most so many entries.
SMALL, SKIP_COPIES = 1200, {"SkylakeX", "Cooperlake", "SapphireRapids"}
THINNEST = 12  # rows of a strip; fewer cost more than the copies do


def products(a: Array, b: Array) -> Array:
    """Return ``a @ b.mT`` for two arrays of shape (count, width, rows)."""
    width = b.shape[1]
    if THINNEST <= SMALL // width < width and blas_kernels() & SKIP_COPIES:
        return _in_strips(np.ascontiguousarray(a, b.dtype), b, SMALL // width)
    return a @ b.mT


@kernel
def _in_strips(a: Array, b: Array, height: int) -> Array:
    count, width, _ = b.shape
    result = np.empty((count, width, width), b.dtype)
    for i in range(count):
        for top in range(0, width, height):
            np.dot(a[i, top : top + height], b[i].T, result[i, top : top + height])
    return result
