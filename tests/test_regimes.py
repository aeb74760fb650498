"""The default settings are right in at least 19 of 20 data sets of every kind."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from benchmarks import doubts
from benchmarks.problems import REGIMES, is_right
from coactlib import CoactivatedICA
from coactlib.datasets import Mixture, make_coactivated

# Private Gaussian sources, and near-ties in a sample, rightly give this warning.
pytestmark = pytest.mark.filterwarnings("ignore:.*arbitrary:coactlib.DataWarning")
T = 10_000


def mixed(sources, rng, weak=0):
    """Mix the sources; the first `weak` are the widest view's weakest directions."""
    mixing = [ortho_group.rvs(S.shape[1], random_state=rng) for S in sources]
    max(mixing, key=len)[:, :weak] *= 0.05
    return Mixture(
        [S @ A.T for S, A in zip(sources, mixing, strict=True)], sources, mixing
    )


def t5(seed, **options):
    return make_coactivated(sources="student", random_state=seed, **options).sources


def where(model, truth, view, source):
    """Return the component that holds a true source in one view."""
    return abs(model.components_[view] @ truth.mixing[view][:, source]).argmax()


def assert_nearly_always(trial):
    assert (
        sum(bool(trial(seed, np.random.default_rng([seed, 1]))) for seed in range(20))
        >= 19
    )


@pytest.mark.parametrize("name", REGIMES)
def test_regime(name):
    def trial(seed, rng):
        truth = REGIMES[name](random_state=seed)
        return is_right(CoactivatedICA().fit(truth.views).components_, truth)

    assert_nearly_always(trial)


@pytest.mark.parametrize(
    "kinds, rho",
    [
        (["uniform"] * 4, 0),
        (["uniform", "student", "uniform", "paper"], 0),
        (["gaussian"] * 3 + ["student"] * 3, [0.8, 0.5, 0.3, 0, 0, 0]),
    ],
    ids=["light", "light beside heavy", "gaussian beside heavy"],
)
def test_kinds_of_tails(kinds, rho):
    def trial(seed, rng):
        truth = make_coactivated(
            n_components=len(kinds), sources=kinds, correlations=rho, random_state=seed
        )
        return is_right(CoactivatedICA().fit(truth.views).components_, truth)

    assert_nearly_always(trial)


@pytest.mark.parametrize("n_views", [5, 10])
@pytest.mark.parametrize("rho", [0.3, 0.9])
def test_light_tails_decide_between_groups_of_equal_correlations(n_views, rho):
    options = {"n_views": n_views, "sources": "uniform", "correlations": rho}

    def trial(seed, rng):
        truth = make_coactivated(1500, random_state=seed, **options)
        return is_right(CoactivatedICA().fit(truth.views).components_, truth)

    assert_nearly_always(trial)


@pytest.mark.parametrize(
    "widths, keep", [([6, 10, 15], 3), ([6, 10, 15], None), ([64, 8, 3], 3)], ids=str
)
def test_weak_shared_sources_among_heavier_private_ones(widths, keep):
    def trial(seed, rng):
        truth = mixed(t5(seed, n_components=3, widths=widths), rng, weak=3)
        components = CoactivatedICA(keep).fit(truth.views).components_
        assert len(components[0]) == (keep or min(widths))
        return is_right([W[:3] for W in components], truth, n_shared=3)

    assert_nearly_always(trial)


@pytest.mark.parametrize("widths", [[4, 4, 4], [8, 6, 4]], ids=str)
def test_a_source_that_only_two_views_share(widths):
    def trial(seed, rng):
        sources = t5(seed, widths=widths)
        sources[2][:, 0] = rng.permutation(sources[2][:, 0])
        truth = mixed(sources, rng)
        model = CoactivatedICA().fit(truth.views)
        k = where(model, truth, 0, 0)
        energies = model.energy_correlations_[k]
        return (
            is_right(model.components_[:2], mixed_part(truth), n_shared=4)
            and energies[0, 1] > 0.1
            and abs(energies[2, :2]).max() < 0.05
        )

    def mixed_part(truth):
        return Mixture(truth.views[:2], truth.sources[:2], truth.mixing[:2])

    assert_nearly_always(trial)


@pytest.mark.parametrize("widths", [[8, 6, 2], [8, 7, 4, 2]], ids=str)
@pytest.mark.parametrize("duration", [1, 50])
def test_a_coupling_of_the_wide_views_takes_a_free_component(widths, duration):
    """With slow envelopes, chance ties the narrow view's private source to others."""

    def trial(seed, rng):
        drives = [rng.normal(size=(T // duration, width)) for width in widths]
        for drive in drives:
            drive[:, 0] = drives[0][:, 0]
        drives[1][:, 1] = drives[0][:, 1]
        envelopes = [np.exp(0.6 * drive).repeat(duration, axis=0) for drive in drives]
        truth = mixed([E * rng.normal(size=E.shape) for E in envelopes], rng)
        shared, wide = CoactivatedICA().fit(truth.views).energy_correlations_
        return shared.min() > 0.2 and wide[0, 1] > 0.2

    assert_nearly_always(trial)


@pytest.mark.parametrize("n_views", [2, 3])
def test_a_pair_whose_energies_are_anti_correlated(n_views):
    def trial(seed, rng):
        sources, drive = t5(seed, n_views=n_views), 0.7 * rng.normal(size=T)
        for i, S in enumerate(sources):
            S[:, 0] = np.exp((-1) ** i * drive - 0.7**2) * rng.normal(size=T)
        truth = mixed(sources, rng)
        model = CoactivatedICA().fit(truth.views)
        energy = model.energy_correlations_[where(model, truth, 0, 0), 0, 1]
        return is_right(model.components_, truth) and energy < -0.1

    assert_nearly_always(trial)


def test_the_warning_names_wrong_components_and_seldom_right_ones():
    recovery, named = np.hstack([doubts.measure(rows, 4, 2) for rows in (500, 5000)])
    assert (recovery < 0.9).sum() > 10 and named[recovery < 0.9].mean() > 0.95
    assert named[recovery > 0.95].mean() < 0.1
