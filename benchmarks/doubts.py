"""How well the warning of an open rotation tells wrong components from right ones."""

import json
import re
import warnings

import numpy as np

from coactlib import CoactivatedICA
from coactlib._stats import Array
from coactlib.datasets import Mixture, make_coactivated

from .problems import REGIMES

DATA_SETS = 20
SIZES = [(rows, views) for rows in (500, 5000) for views in (2, 4, 8, 16)]
TIES = [(views, rho) for views in (2, 3, 8) for rho in (0.4, 0.8, 0.95)]
TIED_ROWS = 500, 5000, 50_000


def judge(truth: Mixture) -> Array:
    """Return each component's recovery in its worst view, and whether it was named."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        sources = CoactivatedICA(verbose=False).fit_transform(truth.views)
    said = " ".join(str(warning.message) for warning in caught)
    listed = re.search(r"Components (\[.*?\]) are too near", said)
    count = sources[0].shape[1]
    recovery = [
        abs(np.corrcoef(found.T, true.T)[:count, count:]).max(axis=1)
        for found, true in zip(sources, truth.sources, strict=True)
    ]
    named = np.isin(range(count), json.loads(listed[1]) if listed else [])
    return np.array([np.min(recovery, axis=0), named])


def measure(rows: int, views: int, data_sets: int = DATA_SETS) -> Array:
    """Judge the components of every regime at one size."""
    return np.hstack(
        [
            judge(make(n_samples=rows, n_views=views, random_state=seed))
            for make in REGIMES.values()
            for seed in range(data_sets)
        ]
    )


def ties(rows: int) -> Array:
    """Tell for each data set with two tied Gaussian groups whether both were named."""
    tied = (
        make_coactivated(
            rows,
            n_views=views,
            n_components=3,
            sources=["gaussian", "gaussian", "paper"],
            correlations=[rho, rho, 0],
            random_state=seed,
        )
        for views, rho in TIES
        for seed in range(DATA_SETS)
    )
    return np.array([judge(truth)[1].sum() >= 2 for truth in tied])
