"""Other references, mixed units, joined runs and sorted rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal

from coactlib import CCA, ICA, SOBI, CoactivatedICA, datasets
from tests.estimators import ALL, SEVERAL, SINGLE, each, fit, fit_and_listen, mixture

T = 5000


def said_of(kind, X, keep=None, **options):
    """Return the warnings of a fit to X, beside a noisy copy of it if need be."""
    if kind in SINGLE:
        return fit_and_listen(kind(keep, **options), X)[1]
    partner = np.asarray(X / X.std(axis=0))[:, :3]
    partner = partner + np.random.default_rng(1).laplace(size=partner.shape)
    return fit_and_listen(kind(n_pca=[keep, None], **options), [X, partner])[1]


def laplace(rng, count=6, width=6):
    return rng.laplace(size=(T, count)) @ rng.normal(size=(count, width))


@each(ALL)
@pytest.mark.parametrize("dtype, error", [(np.float64, 1e-8), (np.float32, 1e-4)])
def test_another_reference_gives_the_same_sources(kind, dtype, error):
    S, partner = mixture().views
    channels = S @ np.random.default_rng(0).normal(size=(4, 5)) * [1, 3, 0.5, 2, 9]
    average = channels - channels.mean(axis=1, keepdims=True)
    electrode = channels - channels[:, [2]]
    model, sources, _ = fit(kind, average.astype(dtype), partner)

    def call(method, X, *more):
        return method(X, *more) if kind in SINGLE else method([X, None], *more)[0]

    assert_allclose(call(model.transform, electrode), sources, atol=error)
    cleaned = call(model.remove, electrode, 0)
    cleaned -= cleaned.mean(axis=1, keepdims=True)
    assert_allclose(cleaned, call(model.remove, average, 0), atol=error)


def test_shrinkage_ignores_an_empty_direction_too_and_stays_exact():
    S, Y = mixture().views
    X = S @ np.random.default_rng(0).normal(size=(4, 5)) * [1, 3, 0.5, 2, 9]
    X -= X.mean(axis=1, keepdims=True)
    model = CCA(1, shrinkage=0.4).fit([X, Y])
    found = model.transform([X - X[:, [2]], Y])[0][:, 0]

    C = np.corrcoef(X.T, Y.T)
    first, second = (0.6 * B + 0.4 * np.eye(len(B)) for B in (C[:5, :5], C[5:, 5:]))
    product = np.linalg.solve(first, C[:5, 5:]) @ np.linalg.solve(second, C[5:, :5])
    values, vectors = np.linalg.eig(product)
    expected = X / X.std(axis=0) @ vectors[:, values.argmax()].real
    assert abs(np.corrcoef(found, expected)[0, 1]) == pytest.approx(1, abs=1e-10)


@each(ALL)
@pytest.mark.parametrize("keep", [0.99, 8])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_columns_that_pca_ignores_for_their_units_are_named(kind, keep, noise):
    rng = np.random.default_rng(0)
    X = np.c_[laplace(rng, width=12), laplace(rng, width=12)]
    X += noise * rng.normal(size=X.shape)
    names = [f"{sensor}{j}" for sensor in "em" for j in range(12)]
    table = pd.DataFrame(X * np.repeat([1e-5, 1e-13], 12), columns=names)
    said = said_of(kind, table, keep)
    assert "Columns 'm0', 'm1'," in said and "'m11' (12 in all)" in said
    assert "standardise" in said and "'e" not in said
    assert "standardise" not in said_of(kind, table / table.std(), keep)
    assert "standardise" not in said_of(kind, table)


def test_small_columns_that_lose_nothing_are_not_named():
    X = laplace(np.random.default_rng(0), width=24) * np.repeat([1e-5, 1e-13], 12)
    assert said_of(ICA, X, 6) == ""


def test_a_glitch_makes_no_column_look_small():
    X = 1e-6 * laplace(np.random.default_rng(0), width=12)
    X[7, 3] = -999
    said = said_of(ICA, X, 6)
    assert "rows [7] (1 in all)" in said and "standardise" not in said


@each([ICA, SOBI, *SEVERAL])
@pytest.mark.parametrize("runs, width, memory", [(6, 6, 0), (2, 6, 0.5), (12, 30, 0.5)])
def test_the_steps_between_joined_runs_are_named(kind, runs, width, memory):
    for rng in np.random.default_rng(0).spawn(5):
        X = signal.lfilter([1], [1, -memory], laplace(rng, width, width), axis=0)
        run = np.arange(T) * runs // T
        X += 3 * X.std(axis=0) * rng.normal(size=(runs, width))[run]
        said = said_of(kind, X, **({} if kind is CCA else {"max_iter": 1}))
        assert "centre each run" in said and "sorted by class" in said
        rows = said.partition("steps near rows [")[2].partition("]")[0].split(",")
        joins = np.flatnonzero(np.diff(run))
        assert len(rows) >= runs // 2
        assert all(abs(joins - int(row)).min() < T / 50 for row in rows)


def test_runs_too_short_for_that_still_get_the_advice():
    advised = 0
    for rng in np.random.default_rng(0).spawn(20):
        X = laplace(rng)
        X += 3 * X.std(axis=0) * rng.normal(size=(40, 6)).repeat(T // 40, axis=0)
        advised += "centre each run" in said_of(ICA, X)
    assert advised >= 19


TIMES = np.linspace(0, 8, T)
SLOW = {
    "waves": lambda rng: (
        np.c_[
            np.sin(2 * TIMES),
            np.sign(np.sin(3 * TIMES)),
            signal.sawtooth(2 * np.pi * TIMES),
        ]
        + 0.2 * rng.normal(size=(T, 3))
    ),
    "switches": lambda rng: np.cumsum(rng.random((T, 3)) < 0.005, axis=0) % 2.0,
    "one long event": lambda rng: np.c_[abs(TIMES - 3) < 1, rng.laplace(size=(T, 2))],
    "AR(0.99)": lambda rng: signal.lfilter(
        [1], [1, -0.99], rng.laplace(size=(T, 3)), 0
    ),
}


@pytest.mark.parametrize("draw", SLOW.values(), ids=SLOW)
def test_slow_sources_are_no_steps(draw):
    for rng in np.random.default_rng(0).spawn(20):
        assert "steps" not in said_of(ICA, draw(rng) @ rng.normal(size=(3, 3)))


@pytest.mark.parametrize("apart", [1, 5])
def test_rows_sorted_by_class_are_named(apart):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(T, 6)) + apart * rng.normal(size=(10, 6)).repeat(500, axis=0)
    assert "sorted" in said_of(ICA, X)


@each([ICA, SOBI, CoactivatedICA])
def test_no_component_of_band_passed_noise_is_endorsed(kind):
    band = signal.butter(4, [8, 12], "bandpass", fs=250, output="sos")
    for rng in np.random.default_rng(0).spawn(5):
        X, Y = signal.sosfilt(band, rng.normal(size=(2, T, 12)), axis=1)
        _, said = fit_and_listen(kind(), X if kind in SINGLE else [X, Y])
        assert "stability before you interpret any" in said and "only" not in said


def test_nor_is_one_of_a_real_eeg():
    said = said_of(ICA, datasets.load_eeg().data, 20)
    assert "stability before you interpret any" in said and "only" not in said


@each(ALL)
@pytest.mark.parametrize("dtype, offset", [("f2", 300), ("f2", 1000), ("f4", 1e6)])
def test_few_digits_beside_a_large_mean_give_the_same_as_float64(kind, dtype, offset):
    X, Y = mixture(condition=2).views
    stored = (X / X.std(axis=0) + offset).astype(dtype)
    assert_allclose(fit(kind, stored, Y)[1], fit(kind, stored.astype(float), Y)[1])
