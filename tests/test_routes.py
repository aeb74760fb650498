"""Whitening takes another route for each shape of data, and all are exact."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackError
from scipy.stats import skew
from sklearn.datasets import load_linnerud

from coactlib import CCA, ICA, PCA, DataWarning, Whitening, _whiten
from coactlib._stats import moments

# The shape, the count to keep, the smallest scale over the largest, and the steps that
# the route takes.
ROUTES = {
    "tall": ((9000, 40), None, 0.1, ["eigh"]),
    "wide": ((40, 9000), None, 0.1, ["eigh"]),
    "a little tall": ((70, 40), None, 0.1, ["eigh"]),
    "a few of many columns": ((500, 400), 4, 0.1, ["eigsh"]),
    "a few of many, tall": ((900, 400), 4, 0.1, ["eigsh"]),
    "a few of many rows": ((400, 500), 4, 0.1, ["eigsh"]),
    "square": ((50, 50), None, 0.1, ["dgeqrt"]),
    "tall, ill-conditioned": ((9000, 40), None, 1e-4, ["eigh", "dgeqrt"]),
    "wide, ill-conditioned": ((40, 9000), None, 1e-4, ["eigh", "dgeqrt"]),
}
each_route = pytest.mark.parametrize(
    "shape, keep, smallest", [case[:3] for case in ROUTES.values()], ids=ROUTES
)


def with_scales(shape, scales, seed=0):
    """Return centred data with exactly these standard deviations, and its axes."""
    rng = np.random.default_rng(seed)
    scores = rng.exponential(size=(shape[0], len(scales)))
    scores = np.linalg.qr(scores - scores.mean(axis=0)).Q * np.sqrt(shape[0] - 1)
    axes = np.linalg.qr(rng.normal(size=(shape[1], len(scales)))).Q.T
    return scores * scales @ axes, axes


def known(shape, smallest):
    scales = np.geomspace(1, smallest, min(shape[0] - 1, shape[1]))
    return *with_scales(shape, scales), scales


@pytest.fixture
def steps(monkeypatch):
    """Record the factorisations that run, each one once."""
    taken = {}

    def watch(owner, name):
        function = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *a, **k: taken.update({name: 1}) or function(*a, **k)
        )

    watch(np.linalg, "eigh")
    watch(_whiten, "eigsh")
    watch(_whiten.lapack, "dgeqrt")
    watch(_whiten.lapack, "dgejsv")
    return taken


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("unit", [1e-50, 1e-13, 1, 1e50])
def test_each_route_finds_the_known_axes_in_any_unit(route, unit, steps):
    shape, keep, smallest, expected = ROUTES[route]
    X, axes, scales = known(shape, smallest)
    pca = PCA(keep).fit((X + 3) * unit)
    assert list(steps) == expected
    assert_allclose(pca.explained_variance_, (unit * scales[:keep]) ** 2, rtol=1e-10)
    assert_allclose(abs(pca.components_), abs(axes[:keep]), atol=1e-10)
    shares = scales[:keep] ** 2 / (scales**2).sum()
    assert_allclose(pca.explained_variance_ratio_, shares, rtol=1e-10)
    assert (skew(pca.transform((X + 3) * unit) / unit) > -1e-3).all()


@each_route
def test_the_result_is_white(shape, keep, smallest):
    white = Whitening(keep).fit_transform(known(shape, smallest)[0])
    assert_allclose(white.T @ white / len(white), np.eye(white.shape[1]), atol=1e-10)


@each_route
def test_a_large_offset_costs_only_the_digits_that_it_takes(shape, keep, smallest):
    stored = known(shape, smallest)[0] + 1e6
    found, expected = (PCA(keep).fit(X) for X in (stored, stored - 1e6))
    assert_allclose(found.explained_variance_, expected.explained_variance_, rtol=1e-9)


@each_route
@pytest.mark.parametrize("value", [0, 0.1, 1e9])
def test_a_constant_column_changes_neither_the_result_nor_the_route(
    shape, keep, smallest, value, steps
):
    X = known(shape, smallest)[0]
    expected, route = PCA(keep).fit_transform(X), list(steps)
    pca = PCA(keep).fit(padded := np.insert(X, 2, value, axis=1))
    assert list(steps) == route and not pca.components_[:, 2].any()
    assert_allclose(pca.transform(padded), expected, atol=1e-10)


@each_route
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_rank_is_found(shape, keep, smallest, dtype):
    X = with_scales(shape, [1, 0.5, smallest * 10])[0].astype(dtype)
    assert PCA().fit(X).n_components_ == 3
    with pytest.raises(ValueError, match="rank of X, which is 3"):
        PCA(4).fit(X)


@pytest.mark.parametrize("shape", [(9000, 40), (41, 40)])
def test_units_far_apart_take_jacobis_svd(shape, steps):
    scales = np.geomspace(1, 1e-20, shape[1])
    X, _ = with_scales(shape, np.ones(shape[1]))
    pca = PCA().fit(X * scales)  # uncorrelated columns are their own axes
    assert "dgejsv" in steps
    assert_allclose(pca.explained_variance_, scales**2, rtol=1e-12)


def test_a_tiny_column_of_rounding_errors_is_no_component():
    x = np.random.default_rng(0).normal(size=(500, 1))
    X = np.hstack([x, 1e-9 * (x + 100)]).astype(np.float32)
    assert PCA().fit(X).n_components_ == 1


@each_route
@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.uint8, np.int64])
def test_narrow_types_give_what_their_values_give(shape, keep, smallest, dtype):
    X = known(shape, smallest)[0]
    counts = np.round(128 + 127 * X / abs(X).max())
    found = PCA(keep).fit_transform(counts.astype(dtype))
    assert found.dtype == np.float64 and found.flags.c_contiguous
    assert_allclose(found, PCA(keep).fit_transform(counts), atol=1e-7)


@pytest.mark.parametrize("seed", range(20))
def test_no_copy_of_a_repeated_eigenvalue_is_missed(seed):
    # Lanczos iteration alone misses one in several of these.
    scales = np.r_[[10] * 4, np.linspace(9, 7, 11), np.linspace(1, 0.5, 385)]
    X, _ = with_scales((450, 400), scales, seed)
    assert_allclose(PCA(5).fit(X).explained_variance_, scales[:5] ** 2)


def test_data_that_is_white_already():
    X, _ = with_scales((450, 400), np.ones(400))
    assert_allclose(PCA(3).fit(X).explained_variance_, 1)


def test_a_failed_iteration_is_replaced(monkeypatch):
    def fail(*_, **__):
        raise ArpackError(3)

    monkeypatch.setattr(_whiten, "eigsh", fail)
    X, _, scales = known((500, 400), 0.1)
    assert_allclose(PCA(3).fit(X).explained_variance_, scales[:3] ** 2)


@pytest.mark.filterwarnings("ignore:.*out of step:coactlib.DataWarning")
def test_linnerud_as_sas_gives_it_on_the_careful_route(monkeypatch, steps):
    monkeypatch.setattr(_whiten, "WELL_CONDITIONED", 1)
    found = CCA().fit(load_linnerud(return_X_y=True)).correlations_[:, 0, 1]
    assert "dgeqrt" in steps
    assert_allclose(found, [0.795608, 0.200556, 0.072570], atol=5e-7)


@pytest.mark.parametrize("shape", [(30, 80), (30, 30), (3000, 80)])
@pytest.mark.parametrize("n_pca", [None, 6])
def test_shrinkage_solves_its_eigenproblem_in_any_units(shape, n_pca):
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(shape[0], 1))
    views = (shared + rng.normal(size=(2, *shape))) * rng.uniform(1, 9, shape[1])
    bases = [PCA(n_pca).fit(X).mixing_ if n_pca else np.eye(shape[1]) for X in views]
    (A, B), C = bases, np.cov(np.hstack(views).T).reshape(2, shape[1], 2, shape[1])
    shrunk = [
        V.T @ (C[i, :, i] + np.diag(np.diag(C[i, :, i]))) @ V / 2
        for i, V in enumerate(bases)
    ]
    cross = A.T @ C[0, :, 1] @ B
    weights = eigh(cross @ np.linalg.solve(shrunk[1], cross.T), shrunk[0])[1][:, -1]
    found = CCA(1, n_pca=n_pca, shrinkage=0.5).fit_transform(list(views))[0][:, 0]
    assert_allclose(abs(np.corrcoef(found, views[0] @ A @ weights)[0, 1]), 1, 1e-10)


@pytest.mark.parametrize("shape", [(400, 39), (40, 39), (40, 400)])
@pytest.mark.filterwarnings("ignore:.*out of step:coactlib.DataWarning")
def test_shrinkage_spares_ill_conditioned_views_the_careful_route(
    shape, steps, monkeypatch
):
    X, Y = (with_scales(shape, np.geomspace(1, 1e-4, 39), seed)[0] for seed in (0, 1))
    quick = CCA(3, shrinkage=0.3).fit_transform([X, Y])
    assert list(steps) in (["eigh"], ["eigh", "eigsh"])  # eigsh measures chance
    monkeypatch.setattr(_whiten, "WELL_CONDITIONED", 1)
    assert_allclose(quick, CCA(3, shrinkage=0.3).fit_transform([X, Y]), atol=1e-10)
    assert "dgeqrt" in steps


@pytest.mark.parametrize("dtype", ["float32", "Float64", "Int64", "boolean"])
def test_a_gap_is_named_in_a_frame_of_one_type(dtype):
    frame = pd.DataFrame({"a": [0, 1, 1], "b": [1, None, 0]}).astype(dtype)
    with pytest.raises(ValueError, match="NaN, first at row 1, column 'b'"):
        PCA().fit(frame)


def test_text_is_named_in_any_column_of_a_frame_of_objects():
    frame = pd.DataFrame({"a": [0, 1, 2], "b": ["1", "2", "4"]}, dtype=object)
    with pytest.raises(ValueError, match="column 'b' holds text"):
        PCA().fit(frame)


def test_a_frame_of_one_type_keeps_its_precision():
    X = with_scales((500, 6), [3, 2, 1])[0]
    assert PCA().fit(pd.DataFrame(X, dtype=np.float32)).n_components_ == 3


def test_a_glitch_in_the_first_row_costs_the_covariance_no_digits():
    X = np.random.default_rng(0).normal(size=(400_000, 2))
    X[0] = 1e9, -3e8
    mean, covariance = moments(X)
    assert_allclose(mean, X.astype(np.longdouble).mean(axis=0), rtol=1e-11)
    assert_allclose(covariance, np.cov(X.T, bias=True), rtol=1e-11)


@pytest.mark.parametrize("shape", [(100_000, 8), (8, 100_000)])
def test_a_gap_in_the_last_cell_is_found(shape):
    X = np.random.default_rng(0).normal(size=shape)
    X[-1, -1] = np.nan
    with pytest.raises(ValueError, match=f"row {shape[0] - 1}, column {shape[1] - 1}"):
        PCA().fit(X)


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
def test_the_warnings_read_narrow_types_rightly(dtype):
    X = np.random.default_rng(0).laplace(size=(250, 4)) * 12
    clock = np.c_[X, np.arange(124, -126, -1)].astype(dtype)
    with pytest.warns(DataWarning, match="Column 4 of X moves evenly"):
        PCA().fit(clock)
    referenced = np.round(X - X.mean(axis=1, keepdims=True)).astype(dtype)
    with pytest.warns(DataWarning, match="1 of the 4 directions"):
        Whitening().fit(referenced)
    with pytest.warns(DataWarning):
        found, expected = (ICA().fit(V) for V in (referenced, referenced.astype(float)))
    assert_allclose(found.components_, expected.components_, atol=1e-4)


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.asfortranarray,
        pd.DataFrame,
        lambda X: X.astype(np.float32),
        lambda X: (100 * X).astype(np.int16),
        lambda X: X - X.mean(axis=1, keepdims=True),
        lambda X: X * np.geomspace(1, 1e-9, X.shape[1]),
    ],
    ids=["C", "Fortran", "frame", "float32", "int16", "redundant", "mixed units"],
)
@pytest.mark.parametrize("kind", [PCA, Whitening])
def test_a_tall_fit_allocates_less_than_its_input(kind, convert):
    X = convert(np.random.default_rng(0).normal(size=(400_000, 32)))
    tracemalloc.start()
    kind().fit(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < np.asarray(X).nbytes
