"""The tiles and their products, against NumPy on whole arrays."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from coactlib._solve import products
from coactlib._solve.sample import Sample
from coactlib._solve.threads import Workers


@pytest.mark.parametrize("kernels", ["SkylakeX", "Haswell", None])
@pytest.mark.parametrize("width", [1, 2, 3, 6, 34, 35, 50, 100, 101])
@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_products_by_every_route(monkeypatch, kernels, width, real):
    monkeypatch.setattr(products, "blas_kernels", lambda: {kernels})
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(width, 2, 70)).swapaxes(0, 1)  # as "student" gives them
    sources = rng.normal(size=(2, width, 70)).astype(real)
    expected = np.einsum("ikt,ilt->ikl", scores, sources)
    assert_allclose(products.products(scores, sources), expected, atol=1e-4)


def test_a_score_of_another_shape_is_refused():
    with pytest.raises(ValueError, match=r"score has shape \(1, 3, 9\)"):
        products.products(np.ones((1, 3, 9)), np.ones((2, 3, 9)))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(2, 15_000), st.integers(1, 40))
def test_a_sweep_counts_every_row_once(rows, width):
    Z = np.random.default_rng(0).random((rows, width))
    sample = Sample([Z, Z], Workers(1), tol=0)
    means = sample.rotate(np.array([np.eye(width)] * 2), lambda y: y.sum(axis=2))
    assert_allclose(means, [Z.mean(axis=0)] * 2, rtol=1e-12)


@pytest.mark.parametrize("first", [Sample.rotate, Sample.glance])
@pytest.mark.parametrize("last", [Sample.rotate, Sample.glance])
def test_a_mean_is_over_the_latest_sources(first, last):
    rng = np.random.default_rng(0)
    Z, (earlier, W) = rng.random((3000, 20)), rng.normal(size=(2, 1, 20, 20))
    sample, sums = Sample([Z], Workers(2), tol=0), lambda y: y.sum(axis=2)
    first(sample, earlier, sums)
    for means in last(sample, W, sums), sample.mean(sums), sample.mean(sums):
        assert_allclose(means, W @ Z.mean(axis=0), rtol=1e-10)
