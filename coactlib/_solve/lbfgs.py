"""The solver for every objective: L-BFGS over rotations.

Newton's method divides the gradient by the Hessian. We have only the Hessian's main
blocks, so L-BFGS corrects them by how the gradient changed over the last few steps.

If the groups are independent, then at the solution an angle interacts only with the
angles between the same two groups in the other views. So the Hessian falls into one
small block for each pair of groups (k, m). Its entry for the views i and j is

    E[slope[i, j, k] y[i, m] y[j, m]] + E[slope[i, j, m] y[i, k] y[j, k]],

less ``cross[i, k, k] + cross[i, m, m]`` if i = j. Here ``slope[i, j, k]`` is the
derivative of ``score[i, k]`` by ``y[j, k]``. For one view this is Section L.1.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._stats import Array
from .._threads import parallel_map
from .objective import Objective, Point, pairs, turn

MEMORY = 15  # steps that L-BFGS remembers
FLOOR = 10  # a curvature below FLOOR / n_samples is taken for sampling noise
DAMPING = 3  # this times the gradient on a pair's sources is added to that floor
MAX_STEP = 0.7  # in any one angle or parameter
MAX_AGE = 20  # the most steps between two measurements of the Hessian
# The furthest that the angles may move between two such measurements. If this were
# MAX_STEP, rounding would decide whether a step of that length exceeds it, and with
# that, which maximum the search reaches.
MAX_TRAVEL = 1.01 * MAX_STEP
PATIENCE = 200  # steps, after which we go on in double precision
HALVINGS = 10  # of a step, before the line search gives up
RESOLUTION = 1.2e-6  # of the loss, relative to its size: ten roundings in float32

History = deque[tuple[Array, Array, float]]  # step, change of gradient, their product


class Settings(NamedTuple):
    """When a solver stops, and whom it tells of its progress."""

    tol: float  # radians
    max_iter: int = 100
    watch: Callable[[Array], object] = lambda gradient: None  # called after each step


class Hessian:
    """The main blocks at one point, each held as its eigenvalues and eigenvectors.

    Attributes
    ----------
    values : ndarray of shape (n_pairs, n_views)
        The curvature along each of a block's axes.
    vectors : ndarray of shape (n_pairs, n_views, n_views)
        Those axes, as columns. They are 0 in a view that cannot turn the pair.
    """

    def __init__(self, point: Point) -> None:
        sample, coupled = point.objective.sample, point.loss.coupled

        def sums(y: Array) -> Array:
            """Return the sums of slope y y: (width, width) for each pair of views."""
            products = []
            for j, slopes in enumerate(point.loss.slopes(y)):
                products.append(slopes @ (y[j:] * y[j] if coupled else y * y).mT)
            return np.vstack(products)

        n, (k, m) = sample.n_views, pairs(sample.width)
        means = sample.mean(sums, point.rotations)
        j, i = np.triu_indices(n) if coupled else np.diag_indices(n)
        blocks = np.zeros((len(k), n, n))  # only their lower triangles are filled
        blocks[:, i, j] = (means[:, k, m] + means[:, m, k]).T
        own = np.einsum("ikk->ki", point.loss.cross)
        blocks -= (own[k] + own[m])[..., None] * np.eye(n)
        can_turn = sample.searched.T[m]  # the views that hold both groups
        blocks *= can_turn[:, None] & can_turn[..., None]

        values, vectors = np.einsum("pii->pi", blocks), np.eye(n)
        if coupled:  # in halves, which two threads can share
            parts = parallel_map(np.linalg.eigh, np.array_split(blocks, 2))
            values, vectors = map(np.concatenate, zip(*parts, strict=True))
        # With the pairs next to each other in memory, `solve` is several times faster.
        self.values = np.asfortranarray(values)
        self.vectors = np.asfortranarray(vectors * can_turn[..., None])

    def solve(self, angles: Array, floor: Array | float) -> Array:
        """Divide a flat vector of angles by the blocks.

        Each eigenvalue is first made positive and at least `floor`. So the result is
        finite, and its negative leads downhill even far from a minimum.
        """
        angles = np.asfortranarray(angles.reshape(self.values.shape))
        along_axes = np.einsum("pia,pi->pa", self.vectors, angles)
        along_axes /= np.sqrt(self.values**2 + floor**2)
        return np.einsum("pia,pa->pi", self.vectors, along_axes).ravel()


class Solution(NamedTuple):
    """Where a solver stopped."""

    point: Point
    n_iter: int
    converged: bool
    start: Array = np.empty(0)  # `search` notes the rotations at which it began


def minimise(objective: Objective, rotations: Array, settings: Settings) -> Solution:
    """Descend from `rotations`, until Newton's step is within the tolerance."""
    sample = objective.sample
    point = objective.evaluate(rotations)
    hessian, age, travelled = Hessian(point), 0, 0.0
    history: History = deque(maxlen=MEMORY)
    n_iter = 0
    while not _converged(point, hessian, settings.tol):
        if n_iter == settings.max_iter:
            return Solution(point, n_iter, False)
        n_iter += 1
        step = _direction(point, hessian, history)
        step /= max(1, abs(step).max() / MAX_STEP)

        # Take the step, and learn from how it changes the gradient.
        found = _line_search(point, step)
        stalled = n_iter == PATIENCE or not (found or history)
        if found:
            step, moved = found
            change, point = moved.gradient - point.gradient, moved
            if step @ change > 0:  # L-BFGS can use only a positive curvature
                history.append((step, change, step @ change))
            age, travelled = age + 1, travelled + abs(step).max()
        elif history:  # no step helps, and an outdated history may be the cause
            history.clear()
        elif sample.real is np.float64:
            # Where views nearly coincide, the optimum is too sharp for the gradient to
            # vanish in any precision. We are there if the step promises no gain.
            gain = float(-point.gradient @ step)
            return Solution(point, n_iter, gain <= settings.tol**2)

        if stalled and sample.real is np.float32:  # rounding errors may be the cause
            sample.set_precision(np.float64)
            point = objective.evaluate(point.rotations, point.parameters)
        if not found or age == MAX_AGE or travelled > MAX_TRAVEL:
            hessian, age, travelled = Hessian(point), 0, 0.0
        settings.watch(point.gradient)
    return Solution(point, n_iter, True)


def _split(point: Point, vector: Array) -> tuple[Array, Array]:
    """Split a gradient or step into the angles and the objective's parameters."""
    n_angles = len(vector) - len(point.parameters)
    return vector[:n_angles], vector[n_angles:]


def _converged(point: Point, hessian: Hessian, tol: float) -> bool:
    """Judge by Newton's step, since a small gradient may just mean a flat loss."""
    sample, (angles, others) = point.objective.sample, _split(point, point.gradient)
    step = hessian.solve(angles, FLOOR / sample.n_samples)
    # The parameters have no natural scale, so measure them by what a step would gain.
    gain = others @ point.objective.newton_step(point.parameters, others)
    return bool(abs(step).max(initial=0) <= tol and gain <= sample.width * tol**2)


def _direction(point: Point, hessian: Hessian, history: History) -> Array:
    """Multiply the negative gradient by L-BFGS's estimate of the inverse Hessian.

    This is the two-loop recursion (Nocedal and Wright, 2006, Algorithm 7.4), with the
    Hessian's blocks as the first guess.
    """
    objective, vector, weights = point.objective, -point.gradient, []
    for step, change, product in reversed(history):
        weights.append(step @ vector / product)
        vector -= weights[-1] * change

    floor = FLOOR / objective.sample.n_samples + _damping(point, hessian)
    angles, others = _split(point, vector)
    angles = hessian.solve(angles, floor)
    if history:  # scale the blocks to fit the latest step
        step, change = (_split(point, latest)[0] for latest in history[-1][:2])
        if step @ change > 0:
            angles *= step @ change / (change @ hessian.solve(change, floor))
    vector = np.append(angles, objective.newton_step(point.parameters, others))

    for step, change, product in history:
        vector += (weights.pop() - change @ vector / product) * step
    return vector


def _damping(point: Point, hessian: Hessian) -> Array:
    """Return a least curvature for each axis, which fades as the gradient does.

    Far from a solution the blocks mislead. Without damping, the path is so erratic that
    rounding errors decide which local optimum it reaches.
    """
    cross = point.loss.cross
    on_sources = ((cross - cross.mT) ** 2).sum(axis=1)  # squared gradients
    k, m = pairs(cross.shape[1])
    on_pairs = on_sources.take(k, axis=1) + on_sources.take(m, axis=1)
    # Share those among the axes a of each pair p, by their squared weights on view i.
    return DAMPING * np.sqrt(np.einsum("pia,ip->pa", hessian.vectors**2, on_pairs))


def _line_search(point: Point, step: Array) -> tuple[Array, Point] | None:
    """Halve `step` until the loss falls; return it and the new point, or else None."""
    objective = point.objective
    resolution = RESOLUTION * (abs(point.loss.value) + objective.sample.width)
    for _ in range(HALVINGS):
        angles, others = _split(point, step)
        parameters = objective.move(point.parameters, others)
        moved = objective.evaluate(turn(point.rotations, angles), parameters)
        taken = np.append(angles, parameters - point.parameters)  # bounds may cut it
        predicted, rise = point.gradient @ taken, moved.loss.value - point.loss.value
        if abs(rise) < resolution:  # lost in rounding, so use the two ends' gradients
            rise = float(predicted + moved.gradient @ taken) / 2
        if rise < 1e-4 * predicted < 0:  # Armijo's condition
            return taken, moved
        step = step / 2
    return None
