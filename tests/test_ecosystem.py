"""The estimators among scikit-learn and pandas."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import clone, config_context
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import coactlib
from coactlib import (
    CCA,
    ICA,
    PCA,
    SOBI,
    CoactivatedICA,
    Whitening,
    coupling_test,
    datasets,
    metrics,
    plot,
    stability,
)
from tests.estimators import ALL, SEVERAL, SINGLE, each, mixture

X, Y = mixture().views
INDEX = pd.date_range("2020", periods=len(X), freq="s")
FRAMES = [
    pd.DataFrame(V, INDEX, list(names)) for V, names in [(X, "abcd"), (Y, "efgh")]
]
CHECKED = [PCA(), Whitening(), Whitening(method="zca"), ICA(), ICA(solver="fastica")]
CHECKED += [SOBI()]
# The checks use a few rows of Gaussian noise, of which the estimators rightly warn.
tiny_noise = pytest.mark.filterwarnings(
    "ignore::coactlib.DataWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)


def splitter(at):
    return FunctionTransformer(np.hsplit, kw_args={"indices_or_sections": [at]})


@tiny_noise
@pytest.mark.parametrize("estimator", CHECKED, ids=str)
def test_scikit_learns_checks(estimator):
    results = estimator_checks.check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@tiny_noise
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@each(SINGLE)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_scikit_learns_pandas_checks(kind, check):
    check(kind.__name__, kind())


@each(ALL)
def test_clone_pickle_and_fit_transform_agree(kind):
    data = X if kind in SINGLE else [X, Y]
    model = kind(2).fit(data)
    expected = model.transform(data)
    assert_array_equal(clone(model).fit_transform(data), expected)
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(data), expected)


@each(SEVERAL)
def test_pandas_output_keeps_names_and_index(kind):
    model = clone(kind(2).set_output(transform="pandas"))
    sources = model.fit_transform(FRAMES)
    assert [list(names) for names in model.feature_names_in_] == [[*"abcd"], [*"efgh"]]
    for S in sources:
        assert S.index.equals(INDEX)
        assert list(S) == [f"{kind.__name__.lower()}{k}" for k in range(2)]
    assert_allclose(sources, kind(2).fit_transform([X, Y]), atol=1e-4)
    with config_context(transform_output="pandas"):
        assert isinstance(kind().fit_transform([X, Y])[1], pd.DataFrame)


# With n_pca=20, a fold of 400 rows leaves the weaker source imprecise, and says so.
@pytest.mark.filterwarnings("ignore:.*arbitrary:coactlib.DataWarning")
@each(SEVERAL)
def test_cross_validation_finds_the_dimensions_that_matter(kind):
    """Two shared sources lie behind one stronger private one, and before 17 weaker."""
    truth = datasets.make_coactivated(
        600,
        n_views=2,
        n_components=2,
        widths=20,
        sources="laplace",
        private="laplace",
        correlations=[0.7, 0.5],
    )
    stacked = np.hstack([S * [3, 3, 9, *[1] * 17] for S in truth.sources])
    name = f"{kind.__name__.lower()}__n_pca"
    pipeline = make_pipeline(splitter(20), kind(2))
    search = GridSearchCV(pipeline, {name: [2, 3, 20]}, cv=3, error_score="raise")
    assert search.fit(stacked).best_params_ == {name: 3}


@each(SEVERAL)
def test_the_views_are_not_taken_for_metadata(kind):
    assert not [
        name
        for name in dir(kind)
        if name.endswith("_request") and name.startswith("set_")
    ]


def test_cross_validation_chooses_shrinkage_when_rows_are_few():
    rng = np.random.default_rng(0)
    stacked = 0.5 * rng.normal(size=(300, 1)) + rng.normal(size=(300, 60))
    pipeline = make_pipeline(splitter(30), CCA(1))
    search = GridSearchCV(pipeline, {"cca__shrinkage": [0, 0.9]}, cv=3).fit(stacked)
    assert search.best_params_ == {"cca__shrinkage": 0.9}


def test_components_of_noise_add_nothing_to_the_score():
    rng = np.random.default_rng(0)
    model = CCA().fit(list(rng.normal(size=(2, 500, 20))))
    scores = [model.score(list(rng.normal(size=(2, 30, 20)))) for _ in range(200)]
    assert abs(np.mean(scores)) < 0.1  # left uncorrected, it would be 40 / 29


@pytest.mark.parametrize("module", [coactlib, datasets, metrics, plot])
def test_every_public_name_has_an_example(module):
    for name in module.__all__:
        if callable(public := getattr(module, name)):
            assert ">>>" in inspect.getdoc(public), name


@pytest.mark.parametrize(
    "call",
    [
        lambda seed: ICA(random_state=seed).fit(X).components_,
        lambda seed: CoactivatedICA(random_state=seed).fit([X, Y]).components_,
        lambda seed: stability(ICA(), X, random_state=seed).score,
        lambda s: (
            coupling_test(CCA(), [X, Y], null="shuffle", random_state=s).statistic
        ),
        lambda seed: datasets.make_coactivated(50, random_state=seed).views,
        lambda seed: datasets.video_patches(n_samples=5, random_state=seed),
    ],
)
def test_a_legacy_random_state_is_a_seed(call):
    first, again, other = (call(np.random.RandomState(seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
