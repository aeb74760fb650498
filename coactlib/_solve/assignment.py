"""Decide which source of each view belongs to which group (Sections 10.4 and L.5).

A smooth search cannot move a source from one group to another, since every path leads
through mixtures. With the other views held fixed, though, the best order of one view's
sources is a linear assignment problem, which can be solved exactly.

An answer is an array `orders` of shape (n_views, width): group k holds source
``orders[i, k]`` of view i.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from .._stats import Array, deviations
from .tiles import Sample

# Between two independent sources, the dependence times the number of rows follows a
# chi-squared distribution with 4 degrees of freedom. It has this median, and exceeds
# RARE in 4% of the pairs.
MEDIAN, RARE = 3.4, 10
# By chance, a sum over some pairs of views hardly exceeds twice the typical dependence
# for each pair, plus ten times that dependence for one lucky pair.
CHANCE_PER_PAIR, CHANCE_MARGIN = 2, 10
MAX_PASSES = 20  # over all the views, in case ties keep sources moving


def regroup(sample: Sample, rotations: Array, fitted: bool) -> Array:
    """Reorder each view's sources into the best groups; return the new rotations."""
    dependence = cross_dependence(sample, rotations)
    orders = assign(dependence, sample.n_searched, sample.n_samples, fitted)
    return np.take_along_axis(rotations, orders[..., None], axis=1)


def cross_dependence(sample: Sample, rotations: Array) -> Array:
    """Measure the dependence between any two sources of different views.

    This is the book's pairing gain, Eq. (10.8). It is the sum of four squared
    correlations: between the contrast's two features, y and sqrt(1 + y^2), of one
    source and those of the other. The shared term weighs those four unequally, and in
    this role would lose more of the faint groups.

    Returns
    -------
    ndarray of shape (n_views, n_views, width, width)
        Entry [i, j, k, m] is for source k of view i and source m of view j, or 0 if the
        views are the same.
    """
    n, width = sample.n_views, sample.width

    def sums(y: Array) -> tuple[Array, Array]:
        features = np.hstack([y, np.sqrt(1 + y**2)])  # (n_views, 2 width, rows)
        products = [features[i] @ features[i + 1 :].mT for i in range(n - 1)]
        return np.vstack(products), features.sum(axis=2)

    products, means = sample.mean(sums, rotations)
    # A white y has the mean square 1, and so sqrt(1 + y^2) has 2.
    mean_squares = np.hstack([sample.present, 2 * sample.present])
    scales = deviations(mean_squares - means**2)
    i, j = np.triu_indices(n, 1)
    covariances = products - means[i, :, None] * means[j, None]
    squares = (covariances / scales[i, :, None] / scales[j, None]) ** 2
    dependence = np.zeros((n, n, width, width))
    dependence[i, j] = squares.reshape(-1, 2, width, 2, width).sum(axis=(1, 3))
    return dependence + dependence.transpose(1, 0, 3, 2)


def assign(dependence: Array, widths: Array, n_samples: int, fitted: bool) -> Array:
    """Return the `orders` that make the groups as dependent as possible.

    If the widths differ, the strongest groups also go first, where every view has one.

    Parameters
    ----------
    dependence : ndarray of shape (n_views, n_views, width, width)
        As `cross_dependence` returns it.
    widths : ndarray of shape (n_views,)
        How many of each view's sources may move.
    n_samples : int
    fitted : bool
        Whether the present groups were fitted jointly. If so, each source gets a bonus
        for staying in its group. Gains that chance could give then move nothing, and
        the rounds of fitting and assigning come to an end.
    """
    n_views, _, width, _ = dependence.shape
    views = np.argsort(widths, kind="stable").tolist()  # the narrowest first
    # A swap must gain two bonuses: about what the luckiest of width^2 pairs of sources
    # gets by chance. The chi-squared tail falls as exp(-x / 2), so the luckiest of N
    # pairs exceeds a single one by about 2 log N.
    bonus = (RARE + 2 * np.log(width**2)) / 2 / n_samples if fitted else 0
    # Time series are far more dependent by chance. The median pair shows how much.
    exists = np.arange(width) < widths[:, None]
    i, j = np.triu_indices(n_views, 1)
    of_pairs = dependence[i, j][exists[i, :, None] & exists[j, None]]
    typical = max(np.median(of_pairs), MEDIAN / n_samples)

    def between(orders: Array, these: list[int], those: list[int]) -> Array:
        """Sum the dependence of group k in `these` views with group m in `those`."""
        # The indices broadcast to (len(these), len(those), width, width).
        i, j = np.ix_(these, those)
        k, m = orders[i][..., None], orders[j][..., None, :]
        i, j = i[..., None, None], j[..., None, None]
        return dependence[i, j, k, m].sum(axis=(0, 1), where=i != j)

    def improve(orders: Array, moving: list[int], fixed: list[int]) -> bool:
        """Reorder the `moving` views as one, in place; return whether they changed."""
        size = widths[moving].min()
        gains = between(orders, fixed, moving)[:size, :size]
        if len(moving) > 1:
            # These are the wider views. Only the first groups reach the narrow views
            # too, so we reward those places by a group's dependence `within` the wider
            # views. A real partner in the narrow views comes first, though: adding the
            # largest of those rewards makes it outrank them all. A partner is real if
            # its gain is well beyond what chance gives over that many pairs of views.
            # Smaller gains count as 0, so this move may lower the total dependence.
            within = np.diag(between(orders, moving, moving))[:size] / 2
            n_pairs = len(moving) * len(fixed)
            is_real = gains > typical * (CHANCE_PER_PAIR * n_pairs + CHANCE_MARGIN)
            gains = is_real * (gains + within.max())
            gains[: widths[fixed].max()] += within
        _, order = linear_sum_assignment(gains + bonus * np.eye(size), maximize=True)
        orders[moving, :size] = orders[moving][:, order]
        return bool((order != np.arange(size)).any())

    def polish(orders: Array) -> float:
        """Reorder view after view until none gains; return the total dependence."""
        moves = [([i], [j for j in views if j != i]) for i in views]
        for _ in range(MAX_PASSES):
            if not any([improve(orders, *move) for move in moves]):
                break
        for cut in range(n_views - 1, 0, -1):  # then move the wider views together
            if widths[views[cut]] > widths[views[cut - 1]]:
                improve(orders, views[cut:], views[:cut])
        return np.trace(between(orders, views, views)) / 2

    # Polish two starts: the groups as given, and groups that are built up one view at a
    # time, which escapes traps that no single view can leave.
    given = np.tile(np.arange(width), (n_views, 1))
    built = given.copy()
    for count in range(1, n_views):
        improve(built, [views[count]], views[:count])
    return built if polish(built) > polish(given) + 2 * bonus else given
