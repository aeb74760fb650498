import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, signal, stats
from sklearn.decomposition import FastICA

from coactlib import ICA, DataWarning, Whitening, metrics
from coactlib.datasets import load_speech
from tests.solve.reference import own
from tests.test_glitches import worst_match

SOLVERS = pytest.mark.parametrize("solver", ["quasi-newton", "fastica"])


def waves(seed):
    rng, t = np.random.default_rng(seed), np.arange(2000)
    periodic = signal.sawtooth(t / 11, 0.5), signal.square(t / 17)
    sources = np.column_stack([*periodic, rng.random(2000), rng.laplace(size=2000)])
    return sources, (sources / sources.std(axis=0)) @ rng.normal(size=(4, 4))


@SOLVERS
@pytest.mark.parametrize("seed", range(10))
def test_finds_light_and_heavy_tails_together(solver, seed):
    sources, X = waves(seed)
    assert worst_match(sources, ICA(solver=solver).fit_transform(X)) > 0.99


def test_fastica_agrees_with_scikit_learn_given_the_same_contrast():
    def contrast(y):
        return y / np.sqrt(1 + y**2), ((1 + y**2) ** -1.5).mean(axis=-1)

    _, X = waves(0)
    theirs = FastICA(fun=contrast, tol=1e-14, max_iter=1000, random_state=0).fit(X)
    ours = ICA(solver="fastica", tol=1e-9).fit(X)
    assert metrics.amari_index(ours.components_, theirs.mixing_) < 1e-6


def test_the_default_finds_the_largest_own_terms_that_a_search_over_angles_does():
    rng = np.random.default_rng(0)
    X = np.c_[rng.poisson(1, 2000), rng.laplace(size=2000)] @ rng.normal(size=(2, 2))
    white = Whitening().fit_transform(X)

    def loss(angle):
        return -own(white @ linalg.expm([[0, angle], [-angle, 0]]))

    [best] = optimize.brute(lambda angle: loss(angle[0]), [(0, np.pi / 2)])
    ica = ICA().fit(X)
    assert ica.objective_ == pytest.approx(-loss(best), abs=1e-6)
    assert ica.objective_ == pytest.approx(own(ica.transform(X)), abs=1e-6)


@pytest.mark.parametrize("others", [0, 4])
def test_separates_a_rhythm_from_its_harmonic_at_every_phase(others):
    """A blend of the two is skewed, though neither is."""
    rng, angle = np.random.default_rng(0), 2 * np.pi * 7 * np.arange(5000) / 250
    for phase in np.linspace(0, np.pi, 24, endpoint=False):
        rhythms = np.c_[np.sin(angle), np.sin(2 * angle + phase)]
        sources = np.c_[rhythms, rng.laplace(size=(5000, others))]
        X = sources @ rng.normal(size=(2 + others, 2 + others))
        assert worst_match(sources, ICA().fit_transform(X)) > 0.99


@pytest.mark.filterwarnings("ignore::coactlib.DataWarning")
def test_survives_two_per_cent_of_rows_at_five_standard_deviations():
    right = 0
    for rng in np.random.default_rng(0).spawn(20):
        sources = rng.laplace(size=(5000, 6))
        U, V = stats.ortho_group.rvs(6, size=2, random_state=rng)
        X = sources @ (U * np.geomspace(1, 3, 6) @ V)
        rows = rng.choice(5000, 100, replace=False)
        X[rows] += 5 * X.std(axis=0) * rng.normal(size=(100, 6))
        both = np.delete([sources, ICA().fit_transform(X)], rows, axis=1)
        right += worst_match(*both) > 0.95
    assert right >= 19


def test_the_least_gaussian_source_comes_first():
    rng = np.random.default_rng(0)
    sources = np.c_[
        rng.logistic(size=9000), rng.normal(size=9000) ** 3, rng.laplace(size=9000)
    ]
    found = ICA().fit_transform(sources)
    assert abs(found.T @ (sources / sources.std(axis=0))).argmax(axis=1).tolist() == [
        1,
        2,
        0,
    ]
    assert_allclose(found.T @ found / 9000, np.eye(3), atol=1e-10)


def test_separates_speech():
    voices = load_speech().data
    mixing = np.array([[1, 0.6, 0.4], [0.5, 1, 0.7], [0.3, 0.8, 1]])
    ica = ICA().fit(voices / voices.std(axis=0) @ mixing.T)
    assert metrics.amari_index(ica.components_, mixing) < 0.03


@pytest.mark.parametrize("columns", [2, 5, 30])
def test_gaussian_columns_give_a_warning(columns):
    with pytest.warns(DataWarning, match="rotation among them is arbitrary"):
        ICA().fit(np.random.default_rng(0).normal(size=(2000, columns)))


def test_one_gaussian_source_is_identified_without_a_warning():
    rng = np.random.default_rng(0)
    ica = ICA().fit(np.c_[rng.laplace(size=(5000, 2)), rng.normal(size=5000)])
    assert metrics.amari_index(ica.components_, np.eye(3)) < 0.05


@pytest.mark.parametrize(
    "verbose, shown", [(None, False), (False, False), (True, True)]
)
def test_progress_is_shown_on_request_but_not_in_a_log(capsys, verbose, shown):
    ICA(verbose=verbose).fit(waves(0)[1])
    assert ("steps" in capsys.readouterr().err) == shown


def test_a_search_that_stalls_in_single_precision_goes_on_in_double():
    # So many Gaussian rows leave the loss flatter than single precision can follow.
    for seed in range(3):
        X = np.random.default_rng(seed).normal(size=(300_000, 5))
        with pytest.warns(DataWarning, match="too near to Gaussian"):
            assert ICA(tol=1e-6, max_iter=300).fit(X).converged_
