"""Spread work over the cores without letting their number change the result.

This file is about speed alone. On a first reading, take `parallel_map` for the built-in
`map`, `parallel_mean` for a sum divided by a count, and skip the rest.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial, reduce
from typing import Any
from weakref import proxy

import numpy as np
from threadpoolctl import ThreadpoolController

MAX_JOBS = 8  # a sum is split into so many parts, however many threads there are

# The C library hands freed memory back to the system, and fetching it again for the
# next block of rows can take as long as the sums. It stops once it has seen a larger
# array come and go, so we show it one. Nothing is written to it.
np.empty(2**24, np.uint8)

_this_thread = threading.local()  # during a fit: its `pool` of other threads
lock = threading.Lock()
_running: list[list[int]] = []  # for each fit: BLAS's thread counts before the first
if hasattr(os, "register_at_fork"):  # a child must not inherit a lock that is held
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release)
    os.register_at_fork(after_in_child=lock.release)


def parallel_map(function: Callable[..., Any], *lists: Any) -> list[Any]:
    """Return ``list(map(function, *lists))``, in parallel if inside `use_threads`."""
    jobs = [partial(function, *items) for items in zip(*lists, strict=True)]
    offers: dict[Any, Future[Any]] = {job: Future() for job in jobs}  # none sent yet
    if pool := getattr(_this_thread, "pool", None):
        # It gets proxies, or a job that we took back would keep its arrays alive.
        with suppress(RuntimeError):  # a pool takes no job once the main thread ends
            offers |= {job: pool.submit(proxy(job)) for job in jobs[:0:-1]}
    # The pool works from the end of the list, and this thread from its start. It takes
    # back each job that the pool has not begun, so it never waits for a busy pool.
    return [job() if offers[job].cancel() else offers[job].result() for job in jobs]


def parallel_mean(sums: Callable[[Any], Any], blocks: list[Any], rows: int) -> Any:
    """Add up ``sums(block)`` over the blocks, and divide by the number of rows.

    `sums` returns an array, or a tuple of arrays. They are added in double precision,
    and in an order that does not depend on the threads.
    """
    jobs = [blocks[start::MAX_JOBS] for start in range(min(MAX_JOBS, len(blocks)))]
    total = reduce(_add, parallel_map(lambda job: reduce(_add, map(sums, job)), jobs))
    count = np.float64(rows)
    return tuple(t / count for t in total) if type(total) is tuple else total / count


def _add(a: Any, b: Any) -> Any:
    return tuple(map(_add, a, b)) if type(a) is tuple else np.add(a, b, dtype=float)


@contextmanager
def use_threads() -> Iterator[None]:
    """Take over BLAS's threads for the length of a fit or a `transform`.

    BLAS's own sums would depend on their number, so it is held to one thread until the
    last fit in the process ends. We use as many as it was allowed before, and so follow
    OMP_NUM_THREADS, threadpoolctl and joblib.
    """
    with lock:
        allowed = _running[0] if _running else [blas.num_threads for blas in _blas()]
        _running.append(allowed)
        _set_blas_threads([1] * len(allowed))
    helpers = min(allowed, default=_omp_threads()) - 1
    outer = getattr(_this_thread, "pool", None)
    try:
        with ThreadPoolExecutor(max(helpers, 1)) as pool:
            _this_thread.pool = pool if helpers else None
            yield
    finally:
        _this_thread.pool = outer
        with lock:
            _running.pop()
            if not _running:
                _set_blas_threads(allowed)


def threads_for(*tables: Any) -> Any:
    """Return `use_threads()` if all tables are tall, or else leave BLAS its threads.

    The work on a tall table is many small blocks of rows, which we share out better
    than BLAS does. On any other it is a few large products, which suit BLAS. If a
    fit has taken the threads already, there is nothing to do.
    """
    shapes: list[Any] = [getattr(table, "shape", ()) for table in tables]
    tall = all(shape[0] >= 10 * shape[1] for shape in shapes if len(shape) == 2)
    return use_threads() if tall and not _running else nullcontext()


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
