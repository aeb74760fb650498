"""L-BFGS over rotations, for every objective."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy

from .._base.views import Array
from .curvature import Curvature
from .objective import Objective
from .point import Point, evaluate, pairs, turn

MEMORY = 15  # steps that L-BFGS remembers
FLOOR = 10  # over the number of rows: the least curvature that is believed
DAMPING = 3  # raises that floor by so many times the gradient on a pair's sources
MAX_STEP = 0.7  # in any one angle or parameter
REBUILD = 20  # the most steps between two measurements of the curvature
# The furthest that the angles may move between two such measurements. If this were
# MAX_STEP, rounding would decide whether a step of that length exceeds it, and with
# that, which maximum the search reaches.
MAX_TRAVEL = 1.01 * MAX_STEP
PATIENCE = 10  # steps without progress, after which single precision is blamed
HALVINGS = 10  # of a step, before the line search gives up


class Solution(NamedTuple):
    """Where a solver stopped."""

    point: Point
    n_iter: int
    converged: bool
    curvature: Curvature | None = None  # the last measured, if `minimise` converged


History = deque[tuple[Array, Array, float]]  # step, change of gradient, their product
Watcher = Callable[[Array], object]  # called with the gradient after each step


def minimise(
    objective: Objective, rotations: Array, tol: float, max_iter: int, watch: Watcher
) -> Solution:
    """Descend until Newton's step is below `tol`; single precision while it serves."""
    sample = objective.sample
    point = checkpoint = evaluate(objective, rotations, objective.parameters)
    curvature, travelled, age, n_iter = Curvature(objective, point), 0.0, 0, 0
    history: History = deque(maxlen=MEMORY)
    while not _converged(objective, point, curvature, tol):
        if n_iter >= max_iter:
            return Solution(point, n_iter, False)
        n_iter += 1
        step = _direction(objective, point, curvature, history)
        step /= max(1, abs(step).max() / MAX_STEP)
        found = _line_search(objective, point, step)
        if found is None:  # forget the history; if there is none, blame rounding
            stuck = not history and not sample.use_double()
            point = evaluate(objective, *point[:2])
            if stuck:
                # Where views nearly coincide, the optimum is too sharp for the gradient
                # to vanish in any precision. We are there if a step gains nothing.
                return Solution(point, n_iter, bool(-point.gradient @ step <= tol**2))
            history.clear()
            curvature = Curvature(objective, point)
            continue
        step, moved = found
        change, point = moved.gradient - point.gradient, moved
        if step @ change > 0:
            history.append((step, change, float(step @ change)))
        if n_iter % PATIENCE == 0:
            if _stalled(checkpoint, point) and sample.use_double():
                point = evaluate(objective, *point[:2])
            checkpoint = point
        travelled, age = travelled + abs(step).max(), age + 1
        if travelled > MAX_TRAVEL or age == REBUILD:
            curvature, travelled, age = Curvature(objective, point), 0, 0
        watch(point.gradient)
    return Solution(point, n_iter, True, curvature)


def _split(point: Point, vector: Array) -> tuple[Array, Array]:
    """Return the angles of a gradient or step, and the objective's own part."""
    n_angles = len(vector) - len(point.parameters)
    return vector[:n_angles], vector[n_angles:]


def _converged(
    objective: Objective, point: Point, curvature: Curvature, tol: float
) -> bool:
    """Measure the gradient against the curvature, as both may be faint."""
    angles, others = _split(point, point.gradient)
    step = curvature.solve(angles, FLOOR / objective.sample.n_samples)
    # The parameters have no natural scale, so measure them by what a step would gain.
    gain = others @ objective.newton_step(point.parameters, others)
    return bool(
        abs(step).max(initial=0) <= tol and gain <= len(point.cross[0]) * tol**2
    )


def _rounding(point: Point) -> float:
    """Return the change of the loss below which we do not rely on it."""
    return 1.2e-6 * (abs(point.loss.value) + len(point.cross[0]))


def _stalled(before: Point, after: Point) -> bool:
    """Tell whether neither the loss nor the gradient has fallen."""
    level = after.loss.value >= before.loss.value
    return bool(level and abs(after.gradient).max() > abs(before.gradient).max())


def _direction(
    objective: Objective, point: Point, curvature: Curvature, history: History
) -> Array:
    """Multiply the negative gradient by L-BFGS's estimate of the inverse Hessian."""
    # Far from a solution the blocks mislead. Without damping, the path is so erratic
    # that rounding errors decide which local optimum it reaches.
    squares = ((point.cross - point.cross.mT) ** 2).sum(axis=1)  # on each source
    k, m = pairs(objective.sample.width)
    both = squares.take(k, axis=1) + squares.take(m, axis=1)
    on_pairs = np.einsum("pij,ip->pj", curvature.vectors**2, both)
    floor = FLOOR / objective.sample.n_samples + DAMPING * np.sqrt(on_pairs)

    vector, weights = -point.gradient, []
    for step, change, product in reversed(history):  # daxpy adds a * change in place
        weights.append(step @ vector / product)
        vector = daxpy(change, vector, a=-weights[-1])
    angles, others = _split(point, vector)
    angles = curvature.solve(angles, floor)
    if history:  # scale the blocks to fit the latest step
        step, change = (_split(point, latest)[0] for latest in history[-1][:2])
        if step @ change > 0:
            angles *= step @ change / (change @ curvature.solve(change, floor))
    vector = np.concatenate([angles, objective.newton_step(point.parameters, others)])
    for step, change, product in history:
        vector = daxpy(step, vector, a=weights.pop() - change @ vector / product)
    return vector


def _line_search(
    objective: Objective, point: Point, step: Array
) -> tuple[Array, Point] | None:
    """Shorten `step` until the loss falls; return it and the new point."""
    for _ in range(HALVINGS):
        angles, others = _split(point, step)
        parameters = objective.move(point.parameters, others)
        moved = evaluate(objective, turn(point.rotations, angles), parameters)
        taken = np.concatenate([angles, parameters - point.parameters])  # after bounds
        slope, rise = point.gradient @ taken, moved.loss.value - point.loss.value
        if abs(rise) < _rounding(point):  # too small to see; the slopes tell
            rise = float(slope + moved.gradient @ taken) / 2
        if rise < 1e-4 * slope < 0:
            return taken, moved
        step = step / 2
    return None
