"""Decide which source of each view belongs to which group.

A smooth search cannot move a source from one group to another, since every path leads
through mixtures. With the other views held fixed, though, the best order of one view's
sources is a linear assignment problem, which can be solved exactly.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from .._base.dependence import varying
from .._base.views import Array
from .compiled import kernel
from .sample import Sample

# Of shape (n_views, width): group k holds source orders[i, k] of view i.
Orders = NDArray[np.intp]
MEDIAN = 3.4  # of chi-squared with 4 degrees of freedom: T times a chance dependence


def cross_dependence(sample: Sample) -> Array:
    """Measure the dependence between any two of the sample's latest sources.

    It is the sum of four squared correlations: between the contrast's two features, y
    and sqrt(1 + y^2), of one source and those of the other. The shared term weighs
    those four unequally, and in this role would lose more of the faint groups.

    Returns
    -------
    ndarray of shape (n_views, n_views, width, width)
        Entry [i, j, k, l] is for source k of view i and source l of view j, or 0 if the
        views are the same.
    """

    def sums(y: Array) -> Array:
        features = _features(y)
        return np.vstack([features[j + 1 :] @ features[j].T for j in range(n - 1)])

    n, width = sample.n_views, sample.width
    means = sample.mean(sums)
    first, second = means[:, :-1, -1], means[:, -1, :-1]  # of the features themselves
    powers = np.repeat([1, 2], width)  # their mean squares, since the sources are white
    squares = (means[:, :-1, :-1] - first[..., None] * second[:, None]) ** 2
    squares /= varying(powers - first**2)[..., None]
    squares /= varying(powers - second**2)[:, None]
    dependence, (j, i) = np.zeros((n, n, width, width)), np.triu_indices(n, 1)
    dependence[i, j] = squares.reshape(-1, 2, width, 2, width).sum(axis=(1, 3))
    return dependence + dependence.transpose(1, 0, 3, 2)


@kernel
def _features(y: Array) -> Array:
    """For each view, stack the sources, their sqrt(1 + y^2), and a row of ones."""
    n_views, width, rows = y.shape
    features = np.empty((n_views, 2 * width + 1, rows), y.dtype)
    features[:, -1] = 1
    for i in range(n_views):
        for k in range(width):
            for t in range(rows):
                features[i, k, t] = y[i, k, t]
                features[i, width + k, t] = np.sqrt(y.dtype.type(1) + y[i, k, t] ** 2)
    return features


def assign(
    dependence: Array, widths: NDArray[np.intp], n_samples: int, fitted: bool = True
) -> Orders:
    """Order each view's sources so that the groups are as dependent as possible.

    Parameters
    ----------
    dependence : ndarray of shape (n_views, n_views, width, width)
        Between source k of view i and source l of view j.
    widths : ndarray of shape (n_views,)
    n_samples : int
    fitted : bool
        Whether the present groups were fitted jointly. If so, gains that chance could
        give move nothing, so that the rounds of fitting and assigning end.
    """
    n_views, _, width, _ = dependence.shape
    chance = fitted * (10 + 4 * np.log(width)) / n_samples
    views = [int(i) for i in np.argsort(widths, kind="stable")]
    groups = np.arange(width)
    # Time series reach far more by chance. The median pair shows how much.
    unrelated = [
        dependence[i, j, : widths[i], : widths[j]] for i, j in combinations(views, 2)
    ]
    median = np.median(np.concatenate(unrelated, axis=None))
    unit = max(median, MEDIAN / n_samples)

    def between(orders: Orders, these: list[int], those: list[int]) -> Array:
        """Dependence of group k in `these` views with group l in `those`."""
        i, j = np.ix_(these, those)
        k, m = orders[i][..., None], orders[j][..., None, :]
        i, j = i[..., None, None], j[..., None, None]
        return dependence[i, j, k, m].sum(axis=(0, 1), where=i != j)

    def improve(orders: Orders, moving: list[int], fixed: list[int]) -> bool:
        """Reorder the `moving` views together; return whether they changed."""
        size = widths[moving].min()
        gains = between(orders, fixed, moving)[:size, :size]
        if len(moving) > 1:
            # Only the first groups are in every view, so the strongest belong there,
            # unless a narrow view has a claim on a group that is beyond chance.
            within = np.diag(between(orders, moving, moving))[:size] / 2
            claims = gains > unit * (10 + 2 * len(moving) * len(fixed))
            gains = claims * (gains + within.max())
            gains[: widths[fixed].max()] += within
        gains += chance / 2 * np.eye(size)  # a swap gives up two of these
        _, order = linear_sum_assignment(gains, maximize=True)
        orders[moving, :size] = orders[moving][:, order]
        return bool((order != groups[:size]).any())

    def polish(orders: Orders) -> float:
        """Sweep until no view gains by moving; return the total dependence."""
        moves = [([i], [j for j in views if j != i]) for i in views]
        for _ in range(20):
            if not any([improve(orders, *move) for move in moves]):
                break
        for cut in range(n_views - 1, 0, -1):
            if widths[views[cut]] > widths[views[cut - 1]]:
                improve(orders, views[cut:], views[:cut])
        return np.trace(between(orders, views, views)) / 2

    kept = np.tile(groups, (n_views, 1))
    afresh = kept.copy()  # building up from the narrowest view escapes more traps
    for count in range(1, n_views):
        improve(afresh, [views[count]], views[:count])
    return afresh if polish(afresh) > polish(kept) + chance else kept
