"""Time calls side by side."""

import signal
import time
from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

LIMIT = 60  # seconds for one call
FEWEST_ROUNDS, MOST_ROUNDS = 3, 31
BUDGET = 10  # seconds after which no further round starts
PAUSE = 0.15  # seconds in which the last call's BLAS threads stop spinning


class Timed(NamedTuple):
    """A call's time and its result, or the limit and None if it ran over."""

    seconds: float
    result: Any
    threads: int | None  # None leaves all cores to BLAS


def once(call: Callable[[], Any], threads: int | None = None) -> Timed:
    """Time one call, and stop it at the limit."""

    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    with threadpool_limits(threads):
        signal.alarm(LIMIT)
        start = time.perf_counter()
        try:
            result = call()
            return Timed(time.perf_counter() - start, result, threads)
        except TimeoutError:
            return Timed(LIMIT, None, threads)
        finally:
            signal.alarm(0)


def best_threads(call: Callable[[], Any]) -> Timed:
    """Run a call on one thread and on all, and return the faster run.

    NumPy's and SciPy's thread pools compete, which slows most peers on all cores.
    """
    single = once(call, 1)
    if single.seconds < BUDGET:  # so its first run may have been mostly warming up
        single = once(call, 1)
    return min(single, once(call), key=lambda run: run.seconds)


def race(
    calls: list[Callable[[], Any]],
    warm_up: Callable[..., Timed] = once,
    most_rounds: int = MOST_ROUNDS,
) -> list[Timed]:
    """Warm each call up, then run them in turn for some rounds; keep the medians."""
    firsts = [warm_up(call) for call in calls]
    times: list[list[float]] = [[] for _ in calls]
    start = time.perf_counter()
    for rounds in range(1, most_rounds + 1):
        for call, first, seconds in zip(calls, firsts, times, strict=True):
            time.sleep(PAUSE)
            run = first if first.seconds >= LIMIT else once(call, first.threads)
            seconds.append(run.seconds)
        if rounds >= FEWEST_ROUNDS and time.perf_counter() - start > BUDGET:
            break
    return [
        first._replace(seconds=median(seconds))
        for first, seconds in zip(firsts, times, strict=True)
    ]
