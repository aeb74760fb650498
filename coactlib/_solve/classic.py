"""The solvers of the paper: the fixed-point iteration and gradient ascent."""

import numpy as np

from .._base.views import Array
from .objective import Objective
from .point import evaluate, turn
from .quasi_newton import Solution, Watcher


def fixed_point(
    objective: Objective, rotations: Array, tol: float, max_iter: int, watch: Watcher
) -> Solution:
    """Run FastISA with block-diagonal mixing, which for one view is FastICA.

    Each filter w moves to E[z F'] - E[F''] w, and then each view's filters are
    orthogonalised symmetrically. It stops when no angle changes by more than `tol`.
    """

    def own_slopes(y: Array) -> Array:
        return np.array([s[0].sum(axis=1) for s in objective.slopes(point.loss, y)])

    sample = objective.sample
    sample.use_double()
    identity, free = np.eye(sample.width), sample.free[..., None] & sample.free[:, None]
    point = evaluate(objective, rotations, objective.parameters)
    for n_iter in range(1, max_iter + 1):
        slopes = sample.mean(own_slopes)
        update = slopes[..., None] * identity - point.cross
        left, _, right = np.linalg.svd(np.where(free, update, identity))
        change = left @ right
        point = evaluate(objective, change @ point.rotations, point.parameters)
        watch(point)
        if abs(abs(change) - identity).max() <= tol:
            return Solution(point, n_iter, True)
    return Solution(point, max_iter, False)


def gradient_descent(
    objective: Objective, rotations: Array, tol: float, max_iter: int, watch: Watcher
) -> Solution:
    """Follow the gradient, with a rate that grows on success and halves on failure."""
    objective.sample.use_double()
    point = evaluate(objective, rotations, objective.parameters)
    rate, n_iter = 1.0, 0
    while abs(point.gradient).max(initial=0) > tol and n_iter < max_iter:
        n_iter += 1
        rotations = turn(point.rotations, -rate * point.gradient)
        moved = evaluate(objective, rotations, point.parameters)
        if moved.loss.value < point.loss.value:
            point, rate = moved, 1.2 * rate
        else:
            rate /= 2
        watch(point)
    return Solution(point, n_iter, bool(abs(point.gradient).max(initial=0) <= tol))
