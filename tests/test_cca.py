import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag, eigh
from sklearn.datasets import load_linnerud
from statsmodels.multivariate.cancorr import CanCorr
from statsmodels.multivariate.manova import MANOVA

from coactlib import CCA
from coactlib.datasets import make_coactivated


def gaussian(widths, rows=500):
    return make_coactivated(
        rows,
        n_components=2,
        widths=widths,
        sources="gaussian",
        correlations=[0.8, 0.4],
        private="gaussian",
        condition=5,
    ).views


@pytest.mark.filterwarnings("ignore:.*out of step:coactlib.DataWarning")
def test_linnerud_as_sas_gives_it():
    cca = CCA().fit(load_linnerud(return_X_y=True))
    assert_allclose(
        cca.correlations_[:, 0, 1], [0.795608, 0.200556, 0.072570], atol=5e-7
    )
    test = cca.wilks_test()
    assert_allclose(test.statistic, [0.35039053, 0.95472266, 0.99473355], atol=5e-9)
    assert_allclose(test.pvalue, [0.0635, 0.9491, 0.7748], atol=5e-5)


@pytest.mark.parametrize("widths", [(2, 2), (3, 5), (6, 2)])
def test_agrees_with_statsmodels(widths):
    views = gaussian(widths, rows=60)
    ours, theirs = CCA().fit(views), CanCorr(*views)
    assert_allclose(ours.correlations_[:, 0, 1], theirs.cancorr)
    lambdas = theirs.corr_test().stats["Wilks' lambda"].astype(float)
    assert_allclose(ours.wilks_test().statistic, lambdas)
    # CanCorr's p-values change when the views are swapped, so ask MANOVA.
    design = np.c_[np.ones(60), views[1]]
    slopes = [("slopes", np.eye(design.shape[1])[1:])]
    table = MANOVA(views[0], design).mv_test(slopes)["slopes"]["stat"]
    pvalue = table.loc["Wilks' lambda", "Pr > F"]
    assert_allclose(CCA(1).fit(views).wilks_test().pvalue, [pvalue])


@pytest.mark.parametrize("widths", [(3, 5), (3, 5, 4)])
@pytest.mark.parametrize("shrinkage", [0, 0.3, 1])
def test_solves_the_generalised_eigenproblem(widths, shrinkage):
    views = gaussian(widths)
    covariance = np.cov(np.hstack(views).T)
    within = block_diag(*(np.cov(X.T) for X in views))
    shrunk = (1 - shrinkage) * within + shrinkage * np.diag(np.diag(within))
    vectors = eigh(covariance - within, shrunk)[1][:, ::-1][:, :2]
    sources = CCA(2, shrinkage=shrinkage).fit_transform(views)
    parts = np.split(vectors, np.cumsum(widths)[:-1])
    for X, S, part in zip(views, sources, parts, strict=True):
        assert_allclose(abs(np.corrcoef(S.T, (X @ part).T).diagonal(2)), 1)
        assert_allclose(S.var(axis=0), 1)


def test_mixing_is_the_least_squares_map_back():
    views = gaussian((3, 5, 4))
    cca = CCA(2).fit(views)
    for X, S, A in zip(views, cca.transform(views), cca.mixing_, strict=True):
        assert_allclose(A.T, np.linalg.lstsq(S, X - X.mean(axis=0))[0], atol=1e-10)


def test_a_view_with_no_part_in_a_component_still_gets_a_source():
    a, b, c = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]]).repeat(5, 1)
    cca = CCA().fit([a[:, None], (a + b)[:, None], c[:, None]])
    assert_allclose(cca.correlations_[0, 0], [1, 0.5**0.5, 0], atol=1e-12)


def test_shrinkage_makes_wide_views_usable():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(240, 1))
    views = [shared + rng.normal(size=(240, 100)) for _ in range(2)]
    cca = CCA(1, shrinkage=0.9).fit([X[:40] for X in views])
    assert np.corrcoef(np.hstack(cca.transform([X[40:] for X in views])).T)[0, 1] > 0.9


@pytest.mark.parametrize("widths, shrinkage", [((2, 2, 2), 0), ((2, 2), 0.1)])
def test_wilks_refuses_what_it_cannot_test(widths, shrinkage):
    with pytest.raises(ValueError, match="two views and shrinkage=0"):
        CCA(shrinkage=shrinkage).fit(gaussian(widths)).wilks_test()


@pytest.mark.parametrize("shrinkage", [-0.1, 1.1, np.nan])
def test_shrinkage_is_a_fraction(shrinkage):
    with pytest.raises(ValueError, match="shrinkage must"):
        CCA(shrinkage=shrinkage).fit(gaussian((2, 2)))
