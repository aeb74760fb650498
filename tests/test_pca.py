import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import lapack
from sklearn import decomposition

from coactlib import PCA


def correlated(rows, columns):
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, columns)) * np.linspace(1, 3, columns) + 5


@pytest.mark.parametrize("shape", [(200, 6), (8, 30)])
@pytest.mark.parametrize("keep", [3, 0.8, None])
def test_agrees_with_scikit_learn(shape, keep):
    X = correlated(*shape)
    ours = PCA(keep).fit(X)
    theirs = decomposition.PCA(
        keep or min(shape[0] - 1, shape[1]), svd_solver="full"
    ).fit(X)
    assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    overlap = abs(ours.components_ @ theirs.components_.T)
    assert_allclose(overlap, np.eye(ours.n_components_), atol=1e-10)
    assert_allclose(ours.mixing_, ours.components_.T, atol=1e-12)


def test_closed_form_for_x_and_x_plus_z():
    signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    x, z = (signs * np.sqrt([3 / 4, 3 / 8])).T  # sample variances 1 and 1/2
    pca = PCA().fit(np.c_[x, x + z])
    assert_allclose(pca.explained_variance_, (5 + np.sqrt(17) * np.array([1, -1])) / 4)
    assert_allclose(pca.components_[0], [0.615, 0.788], atol=5e-4)


def test_wide_data_builds_no_matrix_of_features_by_features():
    X = correlated(4, 20_000)
    tracemalloc.start()
    pca = PCA().fit(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert pca.n_components_ == 3
    assert peak < 20 * X.nbytes
    assert_allclose(pca.inverse_transform(pca.transform(X)), X)


@pytest.mark.parametrize("keep", [0, -1, 1.5, "all", True, np.nan])
def test_a_bad_count_is_an_error(keep):
    with pytest.raises(ValueError, match="n_components must be"):
        PCA(keep).fit(correlated(20, 3))


def test_more_components_than_the_rank_is_an_error():
    X = correlated(20, 3)
    with pytest.raises(ValueError, match="rank of X, which is 3"):
        PCA(4).fit(np.c_[X, X.sum(axis=1)])


def test_a_failed_svd_is_not_taken_for_a_result(monkeypatch):
    svd = lapack.dgejsv
    monkeypatch.setattr(lapack, "dgejsv", lambda *a, **k: (*svd(*a, **k)[:-1], 1))
    with pytest.raises(np.linalg.LinAlgError, match="dgejsv gave 1"):
        PCA().fit(correlated(20, 3) * [1, 1e-6, 1e-12])
