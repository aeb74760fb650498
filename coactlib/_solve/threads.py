"""Spread work over the cores without letting their number change the result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController


class Workers:
    """A pool in which the calling thread takes its share of the work."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.pool = ThreadPoolExecutor(max(count - 1, 1))

    def map(self, function: Callable[..., Any], *columns: Iterable[Any]) -> list[Any]:
        """Like the built-in `map`, in parallel, and returning a list."""
        jobs = list(zip(*columns, strict=True))
        if self.count == 1 or len(jobs) == 1:
            return [function(*job) for job in jobs]
        outcomes: list[Future[Any]] = [Future() for _ in jobs]
        waiting = deque(zip(jobs, outcomes, strict=True))

        def work() -> None:
            """Take the next job until none is left, so a slow core holds up nobody."""
            with suppress(IndexError):
                while True:
                    job, outcome = waiting.popleft()
                    try:
                        outcome.set_result(function(*job))
                    except Exception as error:  # raised below, in the jobs' order
                        outcome.set_exception(error)

        try:
            for _ in jobs[1 : self.count]:
                self.pool.submit(work)
            work()
        finally:
            waiting.clear()  # after Ctrl-C
        return [outcome.result() for outcome in outcomes]


class _BlasHold:
    """Holds BLAS to one thread for as long as any fit in the process is running."""

    def __init__(self) -> None:
        self.users = 0
        self.renew_lock()

    def renew_lock(self) -> None:
        self.lock = Lock()

    def __enter__(self) -> int:
        """Return how many threads BLAS was allowed before."""
        with self.lock:
            if not self.users:
                allowed = [library["num_threads"] for library in _blas().info()]
                self.threads = min(allowed, default=_omp_threads())
                self.limits = _blas().limit(limits=1)
            self.users += 1
        return self.threads

    def __exit__(self, *exception: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.limits.restore_original_limits()


_hold = _BlasHold()
if hasattr(os, "register_at_fork"):  # a child must not inherit a lock that is held
    os.register_at_fork(after_in_child=_hold.renew_lock)


def _omp_threads() -> int:
    """Stand in for a BLAS that threadpoolctl cannot see, such as Apple's Accelerate."""
    outer = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return (int(outer) if outer.isdigit() else 0) or os.cpu_count() or 1


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def blas_kernels() -> set[str | None]:
    """Name the processors for which the loaded BLAS libraries chose their kernels."""
    return {library.get("architecture") for library in _blas().info()}


@contextmanager
def workers() -> Iterator[Workers]:
    """Take over BLAS's threads for the length of a fit.

    Their count follows OMP_NUM_THREADS, threadpoolctl and joblib, as BLAS's does.
    """
    with _hold as threads:
        team = Workers(threads)
        try:
            yield team
        finally:
            team.pool.shutdown(cancel_futures=True)
