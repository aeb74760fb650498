"""Find canonical correlations that are due to chance, a few rows or slow signals."""

from collections.abc import Sequence

import numpy as np

from .._stats import Array
from .._validation import warn

LARGE = 0.5  # a correlation that a reader would take for a finding
FAR = 5  # standard deviations


def chance_level(ranks: Sequence[int], rows: int) -> float:
    """Return about the largest correlation that CCA finds in independent noise.

    Each view spans a random subspace, and CCA takes the top eigenvalue of the sum of
    their projections. For large sizes that is the minimum of 1 / g plus the sum of
    their R-transforms. For two views that span the shares a and b of the rows, the
    result is sqrt(a (1 - b)) + sqrt(b (1 - a)), the edge of Wachter's law.
    """
    shares = np.array(ranks)[:, None] / (rows - 1)
    g = np.geomspace(0.1, 100, 2000)
    transforms = (g - 1 + np.sqrt((g - 1) ** 2 + 4 * shares * g)) / (2 * g)
    return float((1 / g + transforms.sum(axis=0)).min() - 1) / (len(ranks) - 1)


def warn_chance(strongest: Array, ranks: Sequence[int], rows: int) -> None:
    """Warn if noise would give the `strongest` component's (n, n) correlations."""
    found = (np.linalg.eigvalsh(strongest)[-1] - 1) / (len(ranks) - 1)
    chance = chance_level(ranks, rows)
    if chance > LARGE and found < 1.05 * chance:  # noise strays a little past the edge
        warn(
            f"The first canonical correlation is {found:.2f}, but chance alone gives "
            f"about {chance:.2f} with {rows} rows and {' + '.join(map(str, ranks))} "
            "dimensions. Use more rows, n_pca or shrinkage, and check the result with "
            "coupling_test."
        )


def warn_few_rows(sources: Array) -> None:
    """Name the far rows, if the first component's correlation falls without them.

    The `sources` have the shape (n_views, n_samples). A row must give 0.01 of a
    correlation alone, so events that last many rows do not count.
    """
    far_product = max(FAR**2, sources.shape[1] / 100)
    if abs(sources).max() ** 2 <= far_product:
        return
    products = np.sort(abs(sources), axis=0)[-2:].prod(axis=0)
    far = np.flatnonzero(products > far_product)
    with np.errstate(invalid="ignore"):  # the other rows may be constant
        after = abs(np.nan_to_num(np.corrcoef(np.delete(sources, far, axis=1))))
    before = abs(np.corrcoef(sources))
    i, j = np.unravel_index(np.triu(before - after, 1).argmax(), before.shape)
    if before[i, j] - after[i, j] > LARGE / 2:
        warn(
            f"The first canonical correlation of views {i} and {j} rests on rows "
            f"{far[:5].tolist()} ({len(far)} in all): it is {before[i, j]:.2f} with "
            f"them and {after[i, j]:.2f} without. If they are glitches, or a code for "
            "missing values such as -999, drop them and fit again."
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
