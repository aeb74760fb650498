"""CoactivatedICA's attributes and options, and the paper's own problems."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from benchmarks.problems import is_right
from coactlib import CCA, ICA, CoactivatedICA, DataWarning, metrics
from coactlib._solve.tiles import Sample
from coactlib.datasets import make_coactivated

PAPER = {"density": "sqrt", "solver": "fastisa", "init": "random", "realign": False}
RHO = [0.9, 0.7, 0.5, 0.3]
TOY = make_coactivated()


def student_pair():
    return make_coactivated(n_views=2, sources="student", nu=5, correlations=RHO).views


@pytest.mark.parametrize("density", ["auto", "student", "sqrt"])
def test_every_coupling_is_right_in_100_toy_problems(density):
    for seed in range(100):
        toy = make_coactivated(random_state=seed)
        assert is_right(CoactivatedICA(density=density).fit(toy.views).components_, toy)


@pytest.mark.parametrize("solver", ["fastisa", "gradient", "quasi-newton"])
def test_the_papers_local_maxima_appear_and_assignment_removes_them(solver):
    options = PAPER | {"solver": solver, "n_init": 10}
    stuck = CoactivatedICA(**options).fit(TOY.views)
    freed = CoactivatedICA(**options | {"realign": True}).fit(TOY.views)
    wrong = [r for r in stuck.restarts_ if not is_right(r.components, TOY)]
    assert len(wrong) >= 5
    for restart in wrong:  # each view is separated, but the orders differ
        assert restart.converged and restart.objective < freed.objective_ - 0.1
        assert max(map(metrics.amari_index, restart.components, TOY.mixing)) < 0.05
    assert stuck.objective_ == max(restart.objective for restart in stuck.restarts_)
    assert all(is_right(restart.components, TOY) for restart in freed.restarts_)


@pytest.mark.parametrize("solver", ["fastisa", "gradient"])
def test_the_solvers_agree(solver):
    ours = CoactivatedICA(density="sqrt").fit(TOY.views)
    theirs = CoactivatedICA(density="sqrt", solver=solver).fit(TOY.views)
    assert_allclose(theirs.components_, ours.components_, atol=1e-4)


def test_a_tight_tolerance_leaves_no_step_to_single_precision(monkeypatch):
    precisions = set()
    mean = Sample.mean

    def record(sample, *arguments):
        precisions.add(np.dtype(sample.real).name)
        return mean(sample, *arguments)

    monkeypatch.setattr(Sample, "mean", record)
    CoactivatedICA(tol=1e-7).fit(make_coactivated(1000).views)
    ICA(tol=1e-7).fit(TOY.views[0])
    assert precisions == {"float64"}


def test_a_huge_nu_gives_cca():
    views = student_pair()
    model = CoactivatedICA(nu=1e6, tol=1e-9).fit(views)
    assert_allclose(model.components_, CCA().fit(views).components_, atol=1e-4)
    assert_allclose(model.nu_, 1e6)


@pytest.mark.parametrize("density", ["auto", "student"])
def test_learns_nu_and_rho(density):
    model = CoactivatedICA(density=density).fit(student_pair())
    assert_allclose(model.nu_, 5, atol=1)
    assert_allclose(model.correlations_[:, 0, 1], RHO, atol=0.05)


def test_the_student_objective_is_scipys_log_likelihood():
    views = student_pair()
    model = CoactivatedICA(density="student").fit(views)
    groups = np.transpose(model.transform(views))
    expected = sum(
        stats.multivariate_t(shape=R * (nu - 2) / nu, df=nu).logpdf(y).mean()
        for y, R, nu in zip(groups, model.correlations_, model.nu_, strict=True)
    )
    assert model.objective_ == pytest.approx(expected, abs=1e-5)


def test_attributes_describe_the_returned_sources():
    model = CoactivatedICA().fit(TOY.views).set_params(density="sqrt").fit(TOY.views)
    sources = np.array(model.transform(TOY.views))
    assert not hasattr(model, "nu_")
    equation_8 = -np.sqrt(0.1 + (sources**2).sum(axis=0)).sum(axis=1).mean()
    assert model.objective_ == pytest.approx(equation_8, abs=1e-5)
    linear = np.array([np.corrcoef(y.T) for y in sources.T])
    energies = np.array([np.corrcoef(np.log1p(y.T**2)) for y in sources.T])
    assert_allclose(model.correlations_, linear, atol=1e-10)
    assert_allclose(model.energy_correlations_, energies, atol=1e-10)
    assert_allclose(model.coupling_, (linear**2 + energies**2).sum(axis=(1, 2)) / 2 - 3)
    assert (np.diff(model.coupling_) <= 0).all() and (linear[:, 0] > 0).all()
    assert (stats.skew(sources[0]) > 0).all()
    assert_allclose(sources.mT @ sources / 10_000, [np.eye(4)] * 3, atol=1e-10)


def test_independent_views_have_a_small_nu_but_no_coupling():
    views = make_coactivated(n_components=0, widths=3, private="student").views
    model = CoactivatedICA().fit(views)
    assert model.nu_.max() < 6 and model.coupling_.max() < 0.005


def test_nu_describes_the_tails_and_selects_the_student_density():
    toy = make_coactivated(n_components=2, sources=["paper", "uniform"])
    heavy, light = CoactivatedICA().fit(toy.views).nu_
    assert heavy < 3 and light > 10
    fixed = CoactivatedICA(nu=5).fit(student_pair())
    named = CoactivatedICA(density="student", nu=5).fit(student_pair())
    assert fixed.objective_ == named.objective_


@pytest.mark.filterwarnings("ignore:density='student':coactlib.DataWarning")
@pytest.mark.parametrize("density", ["auto", "student"])
def test_rows_of_zeros_leave_the_objective_finite(density):
    views = [np.r_[X[:2000], -X[:2000], np.zeros((20_000, 4))] for X in TOY.views]
    model = CoactivatedICA(density=density).fit(views)
    assert np.isfinite(model.objective_) and is_right(model.components_, TOY)


@pytest.mark.parametrize("density", ["auto", "student"])
def test_two_identical_views_of_any_tails_are_told_from_a_third(density):
    toy = make_coactivated(2000, sources="laplace")
    model = CoactivatedICA(density=density).fit([toy.views[0], *toy.views[:2]])
    assert_allclose(model.correlations_[:, 0, 1], 1, atol=1e-6)
    assert metrics.coupling_accuracy(model.components_[1:], toy.mixing[:2]) == 1


@pytest.mark.parametrize("n_views", [2, 3])
@pytest.mark.parametrize("rho", [0, 0.6])
def test_tied_gaussian_sources_give_a_warning(n_views, rho):
    toy = make_coactivated(2000, n_views=n_views, sources="gaussian", correlations=rho)
    with pytest.warns(DataWarning, match="rotation among them is arbitrary"):
        CoactivatedICA().fit(toy.views)


@pytest.mark.parametrize("second, fewest, most", [(0.8, 16, 20), (0.7, 0, 1)])
def test_one_tie_is_named_in_a_long_recording_and_a_gap_is_not(second, fewest, most):
    named = 0
    for seed in range(20):
        toy = make_coactivated(
            20_000,
            n_components=3,
            sources=["gaussian", "gaussian", "paper"],
            correlations=[0.8, second, 0],
            random_state=seed,
        )
        with warnings.catch_warnings(record=True, action="always") as caught:
            CoactivatedICA().fit(toy.views)
        named += any("[0, 1] are too near" in str(w.message) for w in caught)
    assert fewest <= named <= most


@pytest.mark.parametrize(
    "options, message",
    [
        ({"density": "sqrt", "nu": 5}, "nu belongs to"),
        ({"nu": 2}, "above 2"),
        ({"nu": np.inf}, "finite"),
        ({"solver": "fastisa"}, "needs density='sqrt'"),
        ({"solver": "gradient", "density": "sqrt", "n_pca": [2, 3, 3]}, "equal rank"),
        ({"density": "laplace"}, "density must be one of"),
        ({"init": "cca"}, "init must be one of"),
        ({"n_init": 0}, "n_init"),
        ({"tol": 0}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"n_components": 0}, "n_components"),
        ({"n_pca": [2, 2]}, "2 entries for 3 views"),
        ({"n_pca": 2, "n_components": 3}, "which is 2 after n_pca"),
    ],
)
def test_bad_options_are_errors(options, message):
    with pytest.raises(ValueError, match=message):
        CoactivatedICA(**options).fit(TOY.views)
