"""Find components that a density of heavy, symmetric tails cannot describe."""

import numpy as np

from .._base.limits import warn
from .._base.views import Array
from .._solve.negentropy import VARIANCES, Negentropy
from .._solve.objective import Objective
from .._solve.point import Point
from .rotations import carried

CHANCE = 25  # a squared standard score that chance hardly reaches
DISTORTED = 0.3  # an error in a correlation, or the share of a wrong shape in a source


def find_misfit(objective: Objective, start: Array, point: Point) -> Array:
    """Flag the groups whose shapes or correlations the density gets wrong.

    It may have mixed light-tailed sources beyond recognition, so their shapes are
    judged at the `start` too.
    """
    sample = objective.sample
    wrong = np.zeros(sample.width, dtype=bool)
    if not objective.heavy_tails_only:
        return wrong
    for rotations in start, point.rotations:
        moments = Negentropy(sample).moments(rotations)
        light, skewed = moments * abs(moments) / VARIANCES * sample.n_samples
        held = carried(light + abs(skewed) > CHANCE, rotations, point.rotations)
        wrong |= (held > DISTORTED).any(axis=0)
    # A density with no correlations can do without them only where tails are heavy.
    linear, heavy = sample.correlations(), (light < -CHANCE).any(axis=0)
    R = objective.describe(point.parameters).get("R", linear * heavy[:, None, None])
    return wrong | (abs(np.triu(R - linear, 1)) > DISTORTED).any(axis=(1, 2))


def warn_misfit(density: str, misfit: Array) -> None:
    """Name the flagged components, if there are any."""
    if misfit.any():
        warn(
            f"density={density!r} describes heavy, symmetric tails, but components "
            f"{np.flatnonzero(misfit).tolist()} are light-tailed, skewed, mostly "
            "silent or merely correlated, so it may get them wrong. Use "
            "density='auto'."
        )
