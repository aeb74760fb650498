"""Spikes, codes and bursts in many rows, and clean data that only resembles them."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from benchmarks.glitches import FAULTS, T, is_right, laplace_mixture
from benchmarks.recordings import RECORDINGS
from coactlib import ICA, SOBI, CoactivatedICA, datasets
from tests.estimators import fit_and_listen
from tests.test_glitches import CLEAN, worst_match
from tests.test_sobi import remembering

pytestmark = pytest.mark.filterwarnings("ignore::coactlib.DataWarning")
SHARES = {"Spikes": 0.01, "Codes": 0.01, "A burst": 0.05}


def draws():
    return np.random.default_rng(0).spawn(20)


@pytest.mark.parametrize("fault", SHARES)
@pytest.mark.parametrize("width, count, noise", [(6, 6, 0), (20, 5, 0.1), (20, 20, 0)])
def test_the_sources_survive(fault, width, count, noise):
    right = [
        is_right(fault, SHARES[fault], rng, width, count, noise) for rng in draws()
    ]
    assert sum(right) >= 19


@pytest.mark.parametrize("length", [1000, 2000])
def test_a_burst_in_a_shorter_recording_goes_although_whitening_stretches_it(length):
    right = 0
    for rng in draws():
        S = rng.laplace(size=(length, 6))
        first, second = ortho_group.rvs(6, size=2, random_state=rng)
        X = S @ first * [1, 1, 1, 1, 1, 0.02] @ second
        rows = FAULTS["A burst"](X, 0.05, rng)
        found = ICA().fit_transform(X)
        right += worst_match(*np.delete([S, found], rows, axis=1)) > 0.95
    assert right >= 19


@pytest.mark.parametrize("fault", SHARES)
def test_the_rows_are_set_aside_and_named(fault):
    rng = np.random.default_rng(0)
    _, X = laplace_mixture(rng)
    rows = FAULTS[fault](X, SHARES[fault], rng)
    model, said = fit_and_listen(ICA(), X)
    assert set(model.outliers_) <= set(rows) and len(model.outliers_) > 0.97 * len(rows)
    assert f"({len(model.outliers_)} in all)" in said


@pytest.mark.parametrize("fault", SHARES)
@pytest.mark.parametrize("kind", ["uncorrelated columns", "SOBI", "Gaussian pairs"])
def test_so_do_those_of_other_kinds(kind, fault):
    right = 0
    for rng in draws():
        mixing = rng.normal(size=(6, 6))
        if kind == "SOBI":
            S = remembering(rng.normal(size=(T, 6)), [0.9, 0.7, 0.4, 0, -0.4, -0.8])
        elif kind == "Gaussian pairs":
            S = rng.normal(size=(T, 6))
            partners = S + np.geomspace(0.2, 1.8, 6) * rng.normal(size=S.shape)
        else:
            S, mixing = rng.laplace(size=(T, 6)), ortho_group.rvs(6, random_state=rng)
        X = S @ mixing
        rows = FAULTS[fault](X, SHARES[fault], rng)
        if kind == "Gaussian pairs":
            found = CoactivatedICA().fit_transform([X, partners])[0]
        else:
            found = (SOBI() if kind == "SOBI" else ICA()).fit_transform(X)
        right += worst_match(*np.delete([S, found], rows, axis=1)) > 0.95
    assert right >= 19


MIXINGS = {  # with the number of components to ask for
    "each in a column of its own": (lambda rng: np.eye(4), None),
    "each mostly in one column": (
        lambda r: np.eye(4) + 0.15 * r.normal(size=(4, 4)),
        None,
    ),
    "mixed": (lambda rng: rng.normal(size=(4, 4)), None),
    "many sensors": (lambda rng: rng.normal(size=(4, 20)), 4),
    "too few components": (lambda rng: rng.normal(size=(4, 20)), 3),
}


@pytest.mark.parametrize("mixing, count", MIXINGS.values(), ids=MIXINGS)
@pytest.mark.parametrize("shape", ["log-normal", "sparse", "rare binary", "blinks"])
def test_events_above_sensor_noise_lose_no_row(shape, mixing, count):
    whole = 0
    for rng in draws():
        S = CLEAN[shape](rng)
        X = S / S.std(axis=0) @ mixing(rng)
        whole += not ICA(count).fit(X + 0.05 * rng.normal(size=X.shape)).outliers_.size
    assert whole >= 19


@pytest.mark.parametrize("floor", [0, 0.01])
def test_a_short_spell_of_signal_in_a_long_silence_is_no_burst(floor):
    for rng in draws():
        X = np.r_[laplace_mixture(rng)[1][:1000], floor * rng.normal(size=(9000, 6))]
        assert not ICA().fit(X).outliers_.size


def test_video_speech_and_exchange_rates_lose_no_row():
    for X in datasets.video_patches(n_views=5):
        assert not ICA(50, max_iter=1, tol=1e9).fit(X).outliers_.size
    voices = datasets.load_speech().data
    for mixing in np.eye(3), *np.random.default_rng(0).normal(size=(5, 3, 3)):
        assert not ICA().fit(voices @ mixing).outliers_.size
    rates = RECORDINGS["Exchange rates, two days"]().train
    assert not CoactivatedICA().fit(rates).outliers_.size
