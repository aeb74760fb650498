"""Models that earlier versions pickled still work, or say that they need a new fit.

Each file was written by the version that it names, with what its models gave then.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import clone

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)
NAMES = ["PCA", "ZCA", "ICA", "CCA", "shrunk CCA", "CoactivatedICA"]


def load(name):
    """Return a model, five rows of its data, and the sources that it gave then."""
    path = Path(__file__).with_name("first_release_models.pkl")
    views, models = pickle.loads(path.read_bytes())
    model, sources = models[NAMES.index(name)]
    return model, views if isinstance(sources, list) else views[0], sources


@pytest.mark.parametrize("name", NAMES)
def test_it_transforms_removes_prints_and_clones(name):
    model, data, sources = load(name)
    assert_allclose(model.transform(data), sources)
    others = np.array(sources) * [0, 1, 1]
    assert_allclose(model.transform(model.remove(data, 0)), others, atol=1e-9)
    assert repr(clone(model)) == repr(model)
    with pytest.raises(AttributeError, match="earlier coactlib.*Refit"):
        _ = model.loadings_


def test_wilks_test_needs_a_new_fit_only_for_covariates():
    model, views, _ = load("CCA")
    rho = model.correlations_[:, 0, 1]
    assert_allclose(model.wilks_test().statistic[0], np.prod(1 - rho**2))
    with pytest.raises(AttributeError, match="earlier coactlib.*Refit"):
        model.wilks_test(n_covariates=2)
    with pytest.raises(AttributeError, match="earlier coactlib.*Refit"):
        model.predict([views[0], None])


def test_an_unfitted_model_is_not_taken_for_an_old_one():
    with pytest.raises(AttributeError, match="no attribute 'loadings_'"):
        _ = clone(load("CCA")[0]).loadings_


@pytest.mark.parametrize("name", ["ICA", "CoactivatedICA"])
def test_a_search_says_that_it_kept_every_row(name):
    model, *_ = load(name)
    assert model.get_params()["outliers"] == "keep" and not model.outliers_.size


def second_release():
    """Return five rows of two views, the models by name, and two printed results."""
    path = Path(__file__).with_name("second_release_models.pkl")
    return pickle.loads(path.read_bytes())


@pytest.mark.parametrize("name", [*NAMES, "SOBI", "Student"])
def test_a_model_of_the_second_release_is_whole_and_does_what_it_did(name):
    views, models, _ = second_release()
    model, gave = models[name]
    data = views if "predict" in gave else views[0]
    assert set(gave["attributes"]) <= set(vars(model))
    # It keeps its options, and shows any that are no longer the default.
    shown = gave["repr"].replace("SOBI()", "SOBI(lags=12)")
    assert repr(model) == repr(clone(model)) == shown
    assert_allclose(model.transform(data), gave["transform"], rtol=1e-12)
    assert_allclose(model.remove(data, 0), gave["remove"], rtol=1e-10)
    back = model.inverse_transform(gave["transform"])
    assert_allclose(back, gave["inverse_transform"], rtol=1e-10)
    if "predict" in gave:
        assert_allclose(model.predict([views[0], None])[1], gave["predict"], rtol=1e-8)
        assert model.score(views) == pytest.approx(gave["score"])
    if "wilks" in gave:
        assert_allclose(model.wilks_test(n_covariates=2).pvalue, gave["wilks"])


def test_its_options_outliers_and_printed_results_survive_too():
    _, models, results = second_release()
    assert models["ICA"][0].outliers == "auto" and models["ICA"][0].outliers_ == [7]
    assert models["Student"][0].outliers == "keep"
    for result, printed in results:
        assert repr(result) == printed
