"""Find canonical correlations that are due to chance, a few rows or slow signals."""

from contextlib import suppress

import numpy as np

from .._solve.canonical import first_correlation, shrinker
from .._stats import Array, squared_lengths
from .._validation import some, warn
from .._whiten import View

LARGE = 0.4  # a correlation that a reader would take for a finding
# The share of a correlation that chance may not reach. We compare them as arctanh(r),
# Fisher's scale, on which 0.99 is well beyond 0.9.
CLOSE = 0.7
SHIFTS = 0.29, 0.43, 0.62  # of the rows: no simple fractions, which trials would repeat


def warn_chance(white: list[Array], found: float) -> None:
    """Warn if the views reach nearly the correlation `found` when they are out of step.

    A circular shift parts the rows that belong together, but keeps each view's width,
    shrinkage and slowness. So whatever CCA finds then is due to chance.
    """
    # With 100 rows for each dimension, more would hardly change what is large.
    stride = len(white[0]) // (2000 + 100 * sum(Z.shape[1] for Z in white)) + 1
    chance, few = 0.0, [Z[::stride] for Z in white]
    for shift in SHIFTS if found > LARGE else ():
        step = shift * len(few[0]) / (len(few) - 1)
        moved = [np.roll(Z, round(i * step), axis=0) for i, Z in enumerate(few)]
        chance = max(chance, first_correlation(moved))
        if np.arctanh(chance) < CLOSE / 2 * np.arctanh(found):  # far off: try no more
            return
    if np.arctanh(chance) > CLOSE * np.arctanh(found):
        warn(
            f"The first canonical correlation is {found:.2f}, but the views reach "
            f"{chance:.2f} when they are shifted out of step. So it may be chance, as "
            "with few rows, many columns, or slow or periodic signals. Use more rows, "
            "n_pca or shrinkage, and check the result with coupling_test."
        )


def warn_few_rows(views: list[View], white: list[Array], found: float) -> None:
    """Name the far rows, if the correlation `found` is another without them.

    A row must hold a hundredth of a variance alone, so events that last many rows do
    not count. We fit again only if such rows hold a fifth of some variance together.
    """
    far, rows = np.zeros(len(white[0]), dtype=bool), len(white[0])
    for Z in white:
        long = squared_lengths(Z) > (Z.shape[1] ** 0.5 + 4) ** 2 + rows / 100
        far |= long & (np.linalg.svdvals(Z[long]) ** 2 > rows / 5).any()
    with suppress(ValueError):  # the other rows may be constant
        others = [view.without(far) for view in views if far.any()]
        white = [view.rotated(shrinker(view)).white() for view in others]
        # The far rows of a shared source add to its correlation, so it may fall more.
        if white and not -0.25 < (after := first_correlation(white)) - found < 0.1:
            warn(
                f"The first canonical correlation rests on rows {some(far)}: it is "
                f"{found:.2f} with them and {after:.2f} without. If they are glitches, "
                "or a code for missing values such as -999, drop them and fit again."
            )


def rows_are_serial(first: Array, second: Array) -> bool:
    """Tell whether two white views resemble their previous rows enough to fool Wilks.

    With mean autocorrelations a and b at lag 1, the statistic of p x q correlations
    grows by about a b sqrt(2 p q) of its standard deviation. For independent rows,
    a b sqrt(p q) is the product of two standard normals, divided by the rows.
    """
    a, b = (np.einsum("tj,tj->", Z[1:], Z[:-1]) / Z.size for Z in (first, second))
    growth = a * b * np.sqrt(first.shape[1] * second.shape[1])
    return bool(growth > 0.1 + 9 / len(first))
