"""What coactlib costs by itself: a pass, threads, rows, memory and start-up."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from coactlib import CoactivatedICA, Whitening, datasets
from coactlib._solve.contrast import Contrast
from coactlib._solve.tiles import Sample
from coactlib._stats import Array
from coactlib._threads import use_threads

from .timing import once, race

PASSES = 20  # timed together
FIRST_FIT = (
    "from coactlib import CoactivatedICA, datasets;"
    "CoactivatedICA().fit(datasets.make_coactivated().views)"
)


class Cost(NamedTuple):
    """A measured number."""

    name: str
    value: float
    unit: str


def one_pass() -> Iterator[Cost]:
    """Time a pass of the contrast at n = 5, d = 50, and its matrix products alone."""
    views = datasets.make_coactivated(n_views=5, n_components=50).views
    sample = Sample([Whitening().fit_transform(X) for X in views])
    # They all differ, or the sample would keep its sources from the pass before.
    rotations = np.linalg.qr(
        np.random.default_rng(0).normal(size=(PASSES, 5, 50, 50))
    ).Q

    def multiply(W: Array) -> None:
        sample.mean(len, W)
        sample.mean(lambda y: y[::-1] @ y.mT, W)

    def passes(one: Callable[[Array], object], threads: int) -> None:
        with threadpool_limits(threads), use_threads():
            for W in rotations:
                one(W)

    evaluate = Contrast(sample).evaluate
    calls = [partial(passes, evaluate, threads) for threads in (1, 2)]
    runs = race([*calls, partial(passes, multiply, 1)])
    pass_1, pass_2, products_1 = (run.seconds for run in runs)
    yield Cost("One pass on two threads", 1000 * pass_2 / PASSES, " ms")
    yield Cost("A second thread's gain in a pass", pass_1 / pass_2, "×")
    yield Cost("A pass over its matrix products alone", pass_1 / products_1, "×")


def more_rows() -> Iterator[Cost]:
    """Fit the paper's sources at n = 5, d = 50 with 10,000 and 100,000 rows."""
    small, large = (
        datasets.make_coactivated(rows, n_views=5, n_components=50).views
        for rows in (10_000, 100_000)
    )
    fit = CoactivatedICA(verbose=False).fit
    few, many = race([partial(fit, small), partial(fit, large)])
    growth = many.seconds / few.seconds
    yield Cost("Time for ten times the rows", growth, "×")
    tracemalloc.start()  # which sees NumPy's and numba's arrays
    fit(large)
    peak = tracemalloc.get_traced_memory()[1] / sum(X.nbytes for X in large)
    tracemalloc.stop()
    yield Cost("Peak memory of that fit, over its input's", peak, "×")


def start_up() -> Iterator[Cost]:
    """Import the library and fit the toy problem in a new process."""
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", FIRST_FIT]
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        run = partial(subprocess.run, command, env=environment, check=True)
        cold, [warm] = once(run), race([run])
    yield Cost("Import and first fit, empty numba cache", cold.seconds, " s")
    yield Cost("The same, cached", warm.seconds, " s")


def measure() -> Iterator[Cost]:
    """Measure every cost."""
    for part in (one_pass, more_rows, start_up):
        yield from part()
