"""The jobs after a fit: clean, work with a view missing, predict, read a component."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag, eigh
from sklearn.linear_model import LinearRegression

from coactlib import CCA, ICA, PCA, CoactivatedICA, Whitening
from coactlib.datasets import make_coactivated
from tests.estimators import ALL, SEVERAL, SINGLE, each, fit, mixture

X, Y = mixture().views
THREE = [
    V * np.geomspace(1, 30, V.shape[1]) + 7
    for V in mixture(widths=[5, 6, 4], n_views=3, private="laplace").views
]
SEVERAL_MODELS = pytest.mark.parametrize(
    "model",
    [
        CCA(),
        CCA(2, shrinkage=[0.9, 0, 0.3]),
        CCA(2, n_pca=3),
        CoactivatedICA(2),
        CoactivatedICA(2, n_pca=[None, 5, None]),
    ],
    ids=str,
)


def remove(model, data, components):
    if type(model) in SINGLE:
        return model.remove(data, components)
    return model.remove([data, None], components)[0]


def assert_describes(loadings, shares, data, sources):
    width = data.shape[1]
    assert_allclose(loadings, np.corrcoef(data.T, sources.T)[:width, width:], atol=1e-8)
    for share, source in zip(shares, sources.T[:, :, None], strict=True):
        explained = LinearRegression().fit(source, data).predict(source)
        assert_allclose(share, explained.var(axis=0).sum() / data.var(axis=0).sum())


def test_removing_an_artefact_keeps_what_pca_left_out():
    rng = np.random.default_rng(0)
    parts = rng.laplace(size=(20_000, 12)) * [9, 4, 4, 4, 4, *[1] * 7]
    mixing = np.linalg.qr(rng.normal(size=(12, 12)))[0]
    clean = parts[:, 1:] @ mixing[:, 1:].T
    recording = 5 + parts @ mixing.T
    ica = ICA(5).fit(recording)
    artefact = ica.explained_variance_ratio_.argmax()
    error = ica.remove(recording, artefact) - 5 - clean
    assert error.std() < 0.05 * clean.std()  # zeroing and mapping back leaves 0.31


@SEVERAL_MODELS
def test_removal_silences_those_sources_and_leaves_the_others(model):
    expected = np.array(model.fit_transform(THREE))
    expected[:, :, 1] = 0
    assert_allclose(model.transform(model.remove(THREE, [1])), expected, atol=1e-9)


@each(ALL)
def test_ways_to_name_the_components(kind):
    model, sources, _ = fit(kind, X, Y)
    expected = remove(model, X, [0, 3])
    for same in (3, 0, 0), [0, -1], np.array([True, False, False, True]), {0, 3}:
        assert_array_equal(remove(model, X, same), expected)
    assert_array_equal(remove(model, X, []), X)
    assert_allclose(remove(model, X, range(4)) - X.mean(axis=0), 0, atol=1e-9)
    for wrong in 4, [0.5], "ica0", [True, False], None:
        with pytest.raises(ValueError, match="components must be .* 0 to 3"):
            remove(model, X, wrong)


@each([PCA, CCA])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda a: pd.DataFrame(a, np.arange(len(a)) / 8, list("abcd")),
        lambda a: pl.DataFrame(a, list("abcd"), orient="row"),
        lambda a: xr.DataArray(a, {"t": np.arange(len(a)) / 8, "at": list("abcd")}),
    ],
    ids=["pandas", "polars", "xarray"],
)
def test_removal_returns_the_container_it_was_given(kind, wrap):
    given = wrap(X.copy())
    model = fit(kind, given, Y)[0].set_output(transform="pandas")
    cleaned = remove(model, given, 0)
    assert cleaned.equals(wrap(np.asarray(cleaned)))
    assert_allclose(cleaned, remove(fit(kind, X, Y)[0], X, 0), atol=1e-10)
    assert_array_equal(given, X)


@SEVERAL_MODELS
def test_a_missing_view_changes_nothing_for_the_others(model):
    sources = model.fit_transform(THREE)
    first, second, third = model.transform([None, THREE[1], None])
    assert first is None and third is None
    assert_array_equal(second, sources[1])
    back = model.inverse_transform([None, second, None])
    assert back[0] is None
    assert_array_equal(back[1], model.inverse_transform(sources)[1])


@pytest.mark.parametrize("given", [0, 1])
def test_cca_with_every_pair_predicts_as_least_squares_does(given):
    train, test = ([V[rows] for V in THREE[:2]] for rows in np.s_[:1500, 1500:])
    expected = LinearRegression().fit(train[given], train[1 - given])
    test[1 - given] = None
    predicted = CCA().fit(train).predict(test)
    assert predicted[given] is None
    assert_allclose(predicted[1 - given], expected.predict(test[given]))


@SEVERAL_MODELS
def test_prediction_regresses_on_all_the_given_sources(model):
    sources = np.hstack(model.fit_transform(THREE)[::2])
    expected = LinearRegression().fit(sources, THREE[1]).predict(sources)
    assert_allclose(model.predict([THREE[0], None, THREE[2]])[1], expected, atol=1e-8)


@pytest.mark.parametrize("model", [CCA(), CoactivatedICA()], ids=str)
@pytest.mark.parametrize("related", [True, False])
def test_prediction_with_as_many_sources_as_columns(model, related):
    views = [V * [1, 1e3, 1e-3, 1] + 7 for V in mixture(n_views=3).views]
    if not related:  # exactly uncorrelated, so CCA's directions in it are arbitrary
        others = np.hstack(views[::2])
        views[1] -= LinearRegression().fit(others, views[1]).predict(others)
    sources = np.hstack(model.fit_transform(views)[1:])
    expected = LinearRegression().fit(sources, views[0]).predict(sources)
    assert_allclose(model.predict([None, *views[1:]])[0], expected, rtol=1e-6)


def test_a_view_given_twice_predicts_as_it_does_once():
    model = CCA().fit([X, X, Y])
    twice, once = model.predict([X, X, None]), model.predict([X, None, None])
    assert_allclose(twice[2], once[2], atol=1e-8)


def test_predicted_frames_have_the_views_columns_and_the_given_index():
    frames = [pd.DataFrame(V, range(5, 2005), list("abcd")) for V in (X, Y)]
    model = CCA().set_output(transform="pandas").fit(frames)
    predicted, _ = model.predict([None, frames[1]])
    assert list(predicted) == list("abcd") and predicted.index[0] == 5


@each(SEVERAL)
def test_too_many_or_too_few_missing_views(kind):
    model = kind().fit([X, Y])
    for method, views, message in [
        (model.transform, [None, None], "Every view is None"),
        (model.transform, [X], "expected 2. Pass None"),
        (model.transform, [None, Y[:, :3]], "view 1 has 3 columns"),
        (model.predict, [X, Y], "Pass None for each view to predict"),
        (model.score, [X, None], "at least 2 views"),
        (model.fit, [X, None], "view 1 is None"),
    ]:
        with pytest.raises(ValueError, match=message):
            method(views)


@pytest.mark.parametrize(
    "model",
    [PCA(3), Whitening(), ICA(), *(Whitening(k, method="zca") for k in (3, None))],
    ids=str,
)
def test_loadings_and_explained_variance_of_one_view(model):
    sources = model.fit_transform(THREE[0])
    shares = model.explained_variance_ratio_
    assert_describes(model.loadings_, shares, THREE[0], sources)


@SEVERAL_MODELS
def test_loadings_and_explained_variance_of_several_views(model):
    for i, sources in enumerate(model.fit_transform(THREE)):
        shares = model.explained_variance_ratio_[i]
        assert_describes(model.loadings_[i], shares, THREE[i], sources)


def test_a_constant_column_has_no_loading():
    padded = np.insert(X, 1, 0.1, axis=1)
    assert not CCA().fit([padded, Y]).loadings_[0][1].any()
    zca = Whitening(method="zca").fit(padded)
    assert not zca.loadings_[1].any() and not zca.loadings_[:, 1].any()
    assert_allclose(zca.explained_variance_ratio_.sum(), 1)


def test_each_view_is_shrunk_by_its_own_amount():
    amounts = [0.9, 0.0, 0.3]
    within = [np.cov(V.T) for V in THREE]
    shrunk = [
        (1 - a) * C + a * np.diag(np.diag(C))
        for a, C in zip(amounts, within, strict=True)
    ]
    between = np.cov(np.hstack(THREE).T) - block_diag(*within)
    expected = np.split(eigh(between, block_diag(*shrunk))[1][:, -1], [5, 11])
    model = CCA(1, shrinkage=amounts).fit(THREE)
    for (found,), weights in zip(model.components_, expected, strict=True):
        assert_allclose(found / found[0], weights / weights[0], rtol=1e-6)


@pytest.mark.filterwarnings("ignore:.*out of step:coactlib.DataWarning")
def test_only_the_unshrunk_views_need_many_rows():
    wide, narrow = make_coactivated(40, n_components=1, widths=[100, 2]).views
    assert CCA(shrinkage=[0.9, 0]).fit([wide, narrow]).n_components_ == 2
    for amounts, message in [
        ([0, 0.9], "40 rows cannot"),
        ([0.9], "shrinkage has 1 entries for 2 views"),
        ([0.9, 2], "shrinkage must lie"),
    ]:
        with pytest.raises(ValueError, match=message):
            CCA(shrinkage=amounts).fit([wide, narrow])
