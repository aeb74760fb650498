"""SOBI against known sources, closed forms and a general optimiser."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, signal
from scipy.stats import ortho_group
from sklearn.exceptions import ConvergenceWarning

from coactlib import ICA, SOBI, DataWarning, datasets, stability
from coactlib._diagnose.standard_errors import of_lags
from tests.test_glitches import CLEAN, GLITCHES, T, quietly, worst_match

MEMORIES = [0.9, 0.6, 0.2, -0.5]


def remembering(noise, memories=MEMORIES):
    pairs = zip(memories, noise.T, strict=True)
    S = np.column_stack([signal.lfilter([1], [1, -a], e) for a, e in pairs])
    return S / S.std(axis=0)


def draw(seed, memories=MEMORIES):
    """Return Gaussian AR(1) sources, and a mixture of them."""
    rng, d = np.random.default_rng(seed), len(memories)
    S = remembering(rng.normal(size=(T, d)), memories)
    return S, S @ rng.normal(size=(d, d)) + 10


def lagged(Y, lags):
    products = np.array([Y[h:].T @ Y[:-h] for h in lags]) / len(Y)
    return (products + products.mT) / 2


S, X = draw(0)


def test_separates_gaussian_sources_that_ica_cannot():
    by_time = by_shape = 0
    for sources, mixed in map(draw, range(100)):  # ICA is lucky in about one of 20
        by_time += worst_match(sources, SOBI().fit_transform(mixed)) > 0.99
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            by_shape += worst_match(sources, ICA().fit_transform(mixed)) > 0.9
    assert by_time >= 95 and by_shape <= 10


def test_autocorrelations_are_powers_of_the_memory_and_give_the_order():
    model = SOBI(lags=3).fit(X)
    assert model.lags_.tolist() == [1, 2, 3]
    powers = np.power.outer([0.9, 0.6, -0.5, 0.2], [1, 2, 3])
    assert_allclose(model.autocorrelations_, powers, atol=0.05)


def test_one_lag_solves_a_generalised_eigenvalue_problem():
    [C] = lagged(X - X.mean(axis=0), [2])
    values, filters = linalg.eigh(C, np.cov(X.T, bias=True))
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        model = SOBI(lags=[2]).fit(X)
    order = np.argsort(-abs(values))
    assert_allclose(model.autocorrelations_[:, 0], values[order])
    assert_allclose(abs(model.components_), abs(filters.T[order]))


def test_a_general_optimiser_finds_the_same_rotation():
    Y = SOBI(tol=1e-9).fit_transform(X)
    C = lagged(Y, range(1, 13))

    def off_diagonal(angles):
        skew = np.zeros((4, 4))
        skew[np.triu_indices(4, 1)] = angles
        Q = linalg.expm(skew - skew.T)
        return (np.triu(Q @ C @ Q.T, 1) ** 2).sum()

    found = optimize.minimize(off_diagonal, np.full(6, 0.2), tol=1e-9)
    assert_allclose(found.x, 0, atol=1e-5)


def test_units_redundant_columns_and_the_direction_of_time_do_not_matter():
    expected = SOBI().fit_transform(X)
    for other in X * [1e-6, 1, 1e6, -3], np.c_[X, X.sum(axis=1), np.ones(T)]:
        assert worst_match(expected, SOBI().fit_transform(other)) > 1 - 1e-10
    assert_allclose(SOBI().fit(X[::-1]).transform(X), expected, atol=1e-8)


def test_rounding_noise_comes_last():
    saved = np.round(np.c_[X, -X.sum(axis=1)] * 1000)
    with pytest.warns(DataWarning, match="nearly empty"):
        assert worst_match(S, SOBI().fit_transform(saved)[:, :4]) > 0.99


@pytest.mark.parametrize("lags", [1, 12])
def test_names_the_sources_with_equal_spectra(lags):
    for seed in range(10):
        with pytest.warns(DataWarning, match=r"Components \[1, 2\] .* arbitrary"):
            SOBI(lags=lags).fit(draw(seed, [0.9, 0.6, 0.6, -0.3])[1])


def test_shuffled_rows_are_warned_of():
    with pytest.warns(DataWarning, match="order of time"):
        SOBI().fit(np.random.default_rng(0).permutation(X))


def test_the_standard_error_is_near_the_measured_one():
    predicted, measured = [], []
    for sources, mixed in (draw(seed, [0.8, -0.2]) for seed in range(200)):
        model = SOBI().fit(mixed)
        Y = model.transform(mixed)
        predicted.append(of_lags(Y, model.lags_, lagged(Y, model.lags_))[0])
        gains = np.linalg.lstsq(sources - sources.mean(axis=0), Y)[0]
        gains *= np.sign(gains.diagonal())
        measured.append(((gains[0, 1] - gains[1, 0]) / 2) ** 2)
    assert 0.7 < np.mean(predicted) / np.mean(measured) < 1.5


@quietly
@pytest.mark.parametrize("spoil", GLITCHES.values(), ids=GLITCHES)
def test_the_sources_survive_glitches(spoil):
    right = 0
    for seed in range(20):
        sources, mixed = draw(seed)
        mixed -= 10
        rows = spoil(mixed, np.random.default_rng([seed, 1]))
        both = np.delete([sources, SOBI().fit_transform(mixed)], rows, axis=1)
        right += worst_match(*both) > 0.97
    assert right >= 19


def test_a_row_that_is_set_aside_leaves_a_gap_in_time():
    # Only a lag of exactly 500 rows tells these sources apart.
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(T + 500, 3))
    sources = noise[500:] + [1, 0, -1] * noise[:-500]
    mixed = sources @ rng.normal(size=(3, 3))
    spoilt, rows = mixed.copy(), np.arange(0, T, 250)
    spoilt[rows] += 1000 * rng.normal(size=(len(rows), 3))
    with pytest.warns(DataWarning, match="sets aside"):
        model = SOBI(lags=[500]).fit(spoilt)
    assert model.outliers_.tolist() == rows.tolist()
    assert worst_match(sources, model.transform(mixed)) > 0.99
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        assert not SOBI(outliers="keep").fit(spoilt).outliers_.size


@pytest.mark.parametrize("kind", ["t(2.2)", "sparse", "blinks"])
def test_events_are_no_glitches(kind):
    for rng in np.random.default_rng(0).spawn(5):
        sources = remembering(CLEAN[kind](rng))
        found = SOBI().fit_transform(sources @ rng.normal(size=(4, 4)))
        assert worst_match(sources, found) > 0.97


def test_separates_the_voices():
    voices = datasets.load_speech().data
    mixed = voices @ np.random.default_rng(0).normal(size=(3, 3))
    assert worst_match(voices, SOBI().fit_transform(mixed)) > 0.99


def test_its_components_are_stable():
    assert stability(SOBI(), X).score.min() > 0.97


@pytest.mark.parametrize("lags", [0, -1, 2.5, True, None, "3", [], [0, 1], [[1]], [T]])
def test_bad_lags(lags):
    with pytest.raises(ValueError, match="lags must be"):
        SOBI(lags=lags).fit(X)


def test_says_when_it_stops_early():
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        assert not SOBI(max_iter=1, verbose=True).fit(X).converged_


@pytest.mark.parametrize("rate", [250, 1000, 4000])
@pytest.mark.parametrize("pure", [False, True])
def test_the_default_lags_follow_slow_rhythms(rate, pure):
    right, times = 0, np.arange(20 * rate)[:, None] / rate
    for rng in np.random.default_rng(0).spawn(20):
        wander = 0 if pure else rng.normal(0, 2 / rate**0.5, (len(times), 4)).cumsum(0)
        phases = 2 * np.pi * (times * [6, 10, 12, 20] + rng.random(4)) + wander
        mixing = ortho_group.rvs(4, random_state=rng) * np.geomspace(1, 3, 4)
        clean = 2**0.5 * np.sin(phases) @ mixing @ ortho_group.rvs(4, random_state=rng)
        model = SOBI().fit(clean + 0.3 * rng.normal(size=clean.shape))
        right += worst_match(np.sin(phases), model.transform(clean)) > 0.97
    assert right >= 19


def test_the_default_lags_stay_few_for_a_short_memory():
    assert SOBI().fit(X).lags_.tolist() == list(range(1, 13))
