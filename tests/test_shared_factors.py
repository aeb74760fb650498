"""The default finds what CCA finds, even in noise that is far from Gaussian."""

import numpy as np
import pytest
from scipy.stats import ortho_group, zscore

from benchmarks.problems import is_right
from coactlib import CCA, CoactivatedICA
from coactlib._solve.contrast import shared_terms
from tests.test_regimes import assert_nearly_always, mixed

# A factor leaves the rotation of some noise open, and a rare peak of t(3) is a glitch.
pytestmark = pytest.mark.filterwarnings("ignore::coactlib.DataWarning")
T = 5000


def sparse(rng, size):
    return zscore((rng.random(size) < 0.05) * rng.normal(size=size))


NOISES = {
    "t(3)": lambda rng, size: rng.standard_t(3, size) / 3**0.5,
    "Laplace": lambda rng, size: zscore(rng.laplace(size=size)),
    "uniform": lambda rng, size: zscore(rng.random(size)),
    "exponential": lambda rng, size: rng.exponential(size=size),
    "counts": lambda rng, size: zscore(rng.poisson(0.2, size)),
    "binary": lambda rng, size: rng.choice([-1.0, 1.0], size),
    "sparse": sparse,
}


def finds_what_cca_finds(views, count=1):
    """Compare the correlations of the first two views in the first components."""
    ours, cca = (
        abs(kind(count).fit(views).correlations_[:, 0, 1])
        for kind in (CoactivatedICA, CCA)
    )
    return (ours >= 0.9 * cca).all()


@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
@pytest.mark.parametrize("sd, n_views", [(0.58, 2), (0.25, 2), (0.25, 5)])
def test_a_gaussian_factor_in_eight_noisy_columns(noise, sd, n_views):
    def trial(seed, rng):
        factor = sd * rng.normal(size=(T, 1))
        views = [factor + noise(rng, (T, 8)) for _ in range(n_views)]
        return finds_what_cca_finds(views)

    assert_nearly_always(trial)


@pytest.mark.parametrize("noise", ["sparse", "binary"])
def test_two_factors_spread_so_thinly_that_the_sensors_are_a_local_maximum(noise):
    def trial(seed, rng):
        factors = rng.normal(size=(T, 2)) * [0.3, 0.2]
        views = [
            factors @ rng.choice([-1, 1], (2, width)) + NOISES[noise](rng, (T, width))
            for width in (30, 24)
        ]
        return finds_what_cca_finds(views, count=2)

    assert_nearly_always(trial)


def test_a_thin_factor_is_found_beside_a_narrow_view_that_lacks_it():
    def trial(seed, rng):
        factor = 0.25 * rng.normal(size=(T, 1))
        views = [factor + sparse(rng, (T, 24)) for _ in range(2)]
        return finds_what_cca_finds([*views, sparse(rng, (T, 3))])

    assert_nearly_always(trial)


def test_predict_explains_as_much_as_cca():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(2 * T, 3))
    X, Y = (
        factors @ rng.normal(size=(3, 20)) + NOISES["t(3)"](rng, (2 * T, 20))
        for _ in range(2)
    )
    ours, cca = (
        kind(3).fit([X[:T], Y[:T]]).predict([X[T:], None])[1]
        for kind in (CoactivatedICA, CCA)
    )
    assert np.var(Y[T:] - ours) < 1.02 * np.var(Y[T:] - cca)


@pytest.mark.parametrize("n_views", [2, 5, 10])
def test_groups_of_counts_that_are_mostly_shared(n_views):
    def trial(seed, rng):
        counts = rng.poisson(2.7, (T, 2)) + rng.poisson(0.3, (n_views, T, 2))
        truth = mixed(list(zscore(counts, axis=1)), rng)
        return is_right(CoactivatedICA().fit(truth.views).components_, truth)

    assert_nearly_always(trial)


def test_for_two_views_no_rotation_has_a_larger_correlation_term_than_cca():
    def term(correlations):
        S = np.zeros((4, 4, 4))
        S[:, 0, 1] = S[:, 1, 0] = correlations
        S[:, 2, 3] = S[:, 3, 2] = 0.163 * correlations**2  # as for Gaussians
        return shared_terms(S, np.array([4, 4]), 500)[0]

    rng = np.random.default_rng(0)
    for _ in range(200):
        canonical = rng.random(4) ** 2
        U, V = ortho_group.rvs(4, size=2, random_state=rng)
        assert term(np.diag(U * canonical @ V)) < term(canonical)
