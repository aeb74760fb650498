"""The objectives against plain NumPy, and their derivatives against differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, stats

from benchmarks.problems import is_right
from coactlib import CoactivatedICA, Whitening
from coactlib._solve.classic import fixed_point
from coactlib._solve.contrast import Contrast, Negentropy
from coactlib._solve.densities import Density, Sqrt
from coactlib._solve.lbfgs import Hessian, Settings
from coactlib._solve.objective import pairs, turn
from coactlib._solve.search import DENSITIES, random_start
from coactlib._solve.student import Student, fit_nu
from coactlib._solve.tiles import Sample
from coactlib.datasets import make_coactivated
from tests.solve import reference


@pytest.fixture(params=[Negentropy, Contrast, Sqrt, Student])
def problem(request):
    """Skewed views of unequal widths, in several tiles of unequal lengths."""
    views = make_coactivated(
        22_003, n_components=2, widths=[3, 4, 2], sources="student", correlations=0.5
    ).views
    white = [Whitening().fit_transform(X + 0.5 * abs(X)) for X in views]
    sample = Sample(white)
    rotations = random_start(sample, np.random.default_rng(0))
    return request.param(sample), rotations


def direction(objective, rng):
    """Draw a step that turns only what may turn, and keeps R symmetric."""
    sample = objective.sample
    free = sample.present.T[pairs(sample.width)[1]]
    angles = (rng.normal(size=free.shape) * free).ravel()
    if not isinstance(objective, Student):
        return angles, np.empty(0)
    change = np.triu(rng.normal(size=objective.present.shape), 1) * objective.present
    return angles, np.r_[(change + change.mT).ravel(), rng.normal(size=sample.width)]


def test_loss_agrees_with_numpy_in_both_precisions(problem):
    objective, rotations = problem
    parameters = objective.guess(rotations)
    expected = reference.loss(objective, rotations, parameters)
    single = objective.evaluate(rotations, parameters)
    objective.sample.set_precision(np.float64)
    double = objective.evaluate(rotations, parameters)
    assert single.loss.value == pytest.approx(expected, abs=1e-5)
    assert double.loss.value == pytest.approx(expected, abs=1e-7)
    assert_allclose(single.gradient, double.gradient, atol=1e-5)


def test_gradient_agrees_with_finite_differences(problem):
    objective, rotations = problem
    objective.sample.set_precision(np.float64)
    parameters = objective.guess(rotations)
    angles, others = direction(objective, np.random.default_rng(1))
    gradient = objective.evaluate(rotations, parameters).gradient

    def loss(h):
        moved = objective.move(parameters, h * others)
        return reference.loss(objective, turn(rotations, h * angles), moved)

    slope = (loss(1e-5) - loss(-1e-5)) / 2e-5
    assert gradient @ np.r_[angles, others] == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("pair", [0, 1, 4])
def test_hessian_blocks_agree_with_differences_of_the_score(problem, pair):
    objective, rotations = problem
    sample = objective.sample
    sample.set_precision(np.float64)
    angles = np.zeros((6, 3))
    angles[pair] = a = np.array([0.7, -1.1, 0.4]) * sample.present[:, pairs(4)[1][pair]]
    point = objective.evaluate(rotations)
    hessian = Hessian(point)

    def slope(h):
        """The blocks hold the score's coefficients fixed, so we do too."""
        moved = turn(rotations, h * angles)
        cross = sample.mean(lambda y: point.loss.score(y) @ y.mT, moved)
        return (cross - cross.mT)[:, *pairs(4)].ravel() @ angles.T.ravel()

    found = hessian.values[pair] @ (a @ hessian.vectors[pair]) ** 2
    assert found == pytest.approx((slope(1e-5) - slope(-1e-5)) / 2e-5, rel=1e-5)


def test_a_fixed_point_step_is_the_papers():
    rng = np.random.default_rng(0)
    white = [Whitening().fit_transform(rng.laplace(size=(500, 3))) for _ in range(2)]
    y, start = np.transpose(white, (0, 2, 1)), np.array([np.eye(3)] * 2)

    def score(y):
        return y / np.sqrt(0.1 + (y**2).sum(axis=0))

    found = fixed_point(Sqrt(Sample(white)), start, Settings(1e-9, max_iter=1))
    for i, nudge in enumerate(1e-6 * np.eye(2)[..., None, None]):
        slopes = (score(y + nudge) - score(y - nudge))[i].mean(axis=1) / 2e-6
        expected, _ = linalg.polar(np.diag(slopes) - score(y)[i] @ white[i] / 500)
        assert_allclose(found.point.rotations[i], expected, atol=1e-7)


def test_turn_is_a_rotation_for_any_angles():
    W = turn(np.array([np.eye(4)] * 2), np.random.default_rng(0).normal(0, 5, 12))
    assert_allclose(W @ W.mT, [np.eye(4)] * 2, atol=1e-14)


def student_group(rows):
    R = np.array([[[1, 0.8, 0.5], [0.8, 1, 0.3], [0.5, 0.3, 1]]])
    toy = make_coactivated(
        rows, n_components=1, sources="student", correlations=R, nu=4
    )
    sample = Sample(toy.sources, tol=0)
    return sample, R


def test_student_newton_step_inverts_the_hessian_at_the_truth():
    sample, R = student_group(200_000)
    student = Student(sample)
    truth = np.r_[R.ravel(), np.log(4 / (4 - 2))]
    _, step = direction(student, np.random.default_rng(0))
    after, before = (
        student.evaluate(np.ones((3, 1, 1)), truth + h * step) for h in (1e-5, -1e-5)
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
    assert fit_nu(sample, np.ones((3, 1, 1))) == pytest.approx([best], rel=0.01)


def test_a_new_density_is_one_class(monkeypatch):
    class Log(Density):
        def value_and_score(self, y):
            squares = (y**2).sum(axis=0)
            return np.log1p(squares).sum(), 2 * y / (1 + squares)

    monkeypatch.setitem(DENSITIES, "log", Log)
    toy = make_coactivated()
    model = CoactivatedICA(density="log").fit(toy.views)
    energies = np.square(model.transform(toy.views)).sum(axis=0)
    assert model.converged_ and is_right(model.components_, toy)
    assert model.objective_ == pytest.approx(-np.log1p(energies).sum(axis=1).mean())
