"""Glitches are set aside, and heavy tails and rare events are not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from coactlib import ICA, CoactivatedICA, DataWarning, metrics, stability
from coactlib.datasets import make_coactivated
from tests.estimators import SEARCHING, each

T = 5000
quietly = pytest.mark.filterwarnings("ignore:Outliers:coactlib.DataWarning")


def scattered(count, size):
    def spoil(X, rng):
        rows = np.sort(rng.choice(T, count, replace=False))
        X[rows] += size * X.std(axis=0) * rng.normal(size=(count, X.shape[1]))
        return rows

    return spoil


def padded(count, offset):
    def spoil(X, rng):
        X += offset * X.std(axis=0)
        X[-count:] = 0
        return np.arange(T - count, T)

    return spoil


GLITCHES = {
    "1 at 1,000 SD": scattered(1, 1000),
    "3 at 100 SD": scattered(3, 100),
    "30 at 20 SD": scattered(30, 20),
    "100 at 1,000 SD": scattered(100, 1000),
    "1 at 1e8 SD": scattered(1, 1e8),
    "1% of padding": padded(50, 10),
    "5% of padding, far off": padded(250, 1e4),
}
CLEAN = {
    "t(2.2)": lambda rng: rng.standard_t(2.2, (T, 4)),
    "Cauchy": lambda rng: rng.standard_cauchy((T, 4)),
    "log-normal": lambda rng: rng.lognormal(size=(T, 4)),
    "sparse": lambda rng: (rng.random((T, 4)) < 0.02) * rng.normal(size=(T, 4)),
    "ten events": lambda rng: (rng.random((T, 4)) < 0.002) * rng.normal(size=(T, 4)),
    "rare binary": lambda rng: 1.0 * (rng.random((T, 4)) < 0.02),
    "blinks": lambda rng: np.c_[
        30 * (rng.random((T, 2)) < 0.01) + rng.normal(size=(T, 2)),
        rng.laplace(size=(T, 2)),
    ],
}


def worst_match(truth, sources):
    count = truth.shape[1]
    return abs(np.corrcoef(truth.T, sources.T)[:count, count:]).max(axis=1).min()


@quietly
@each(SEARCHING)
@pytest.mark.parametrize("tails", ["student", "uniform"])
@pytest.mark.parametrize("spoil", GLITCHES.values(), ids=GLITCHES)
def test_the_sources_survive(kind, tails, spoil):
    right = 0
    for seed in range(20):
        toy = make_coactivated(T, n_views=2, sources=tails, random_state=seed)
        rows = spoil(toy.views[1], np.random.default_rng([seed, 1]))
        if kind is ICA:
            sources = ICA().fit_transform(toy.views[1])
        else:
            sources = kind().fit_transform(toy.views)[1]
        right += worst_match(*np.delete([toy.sources[1], sources], rows, axis=1)) > 0.97
    assert right >= 19


@quietly
def test_the_sources_survive_beside_rare_events():
    right = 0
    for rng in np.random.default_rng(0).spawn(20):
        truth = CLEAN["blinks"](rng)
        X = truth / truth.std(axis=0) @ rng.normal(size=(4, 4))
        rows = GLITCHES["3 at 100 SD"](X, rng)
        both = np.delete([truth, ICA().fit_transform(X)], rows, axis=1)
        right += worst_match(*both) > 0.97
    assert right >= 19


@each(SEARCHING)
def test_the_fit_names_them_and_equals_that_of_the_other_rows(kind):
    X, Y = make_coactivated(T, n_views=2, sources="student").views
    rows = GLITCHES["3 at 100 SD"](Y, np.random.default_rng(0))
    data = Y if kind is ICA else [X, Y]
    name = "X" if kind is ICA else "view 1"
    listed = ", ".join(map(str, rows))
    with pytest.warns(DataWarning, match=rf"Outliers in {name} .* rows \[{listed}\]"):
        model = kind().fit(data)
    assert model.outliers_.tolist() == rows.tolist()

    others = np.delete(data, rows, axis=-2)
    clean = kind().fit(others if kind is ICA else list(others))
    assert_allclose(model.components_, clean.components_, atol=1e-9)
    assert_allclose(model.loadings_, clean.loadings_, atol=1e-9)
    assert np.shape(model.transform(data))[-2] == T


@quietly
@pytest.mark.parametrize("dtype, keep", [(np.float32, None), (np.float64, 0.999)])
def test_a_huge_glitch_hides_no_dimension_from_the_rank_or_from_pca(dtype, keep):
    toy = make_coactivated(T, sources="student", condition=3)
    X = (1e-6 * toy.views[0]).astype(dtype)
    X[7] = -999
    ica = ICA(keep).fit(X)
    assert ica.outliers_.tolist() == [7]
    assert metrics.amari_index(ica.components_, toy.mixing[0]) < 0.1


@pytest.mark.filterwarnings("ignore:.*arbitrary:coactlib.DataWarning")
@each(SEARCHING)
def test_keep_fits_every_row(kind):
    X, Y = make_coactivated(T, n_views=2, sources="student").views
    GLITCHES["3 at 100 SD"](Y, np.random.default_rng(0))
    model = kind(outliers="keep")
    sources = model.fit_transform(Y) if kind is ICA else model.fit_transform([X, Y])[1]
    assert not model.outliers_.size
    assert_allclose(sources.T @ sources / T, np.eye(4), atol=1e-9)
    with pytest.raises(ValueError, match="outliers must be one of"):
        kind(outliers="drop").fit(Y if kind is ICA else [X, Y])


@quietly
@pytest.mark.parametrize("draw", CLEAN.values(), ids=CLEAN)
def test_clean_data_loses_no_row_and_stays_white(draw):
    whole = 0
    for rng in np.random.default_rng(0).spawn(20):
        model = ICA()
        sources = model.fit_transform(draw(rng) @ rng.normal(size=(4, 4)))
        white = np.allclose(sources.T @ sources / T, np.eye(4), atol=1e-8)
        whole += white and not model.outliers_.size
    assert whole >= 19


def test_coactivated_heavy_tails_are_no_glitches():
    for seed in range(20):
        toy = make_coactivated(4000, sources="student", nu=2.2, random_state=seed)
        model = CoactivatedICA().fit(toy.views)  # a warning would be an error
        assert metrics.joint_isi(model.components_, toy.mixing) < 0.1


@pytest.mark.filterwarnings("ignore::coactlib.DataWarning")
def test_glitches_make_no_arbitrary_component_look_stable():
    rng = np.random.default_rng(0)
    X = np.c_[rng.laplace(size=(T, 3)), rng.normal(size=(T, 6))]
    GLITCHES["3 at 100 SD"](X, rng)
    assert (stability(ICA(), X).score > 0.9).tolist() == [True] * 3 + [False] * 6


def test_far_rows_stay_if_they_are_all_that_varies():
    ica = ICA().fit(np.eye(T, 3))
    assert ica.n_components_ == 3 and not ica.outliers_.size


def test_a_glitch_does_not_hide_a_clock():
    X = np.c_[np.arange(T), np.random.default_rng(0).laplace(size=(T, 3))]
    X[600] = [-9e5, -999, 999, -999]
    with pytest.warns(DataWarning) as caught:
        assert ICA().fit(X).outliers_.tolist() == [600]
    assert any("Column 0 of X moves evenly" in str(w.message) for w in caught)
