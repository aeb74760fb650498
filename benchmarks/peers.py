"""coactlib's speed and quality beside its peers', on the same data."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from coactlib import PCA, datasets, metrics
from coactlib._stats import Array

from .methods import METHODS, lagged_covariances
from .timing import Timed, best_threads, race

Quality = Callable[[list[Array], list[Array]], str]  # of the filters, on the views


class Row(NamedTuple):
    """One contender on one piece of work."""

    work: str
    method: str
    timed: Timed
    quality: str
    ratio: float | None  # a peer's time over coactlib's


def sources(filters: list[Array], views: list[Array]) -> Array:
    """Return standardised sources, of shape (n_views, n_samples, k)."""
    y = np.array([X @ W.T for X, W in zip(views, filters, strict=True)])
    return (y - y.mean(axis=1, keepdims=True)) / y.std(axis=1, keepdims=True)


def equation_8(filters: list[Array], views: list[Array]) -> str:
    """Give the paper's objective, per sample."""
    energies = (sources(filters, views) ** 2).sum(axis=0)
    return f"Eq. (8): {-np.sqrt(0.1 + energies).sum(axis=1).mean():.2f}"


def accuracy(truth: list[Array], filters: list[Array], _: list[Array]) -> str:
    """Give the share of right couplings, and the cross-talk."""
    right = metrics.coupling_accuracy(filters, truth)
    return f"{right:.0%} coupled, ISI {metrics.joint_isi(filters, truth):.4f}"


def log_cosh(filters: list[Array], views: list[Array]) -> str:
    """Give picard's contrast."""
    [y] = sources(filters, views)
    return f"log cosh {(np.logaddexp(y, -y) - np.log(2)).sum(axis=1).mean():.3f}"


def total_correlation(filters: list[Array], views: list[Array]) -> str:
    """Give the sum of the canonical correlations."""
    first, second = sources(filters, views)
    return f"Σ r = {abs((first * second).mean(axis=0)).sum():.4f}"


def off_diagonal(filters: list[Array], views: list[Array]) -> str:
    """Give the sum of squares that SOBI minimises."""
    [y] = sources(filters, views)
    return f"off-diagonal {2 * (np.triu(lagged_covariances(y), 1) ** 2).sum():.6f}"


def compare(
    work: str, views: list[Array], quality: Quality, *names: str
) -> Iterator[Row]:
    """Race the first of the methods against the others."""
    runs = race([partial(METHODS[name], views) for name in names], best_threads)
    for name, run in zip(names, runs, strict=True):
        found = "stopped" if run.result is None else quality(run.result, views)
        ratio = None if name == names[0] else run.seconds / runs[0].seconds
        yield Row(work, name, run, found, ratio)


def measure() -> Iterator[Row]:
    """Run every comparison."""
    video = [PCA(50).fit_transform(X) for X in datasets.video_patches(n_views=5)]
    large = datasets.make_coactivated(n_views=5, n_components=50)
    toy = datasets.make_coactivated()
    on_large, on_toy = partial(accuracy, large.mixing), partial(accuracy, toy.mixing)
    ours, fastica = "coactlib", "FastICA + matching"
    yield from compare("Video", video, equation_8, ours, fastica, "picard + matching")
    yield from compare("Video, sqrt", video, equation_8, "coactlib, sqrt", fastica)
    yield from compare("Large toy problem", large.views, on_large, ours, fastica)
    yield from compare("Toy problem", toy.views, on_toy, ours, fastica, "IVA-L-SOS")
    yield from compare("ICA of one view", video[:1], log_cosh, "coactlib ICA", "picard")
    eeg = [PCA(40).fit_transform(datasets.load_eeg().data[-10_000:])]
    yield from compare("SOBI", eeg, off_diagonal, "coactlib SOBI", "pyRiemann")
    linear = "coactlib CCA", "scikit-learn CCA", "cca-zoo CCA"
    yield from compare("CCA of two views", video[:2], total_correlation, *linear)
