"""The objectives against plain NumPy, and their derivatives against differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from benchmarks.problems import is_right
from coactlib import CoactivatedICA, Whitening
from coactlib._solve.contrast import Contrast
from coactlib._solve.curvature import Curvature
from coactlib._solve.negentropy import Negentropy
from coactlib._solve.objective import DENSITIES, Objective
from coactlib._solve.point import evaluate, pairs, turn
from coactlib._solve.route import random_start
from coactlib._solve.sample import Sample
from coactlib._solve.sqrt import Sqrt
from coactlib._solve.student import Student
from coactlib._solve.tails import fit_nu
from coactlib._solve.threads import Workers
from coactlib.datasets import make_coactivated
from tests.solve import reference


@pytest.fixture(params=[Negentropy, Contrast, Sqrt, Student])
def problem(request):
    """Skewed views of unequal widths, in several tiles of unequal lengths."""
    views = make_coactivated(
        22_003, n_components=2, widths=[3, 4, 2], sources="student", correlations=0.5
    ).views
    white = [Whitening().fit_transform(X + 0.5 * abs(X)) for X in views]
    sample = Sample(white, Workers(1))
    rotations = random_start(sample, np.random.default_rng(0))
    return request.param(sample, rotations), rotations


def direction(objective, rng):
    """Draw a step that turns only what may turn, and keeps R symmetric."""
    sample = objective.sample
    free = sample.members.T[pairs(sample.width)[1]]
    angles = (rng.normal(size=free.shape) * free).ravel()
    if not isinstance(objective, Student):
        return angles, np.empty(0)
    change = np.triu(rng.normal(size=objective.present.shape), 1) * objective.present
    return angles, np.r_[(change + change.mT).ravel(), rng.normal(size=sample.width)]


def test_loss_agrees_with_numpy_in_both_precisions(problem):
    objective, rotations = problem
    expected = reference.loss(objective, rotations, objective.parameters)
    single = evaluate(objective, rotations, objective.parameters)
    objective.sample.use_double()
    double = evaluate(objective, rotations, objective.parameters)
    assert single.loss.value == pytest.approx(expected, abs=1e-5)
    assert double.loss.value == pytest.approx(expected, abs=1e-7)
    assert_allclose(single.gradient, double.gradient, atol=1e-5)


def test_gradient_agrees_with_finite_differences(problem):
    objective, rotations = problem
    objective.sample.use_double()
    angles, others = direction(objective, np.random.default_rng(1))
    gradient = evaluate(objective, rotations, objective.parameters).gradient

    def loss(h):
        moved = objective.move(objective.parameters, h * others)
        return reference.loss(objective, turn(rotations, h * angles), moved)

    slope = (loss(1e-5) - loss(-1e-5)) / 2e-5
    assert gradient @ np.r_[angles, others] == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("pair", [0, 1, 4])
def test_hessian_blocks_agree_with_differences_of_the_score(problem, pair):
    objective, rotations = problem
    sample = objective.sample
    sample.use_double()
    angles = np.zeros((6, 3))
    angles[pair] = a = np.array([0.7, -1.1, 0.4]) * sample.members[:, pairs(4)[1][pair]]
    point = evaluate(objective, rotations, objective.parameters)
    curvature = Curvature(objective, point)

    def slope(h):
        """The blocks hold the score's coefficients fixed, so we do too."""
        moved = turn(rotations, h * angles)
        cross = sample.rotate(moved, lambda y: point.loss.score(y) @ y.mT)
        return (cross - cross.mT)[:, *pairs(4)].ravel() @ angles.T.ravel()

    found = curvature.values[pair] @ (a @ curvature.vectors[pair]) ** 2
    assert found == pytest.approx((slope(1e-5) - slope(-1e-5)) / 2e-5, rel=1e-5)


def test_own_slopes_agree_with_differences_of_the_score():
    y, sqrt = np.random.default_rng(0).laplace(size=(3, 4, 50)), Sqrt(None)
    for i, nudge in enumerate(1e-6 * np.eye(3)[..., None, None]):
        slopes = (sqrt.score(y + nudge) - sqrt.score(y - nudge))[i] / 2e-6
        assert_allclose(sqrt.own_slopes(y)[i], slopes.sum(axis=1), rtol=1e-7)


def test_turn_is_a_rotation_for_any_angles():
    W = turn(np.array([np.eye(4)] * 2), np.random.default_rng(0).normal(0, 5, 12))
    assert_allclose(W @ W.mT, [np.eye(4)] * 2, atol=1e-14)


def student_group(rows):
    R = np.array([[[1, 0.8, 0.5], [0.8, 1, 0.3], [0.5, 0.3, 1]]])
    toy = make_coactivated(
        rows, n_components=1, sources="student", correlations=R, nu=4
    )
    sample = Sample(toy.sources, Workers(1), tol=0)
    sample.rotate(np.ones((3, 1, 1)))
    return sample, R


def test_student_newton_step_inverts_the_hessian_at_the_truth():
    sample, R = student_group(200_000)
    student = Student(sample, np.ones((3, 1, 1)))
    truth = np.r_[R.ravel(), np.log(4 / (4 - 2))]
    _, step = direction(student, np.random.default_rng(0))
    after, before = (
        evaluate(student, np.ones((3, 1, 1)), truth + h * step) for h in (1e-5, -1e-5)
    )
    found = student.newton_step(truth, (after.gradient - before.gradient) / 2e-5)
    assert_allclose(found, step, atol=0.02 * abs(step).max())


def test_the_nu_that_describes_a_group_is_the_likeliest():
    sample, _ = student_group(5000)
    y = np.hstack(sample.white)

    def loss(nu):
        shape = y.T @ y / len(y) * (nu - 2) / nu
        return -stats.multivariate_t(shape=shape, df=nu).logpdf(y).mean()

    best = optimize.minimize_scalar(loss, bounds=(2.1, 50)).x
    assert fit_nu(sample) == pytest.approx([best], rel=0.01)


def test_a_new_density_is_one_class(monkeypatch):
    monkeypatch.setitem(DENSITIES, "log", None)  # so that it is forgotten afterwards

    class Log(Objective):
        name = "log"

        def value(self, y):
            return np.log1p((y**2).sum(axis=0)).sum()

        def score(self, y):
            return 2 * y / (1 + (y**2).sum(axis=0))

    toy = make_coactivated()
    model = CoactivatedICA(density="log").fit(toy.views)
    energies = np.square(model.transform(toy.views)).sum(axis=0)
    assert model.converged_ and is_right(model.components_, toy)
    assert model.objective_ == pytest.approx(-np.log1p(energies).sum(axis=1).mean())
