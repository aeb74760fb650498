"""Sweeps over the tiles, against NumPy on whole arrays."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from coactlib._solve.tiles import Sample


def row_sums(y):
    return y.sum(axis=2)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(2, 25_000), st.integers(1, 40))
def test_a_sweep_counts_every_row_once(rows, width):
    Z = np.random.default_rng(0).random((rows, width))
    sample, identity = Sample([Z, Z], tol=0), np.array([np.eye(width)] * 2)
    means, squares = sample.mean(lambda y: (row_sums(y), row_sums(y**2)), identity)
    assert_allclose(means, [Z.mean(axis=0)] * 2, rtol=1e-12)
    assert_allclose(squares, [(Z**2).mean(axis=0)] * 2, rtol=1e-12)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.sampled_from(["same", "new", "edited", "recut"]), min_size=1))
def test_a_sweep_does_not_depend_on_the_sweeps_before_it(events):
    rng = np.random.default_rng(0)
    Z, W = rng.random((9000, 20)), rng.normal(size=(1, 20, 20))
    sample = Sample([Z], tol=0)
    for event in events:
        if event == "new":
            W = rng.normal(size=W.shape)
        elif event == "edited":
            W += 1
        elif event == "recut":
            sample.set_precision(np.float64)
        assert_allclose(sample.mean(row_sums, W), W @ Z.mean(axis=0), rtol=1e-9)
