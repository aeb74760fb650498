"""Find components that a density of heavy, symmetric tails cannot describe."""

import numpy as np

from .._solve import contrast, lbfgs
from .._solve.objective import redistribute
from .._stats import Array
from .._validation import warn

SIGNIFICANT = 25  # a squared standard score that chance hardly reaches
DISTORTED = 0.3  # an error in a correlation, or the share of a wrong shape in a source


def warn_misfit(fit: lbfgs.Solution, order: Array, density: str) -> None:
    """Name the components whose shapes or correlations the density gets wrong.

    Component k is the fit's group ``order[k]``. The density may have mixed light-tailed
    sources beyond recognition, so their shapes are judged at the fit's start too.
    """
    objective, final = fit.point.objective, fit.point.rotations
    sample = objective.sample
    wrong = np.zeros(sample.width, dtype=bool)
    for rotations in fit.start, final:
        moments = contrast.tails_and_skew(sample, rotations)
        # Squared standard scores with their signs: `light` is negative for heavy tails.
        light, skewed = moments * abs(moments) / contrast.VARIANCES * sample.n_samples
        unsuited = light + abs(skewed) > SIGNIFICANT
        shares = redistribute(unsuited, rotations, final)
        wrong |= (shares > DISTORTED).any(axis=0)

    # A density with no correlations can do without them only where tails are heavy.
    linear = sample.correlations(final)
    heavy = (light < -SIGNIFICANT).any(axis=0)
    modelled = objective.describe(fit.point).get("R", linear * heavy[:, None, None])
    wrong |= (abs(np.triu(modelled - linear, 1)) > DISTORTED).any(axis=(1, 2))
    if named := np.flatnonzero(wrong[order]).tolist():
        warn(
            f"density={density!r} describes heavy, symmetric tails, but components "
            f"{named} are light-tailed, skewed, mostly silent or merely correlated, so "
            "it may get them wrong. Use density='auto'."
        )
