"""The part of the Hessian that is cheap to measure and to divide by."""

from functools import partial

import numpy as np

from .._base.views import Array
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
        # With the pairs next to each other in memory, NumPy's inner loops are long.
        self.values = np.asfortranarray(values)
        self.vectors = np.asfortranarray(vectors * free[..., None])

    def solve(self, angles: Array, floor: Array | float) -> Array:
        """Divide by the blocks, with their eigenvalues made larger than `floor`."""
        angles = np.asfortranarray(angles.reshape(self.values.shape))
        along = np.einsum("pij,pi->pj", self.vectors, angles)
        along /= np.sqrt(self.values**2 + floor**2)
        return np.einsum("pij,pj->pi", self.vectors, along).ravel()
