"""The solvers of the paper: the fixed-point iteration and gradient ascent."""

import numpy as np

from .._base.views import Array
from .objective import Objective
from .point import by_angle, evaluate, turn
from .products import products
from .quasi_newton import Solution, Watcher
from .sqrt import Sqrt


def fixed_point(
    objective: Sqrt, rotations: Array, tol: float, max_iter: int, watch: Watcher
) -> Solution:
    """Run FastISA with block-diagonal mixing, which for one view is FastICA.

    Each filter w moves to E[z F'] - E[F''] w, and then each view's filters are
    orthogonalised symmetrically. It stops when no angle changes by more than `tol`.
    """

    def sums(y: Array) -> Array:
        slopes = objective.own_slopes(y)[..., None]
        return slopes * identity - products(objective.score(y), y)

    sample, n_iter, converged = objective.sample, 0, False
    sample.use_double()
    identity, free = np.eye(sample.width), sample.free[..., None] & sample.free[:, None]
    while not converged and n_iter < max_iter:
        n_iter += 1
        update = sample.glance(rotations, sums)
        left, _, right = np.linalg.svd(np.where(free, update, identity))
        change = left @ right
        rotations = change @ rotations
        watch(by_angle(-update, sample))
        converged = bool(abs(abs(change) - identity).max() <= tol)
    point = evaluate(objective, rotations, objective.parameters)
    return Solution(point, n_iter, converged)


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
        watch(point.gradient)
    return Solution(point, n_iter, bool(abs(point.gradient).max(initial=0) <= tol))
