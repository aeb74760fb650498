from itertools import permutations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from coactlib import Whitening
from coactlib._solve.assignment import assign, cross_dependence
from coactlib._solve.tiles import Sample
from coactlib.datasets import make_coactivated


def symmetric(rng, n_views, width):
    values = rng.random((n_views, n_views, width, width))
    return (values + values.transpose(1, 0, 3, 2)) / 2


def test_cross_dependence_agrees_with_numpy():
    views = make_coactivated(1501, n_components=2, widths=[2, 3, 3, 2]).views
    white = [Whitening().fit_transform(X) for X in views]
    sample = Sample(white)
    found = cross_dependence(sample, np.array([np.eye(3)] * 4))
    for i, j in permutations(range(4), 2):
        first, second = ([Z.T, np.hypot(1, Z.T)] for Z in (white[i], white[j]))
        k, m = sample.widths[[i, j]]
        expected = sum(np.corrcoef(a, b)[:k, k:] ** 2 for a in first for b in second)
        np.testing.assert_allclose(found[i, j, :k, :m], expected, atol=1e-5)
        assert not found[i, j, k:].any()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 10**6))
def test_two_views_get_the_best_of_all_permutations(seed):
    dependence = symmetric(np.random.default_rng(seed), 2, 5)
    first, second = assign(dependence, np.array([5, 5]), 10**12, True)
    best = max(
        dependence[0, 1][range(5), order].sum() for order in permutations(range(5))
    )
    assert np.isclose(dependence[0, 1][first, second].sum(), best)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(1, 6), min_size=2, max_size=4))
def test_each_view_keeps_its_own_sources(widths):
    dependence = symmetric(np.random.default_rng(0), len(widths), max(widths))
    for order, width in zip(
        assign(dependence, np.array(widths), 1000, True), widths, strict=True
    ):
        assert sorted(order[:width]) == list(range(width))


def test_chance_moves_nothing():
    dependence = symmetric(np.random.default_rng(0), 3, 4) / 1000
    assert (assign(dependence, np.array([4, 4, 4]), 1000, True) == np.arange(4)).all()


def test_a_faint_coupling_just_beyond_chance_is_taken():
    dependence = np.full((2, 2, 5, 5), 2 / 10_000)  # what unrelated sources give
    dependence[0, 1, 0, 3] = dependence[1, 0, 3, 0] = 25 / 10_000
    first, second = assign(dependence, np.array([5, 5]), 10_000, True)
    assert second[first == 0] == 3
