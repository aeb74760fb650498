"""The part of the Hessian that is cheap to measure and to divide by."""

from functools import partial

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .objective import Objective
from .point import Point, pairs


class Curvature:
    """The Hessian's block for each pair of groups, at the point last evaluated.

    If the groups are independent, the rest of the Hessian vanishes at the solution.
    """

    def __init__(self, objective: Objective, point: Point) -> None:
        sample, n, width = objective.sample, *point.cross.shape[:2]
        self.rotations = point.rotations
        (k, m), means = pairs(width), sample.mean(partial(objective.bends, point.loss))
        tied = len(means) > n  # else no view affects another, and only j = i is there
        lower = np.zeros((len(k), n, n))
        j, i = np.triu_indices(n) if tied else np.diag_indices(n)
        lower[:, i, j] = (means[:, k, m] + means[:, m, k]).T
        pull, identity = np.einsum("ikk->ki", point.cross), np.eye(n)
        free = sample.free.T[m]  # only views that hold both groups can turn
        blocks = lower - (pull[k] + pull[m])[..., None] * identity
        blocks *= free[:, None] & free[..., None]
        if tied:
            shares = np.array_split(blocks, 1 + len(blocks) // 100)
            parts = zip(*sample.team.map(np.linalg.eigh, shares), strict=True)
            values, vectors = map(np.concatenate, parts)
        else:
            values, vectors = np.einsum("pii->pi", blocks), identity
        # With the pairs next to each other in memory, the inner loops are long.
        self.values = np.asfortranarray(values)
        self.vectors = np.asfortranarray(vectors * free[..., None])

    def solve(self, angles: Array, floor: Array | float) -> Array:
        """Divide by the blocks, with their eigenvalues made larger than `floor`."""
        squares = self.values**2 + floor**2
        return _divide(angles.reshape(squares.shape), self.vectors.T, squares.T).ravel()


@kernel
def _divide(angles: Array, axes: Array, squares: Array) -> Array:
    """Divide each pair's angles, along each of its `axes`, by the root of a square."""
    n_pairs, n = angles.shape
    given, result, along = angles.T.copy(), np.zeros((n, n_pairs)), np.empty(n_pairs)
    for j in range(n):
        along[:] = 0
        for i in range(n):
            for p in range(n_pairs):
                along[p] += axes[j, i, p] * given[i, p]
        for p in range(n_pairs):
            along[p] /= np.sqrt(squares[j, p])
        for i in range(n):
            for p in range(n_pairs):
                result[i, p] += axes[j, i, p] * along[p]
    return result.T
