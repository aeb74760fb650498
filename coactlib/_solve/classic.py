"""The solvers of the paper: the fixed-point iteration and gradient ascent."""

import numpy as np

from .._stats import Array
from .densities import Sqrt
from .lbfgs import Settings, Solution
from .objective import Objective, by_angle, turn


def fixed_point(objective: Sqrt, rotations: Array, settings: Settings) -> Solution:
    """Run FastISA with block-diagonal mixing, which for one view is FastICA.

    Each filter w moves to E[z F'] - E[F''] w, and then each view's filters are
    orthogonalised symmetrically. It stops when no angle changes by more than `tol`.
    """

    def sums(y: Array) -> Array:
        q = 1 / objective.root(y)
        score = y * q
        slopes = q.sum(axis=1) - np.vecdot(score * q, score)  # each by its own source
        return slopes[..., None] * identity - score @ y.mT

    sample, identity = objective.sample, np.eye(objective.sample.width)
    sample.set_precision(np.float64)
    can_turn = sample.searched[..., None] & sample.searched[:, None]
    for n_iter in range(1, settings.max_iter + 1):
        update = sample.mean(sums, rotations)
        left, _, right = np.linalg.svd(np.where(can_turn, update, identity))
        change = left @ right
        rotations = change @ rotations
        settings.watch(by_angle(-update, sample))
        if abs(abs(change) - identity).max() <= settings.tol:
            return Solution(objective.evaluate(rotations), n_iter, True)
    return Solution(objective.evaluate(rotations), settings.max_iter, False)


def gradient(objective: Objective, rotations: Array, settings: Settings) -> Solution:
    """Follow the gradient, with a rate that grows on success and halves on failure."""
    tol, max_iter, watch = settings
    objective.sample.set_precision(np.float64)
    point, rate, n_iter = objective.evaluate(rotations), 1.0, 0
    while abs(point.gradient).max(initial=0) > tol and n_iter < max_iter:
        n_iter += 1
        moved = objective.evaluate(turn(point.rotations, -rate * point.gradient))
        if moved.loss.value < point.loss.value:
            point, rate = moved, 1.2 * rate
        else:
            rate /= 2
        watch(point.gradient)
    return Solution(point, n_iter, bool(abs(point.gradient).max(initial=0) <= tol))
