"""How large a share of the rows may be faulty before `ICA` loses a source."""

import warnings
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from coactlib import ICA
from coactlib._stats import Array

T = 5000
DATA_SETS = 20
SHARES = {
    "Spikes": (0.01, 0.02, 0.05, 0.1),
    "Codes": (0.01, 0.02, 0.05, 0.1),
    "A burst": (0.05, 0.1, 0.2, 0.3),
}
SET_UPS = {  # sensors, sources, and the SD of the sensors' noise
    "6 sources": (6, 6, 0.0),
    "20 sources": (20, 20, 0.0),
    "5 sources in 20 sensors": (20, 5, 0.1),
}


def spikes(X: Array, share: float, rng: Generator) -> Array:
    """Add 50 SD of either sign to one column, in this share of the rows."""
    rows = rng.choice(len(X), round(share * len(X)), replace=False)
    column = rng.integers(X.shape[1])
    X[rows, column] += 50 * X[:, column].std() * rng.choice([-1, 1], len(rows))
    return rows


def codes(X: Array, share: float, rng: Generator) -> Array:
    """Write -999 into this share of the cells."""
    missing = np.less(rng.random(X.shape), share)
    X[missing] = -999
    return np.flatnonzero(missing.any(axis=1))


def burst(X: Array, share: float, rng: Generator) -> Array:
    """Add Gaussian noise of 10 SD to every column, in one stretch of rows."""
    length = round(share * len(X))
    rows = rng.integers(len(X) - length) + np.arange(length)
    X[rows] += 10 * X.std(axis=0) * rng.normal(size=X[rows].shape)
    return rows


# Each spoils X in place, and returns the rows that it touched.
FAULTS = {"Spikes": spikes, "Codes": codes, "A burst": burst}


def laplace_mixture(
    rng: Generator, width: int = 6, count: int = 6, noise: float = 0
) -> tuple[Array, Array]:
    """Return `count` Laplace sources, and what `width` noisy sensors make of them."""
    sources = rng.laplace(scale=0.5**0.5, size=(T, count))
    X = sources @ rng.normal(size=(count, width))
    return sources, X + noise * rng.normal(size=X.shape)


def is_right(
    fault: str, share: float, rng: Generator, width: int, count: int, noise: float
) -> bool:
    """Tell whether every source correlates above 0.95 with a component."""
    sources, X = laplace_mixture(rng, width, count, noise)
    rows = FAULTS[fault](X, share, rng)
    with warnings.catch_warnings(action="ignore"):
        found = ICA(count if count < width else None, verbose=False).fit_transform(X)
    both = np.delete(np.hstack([sources, found]), rows, axis=0)
    return bool(abs(np.corrcoef(both.T)[:count, count:]).max(axis=1).min() > 0.95)


def measure() -> Iterator[tuple[str, float, list[int]]]:
    """Count for each fault, share and set-up the data sets whose sources survive."""
    for fault, shares in SHARES.items():
        for share in shares:
            counts = [
                sum(is_right(fault, share, rng, *set_up) for rng in _draws())
                for set_up in SET_UPS.values()
            ]
            yield fault, share, counts


def _draws() -> list[Generator]:
    return np.random.default_rng(2).spawn(DATA_SETS)
