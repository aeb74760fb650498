"""PCA, whitening, ICA and CCA beside the usual libraries, on tables of every shape."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from cca_zoo.linear import RidgeCCA
from sklearn import decomposition

from coactlib import CCA, ICA, PCA, Whitening
from coactlib._stats import Array

from .timing import once, race

ROUNDS = 11
SOURCES = 300  # at most, in one table

KINDS: dict[str, Callable[[Array], Any]] = {
    "": np.asarray,
    "DataFrame": pd.DataFrame,
    "float32": lambda X: X.astype(np.float32),
    "average reference": lambda X: X - X.mean(axis=1, keepdims=True),
    "mixed units": lambda X: X * np.geomspace(1, 1e6, X.shape[1]),
    "a repeated row": lambda X: np.vstack([X[:-1], X[:1]]),
    "pure noise": lambda X: np.random.default_rng(0).normal(size=X.shape),
}


class Case(NamedTuple):
    """One estimator on one kind of table."""

    estimator: str
    shape: tuple[int, int]
    n_components: int | None = None  # None for all
    kind: str = ""
    shrinkage: float = 0


TALL, TINY = (300_000, 40), (150, 4)
CASES = [
    Case("PCA", TALL),
    Case("PCA", TALL, kind="DataFrame"),
    Case("PCA", TALL, kind="float32"),
    Case("PCA", (30_000, 400), 10),
    Case("PCA", (3_000, 2_500), 10),
    Case("PCA", (1_200, 1_200)),
    Case("PCA", (250, 30_000), 10),
    Case("PCA", (250, 30_000), 10, "float32"),
    Case("PCA", (150, 8_000)),
    Case("PCA", (150, 8_000), 10, "DataFrame"),
    Case("PCA", TINY),
    Case("Whitening", TALL),
    Case("Whitening", (2_000, 1_500), 20),
    Case("Whitening", (250, 30_000), 20),
    Case("Whitening", TINY),
    Case("ICA", (100_000, 16)),
    Case("ICA", (100_000, 16), kind="float32"),
    Case("ICA", (2_000, 1_500), 8),
    Case("ICA", (500, 10_000), 5),
    Case("ICA", TINY),
    Case("CCA", (150_000, 30)),
    Case("CCA", (150_000, 30), 2),
    Case("CCA", (150_000, 30), 2, "DataFrame"),
    Case("CCA", (150_000, 30), 2, "float32"),
    Case("CCA", (8_000, 400), 5),
    Case("CCA", (1_000, 800), 5, shrinkage=0.5),
    Case("CCA", (120, 4_000), 5, shrinkage=0.5),
    Case("CCA", TINY),
]
# We searched for these, as the kinds of data on which our PCA does worst.
HARD = [
    Case("PCA", (30_000, 400)),
    Case("PCA", (3_000, 2_500), 10, "pure noise"),
    Case("PCA", TALL, kind="average reference"),
    Case("PCA", TALL, kind="mixed units"),
    Case("PCA", (150, 8_000), kind="a repeated row"),
]


class Result(NamedTuple):
    """The seconds of a case, each as ours and the peer's."""

    case: Case
    fit: Array
    transform: Array


def make_data(case: Case) -> Any:
    """Mix Laplace sources whose variances fall as 1 / k; add noise and an offset.

    ICA gets as many sources as it is to find, and CCA two mixtures of the same ones.
    """
    (rows, columns), rng = case.shape, np.random.default_rng(0)
    count = min(rows, columns, SOURCES)
    if case.estimator == "ICA":
        count = case.n_components or columns
    sources = rng.laplace(size=(rows, count)) / np.sqrt(np.arange(1, count + 1))

    def view() -> Any:
        mixed = sources @ rng.normal(size=(count, columns))
        return KINDS[case.kind](mixed + 0.3 * rng.normal(size=case.shape) + 5)

    return [view(), view()] if case.estimator == "CCA" else view()


def contenders(case: Case) -> tuple[Any, Any]:
    """Return our estimator and the peer's, with their defaults but for the count."""
    count, shrinkage = case.n_components, case.shrinkage
    if case.estimator == "CCA":
        theirs = RidgeCCA(count or case.shape[1], shrinkage=shrinkage)
        return CCA(count, shrinkage=shrinkage), theirs
    if case.estimator == "ICA":
        return ICA(count, verbose=False), decomposition.FastICA(count, random_state=0)
    whiten = case.estimator == "Whitening"
    theirs = decomposition.PCA(count, whiten=whiten, random_state=0)
    return (Whitening if whiten else PCA)(count), theirs


def seconds(calls: list[Callable[[], Any]]) -> Array:
    """Race the calls on one thread and on all, and give each its better time."""
    races = [race(calls, partial(once, threads=n), ROUNDS) for n in (1, None)]
    return np.min([[run.seconds for run in runs] for runs in races], axis=0)


def measure(cases: list[Case]) -> Iterator[Result]:
    """Time `fit`, and then `transform` on the same table."""
    for case in cases:
        data, models = make_data(case), contenders(case)
        fit = seconds([partial(model.fit, data) for model in models])
        transform = seconds([partial(model.transform, data) for model in models])
        yield Result(case, fit, transform)
