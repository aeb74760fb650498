"""How a kernel is compiled.

A kernel lives in its objective's file and calls nothing of ours in another, because
numba's cache would miss a change to that callee.
"""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], nogil: bool = True) -> Any:
    """Compile serial, vectorised code, which by default releases the GIL."""
    options: dict[str, Any] = {
        "nogil": nogil,
        # The last two allow the processor's quick 1 / sqrt, in single precision.
        "fastmath": {"reassoc", "contract", "arcp", "afn"},
        "error_model": "numpy",
    }
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # no folder for the cache is writable
        return njit(**options)(function)
