"""Spread work over the cores without letting their number change the result.

This file is about speed alone. On a first reading, take `parallel_map` for the built-in
`map`, `parallel_mean` for a sum divided by a count, and skip the rest.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial, reduce
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

MAX_JOBS = 8  # a sum is split into so many parts, however many threads there are

_this_thread = threading.local()  # during a fit: its `pool`, and its `count` of threads
_lock = threading.Lock()
_running: list[list[int]] = []  # for each fit: BLAS's thread counts before the first
if hasattr(os, "register_at_fork"):  # a child must not inherit a lock that is held
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release)
    os.register_at_fork(after_in_child=_lock.release)


def parallel_map(function: Callable[..., Any], *lists: Any) -> list[Any]:
    """Return ``list(map(function, *lists))``, in parallel if inside `use_threads`."""
    if not hasattr(_this_thread, "pool"):
        return list(map(function, *lists))
    own = -(-len(lists[0]) // _this_thread.count)  # this thread's share, rounded up
    others = _this_thread.pool.map(function, *(items[own:] for items in lists))
    return [*map(function, *(items[:own] for items in lists)), *others]


def parallel_mean(sums: Callable[[Any], Any], blocks: list[Any], rows: int) -> Any:
    """Add up ``sums(block)`` over the blocks, and divide by the number of rows.

    `sums` returns an array, or a tuple of arrays. They are added in double precision,
    and in an order that does not depend on the threads.
    """
    add = partial(_entrywise, partial(np.add, dtype=float))
    jobs = [blocks[start::MAX_JOBS] for start in range(min(MAX_JOBS, len(blocks)))]
    totals = parallel_map(lambda job: reduce(add, map(sums, job)), jobs)
    return _entrywise(lambda total: total / np.float64(rows), reduce(add, totals))


def _entrywise(function: Callable[..., Any], *values: Any) -> Any:
    """Apply a function of arrays to the values, or to their entries if tuples."""
    if isinstance(values[0], tuple):
        return tuple(map(function, *values))
    return function(*values)


@contextmanager
def use_threads() -> Iterator[None]:
    """Take over BLAS's threads for the length of a fit.

    BLAS's own sums would depend on their number, so it is held to one thread until the
    last fit in the process ends. We use as many as it was allowed before, and so follow
    OMP_NUM_THREADS, threadpoolctl and joblib.
    """
    with _lock:
        allowed = _running[0] if _running else [blas.num_threads for blas in _blas()]
        _running.append(allowed)
        _set_blas_threads([1] * len(allowed))
    _this_thread.count = min(allowed, default=_omp_threads())
    try:
        with ThreadPoolExecutor(max(_this_thread.count - 1, 1)) as _this_thread.pool:
            yield
    finally:
        vars(_this_thread).clear()
        with _lock:
            _running.pop()
            if not _running:
                _set_blas_threads(allowed)


def _set_blas_threads(counts: list[int]) -> None:
    for blas, count in zip(_blas(), counts, strict=True):
        # From version 3.8, threadpoolctl obeys only one thread until that lets go.
        let_go = getattr(blas, "clear_controlling_thread", lambda force: None)
        let_go(force=True)
        blas.set_num_threads(count)
        let_go(force=True)


def _omp_threads() -> int:
    """Stand in for a BLAS that threadpoolctl cannot see, such as Apple's Accelerate."""
    outer = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return (int(outer) if outer.isdigit() else 0) or os.cpu_count() or 1


@cache
def _blas() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
