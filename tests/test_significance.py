import pickle
import tracemalloc
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

from benchmarks import nulls
from benchmarks.nulls import HIDDEN, NULLS, independent, slow_envelopes, two_views
from coactlib import CCA, PCA, CoactivatedICA, DataWarning, coupling_test
from coactlib.datasets import load_motion, make_coactivated

OFF_DIAGONAL = ~np.eye(3, dtype=bool)
quiet = pytest.mark.filterwarnings("ignore::coactlib.DataWarning")


@quiet
@pytest.mark.parametrize("kind", NULLS)
def test_a_true_null_is_seldom_rejected(kind):
    """A quick version of the benchmark's 1,000 data sets."""
    estimators = [CoactivatedICA()] * 20 + [CCA()] * 40
    p = np.array([NULLS[kind].pvalues(e, seed) for seed, e in enumerate(estimators)])
    assert (p[:, 1].min(axis=1) <= 0.05).sum() <= 8  # 5% exceeds this once in 350
    raw = p[:, 0].ravel()
    for level in 0.05, 0.2, 0.5:
        error = np.sqrt(level * (1 - level) / len(raw))
        assert (raw <= level).mean() < level + 3 * error


@quiet
@pytest.mark.parametrize("kind", ["a trend", "ten sessions", "one shared glitch"])
def test_those_nulls_would_fool_shifts(kind):
    least = [NULLS[kind].pvalues(CCA(), s, null="shift")[1].min() for s in range(20)]
    assert np.mean(np.array(least) <= 0.05) > 0.2  # 5% exceeds this once in 380


@quiet
@pytest.mark.parametrize("kind", ["an evoked response", "four rows for each person"])
def test_those_nulls_need_their_groups(kind):
    least = [NULLS[kind].pvalues(CCA(), s, groups=None)[1].min() for s in range(20)]
    assert np.mean(np.array(least) <= 0.05) > 0.2


@quiet
@pytest.mark.parametrize("kind", HIDDEN)
def test_a_hidden_coupling_is_found(kind):
    assert all(HIDDEN[kind].is_found(CoactivatedICA(), seed) for seed in range(5))


@quiet
def test_a_players_arms_are_coupled_and_strangers_arms_are_not():
    data, coupled = load_motion().data, np.zeros((4, 4), int)
    for p, q in product(range(4), repeat=2):
        test = coupling_test(CoactivatedICA(), [data[p, 1], data[q, 2]])
        coupled[p, q] = (test.pvalue_component <= 0.05).sum()
    assert coupled.diagonal().all() and coupled.trace() > 12  # most of the 24
    assert np.count_nonzero(coupled) - 4 <= 2  # of 12; 5% exceeds this once in 50


@quiet
def test_glitches_that_the_fit_sets_aside_are_no_coupling():
    problem = nulls.Problem(lambda s: two_views(s, partial(nulls.glitches, count=30)))
    least = [problem.pvalues(CoactivatedICA(), seed)[1].min() for seed in range(10)]
    assert np.sum(np.array(least) <= 0.05) <= 2
    assert problem.pvalues(CoactivatedICA(outliers="keep"), 0)[1].min() <= 0.05


def test_a_sorted_table_is_called_ambiguous():
    views = two_views(0, nulls.two_classes)
    with pytest.warns(DataWarning, match="ambiguous.*null='shuffle'"):
        coupling_test(CCA(), views)


def test_blocks_agree_with_hotellings_test_by_hand():
    views = two_views(0, partial(nulls.correlated, rho=0.3), nulls.drift)
    test = coupling_test(CCA(1), views)

    def level(blocks):
        return stats.zscore(signal.detrend(blocks), axis=1)

    a, b = (level(S[2000:].reshape(16, -1)) for S in test.estimator.transform(views))
    energies = np.array([level(np.log1p(a**2)), level(np.log1p(b**2))])
    own = stats.zscore(energies - energies.mean(axis=1, keepdims=True), axis=2)
    values = np.array([a * b, own[0] * own[1]]).mean(axis=2)
    mean = values.mean(axis=1)
    t2 = 16 * mean @ np.linalg.solve(np.cov(values), mean)
    assert_allclose([test.correlation[0, 0, 1], test.energy_correlation[0, 0, 1]], mean)
    assert_allclose(test.pvalue[0, 0, 1], stats.f.sf(t2 * 14 / 30, 2, 14))


@quiet
@pytest.mark.parametrize("null", ["blocks", "shift", "shuffle"])
def test_results_have_the_order_and_signs_of_a_fitted_model(null):
    views = make_coactivated(n_components=5).views
    model = CoactivatedICA().fit(views)
    before = pickle.dumps(model)
    test = coupling_test(model, views, null=null)
    assert pickle.dumps(model) == before and test.match.min() > 0.95
    for ours, theirs in zip(
        model.transform(views), test.estimator.transform(views), strict=True
    ):
        assert np.mean(ours * theirs, axis=0).min() > 0.9


@pytest.mark.parametrize("kind", [CCA, CoactivatedICA])
def test_the_rearranged_clone_is_still_one_model(kind):
    views = make_coactivated(correlations=[0.6, 0.5, 0.4, 0.3]).views
    model, half = kind().fit(views), [X[: len(X) // 2] for X in views]
    model.components_ = [-model.components_[0], *model.components_[1:]]
    model.components_ = [W[::-1] for W in model.components_]
    moved, plain = coupling_test(model, views).estimator, kind().fit(half)
    sources = moved.transform(half)
    assert_allclose(moved.inverse_transform(sources), half, atol=1e-8)
    given = [half[0], None, None]
    assert_allclose(moved.predict(given)[1], plain.predict(given)[1], atol=1e-8)
    assert_allclose(moved.loadings_[0], np.corrcoef(half[0].T, sources[0].T)[:4, 4:])
    assert_allclose(moved.correlations_[:, 0, 1], [-0.3, -0.4, -0.5, -0.6], atol=0.07)


@quiet
def test_background_tells_one_gain_from_a_pairing():
    def one_gain(sources, rng):
        return sources * rng.lognormal(0, 0.7, (nulls.ROWS, 1))

    shared = coupling_test(CoactivatedICA(), two_views(0, one_gain))
    assert (shared.background > 0.7 * shared.energy_correlation)[:, 0, 1].all()
    paired = coupling_test(CoactivatedICA(), make_coactivated(n_views=2).views)
    assert (abs(paired.background) < 0.2 * paired.energy_correlation)[:, 0, 1].all()


@quiet
def test_groups_may_have_any_labels_sizes_and_order():
    views = two_views(0, nulls.correlated, nulls.evoked)
    expected = coupling_test(CCA(), views, groups=nulls.TRIALS).pvalue
    # Sample 0 of every trial, then sample 1 of every trial, and so on.
    order = np.arange(nulls.ROWS).reshape(-1, 50).T.ravel()
    names = pd.Series([f"trial {trial}" for trial in nulls.TRIALS[order]])
    test = coupling_test(CCA(), [X[order] for X in views], groups=names)
    assert_allclose(test.pvalue, expected)
    for edges in [900, 2100, 3000], np.cumsum(np.arange(1, 88)):
        groups = np.searchsorted(edges, np.arange(nulls.ROWS))
        test = coupling_test(CCA(), two_views(0, nulls.correlated), groups=groups)
        assert test.pvalue_component[0] < 0.001


@quiet
@pytest.mark.parametrize("n_views", [30, 100])
def test_many_views_print_briefly_and_need_little_memory(n_views):
    views = make_coactivated(1000, n_views=n_views, n_components=3, widths=6).views
    tracemalloc.start()
    test = coupling_test(CCA(), views)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * sum(X.nbytes for X in views)
    assert len(str(test).splitlines()) == 1 + 6
    frame = test.to_frame().set_index(["component", "view_i", "view_j"])
    assert len(frame) == 6 * n_views * (n_views - 1) // 2
    assert frame.pvalue[2, 3, 17] == test.pvalue[2, 17, 3]
    assert_allclose(frame.pvalue_adjusted.groupby(level=0).min(), test.pvalue_component)


def test_a_result_pickled_without_the_newer_fields_still_prints():
    test = coupling_test(CCA(), independent(0))
    del vars(test)["background"], vars(test)["match"]
    assert len(str(pickle.loads(pickle.dumps(test))).splitlines()) == 1 + 9


def test_shuffles_are_valid_for_independent_rows_only():
    def rate(make):
        tests = (coupling_test(CCA(), make(seed), null="shuffle") for seed in range(60))
        return np.mean([test.pvalue_adjusted.min() <= 0.05 for test in tests])

    assert rate(independent) < 0.14 and rate(slow_envelopes) > 0.3


@pytest.mark.parametrize("null", ["blocks", "shift", "shuffle"])
@pytest.mark.parametrize(
    "options", [{}, {"sources": "gaussian", "correlations": [0.9, 0.7, 0.5, 0.3]}]
)
def test_finds_every_real_component(options, null):
    test = coupling_test(CoactivatedICA(), make_coactivated(**options).views, null=null)
    assert (test.pvalue_adjusted[:, OFF_DIAGONAL] < 0.01).all()


def test_finds_and_reports_anti_coupling():
    rng = np.random.default_rng(0)
    drive = rng.normal(size=(2000, 1))
    views = [np.exp(sign * drive) * rng.normal(size=(2000, 1)) for sign in (1, -1)]
    test = coupling_test(CoactivatedICA(), views)
    assert test.pvalue[0, 0, 1] < 0.01 and test.energy_correlation[0, 0, 1] < -0.1


def test_agrees_with_rolling_the_rows_by_hand():
    views = independent(0, 301)
    test = coupling_test(CCA(2), views, null="shift")
    assert_allclose(test.estimator.mean_[0], views[0][:150].mean(axis=0))
    a, _, b = (S[:, 1] for S in test.estimator.transform([X[150:] for X in views]))
    draws = np.array(
        [
            [np.corrcoef(f(a), np.roll(f(b), shift))[0, 1] for shift in range(151)]
            for f in (np.positive, lambda s: np.log1p(s**2))
        ]
    )
    statistic = (draws**2 / (draws**2).mean(axis=1, keepdims=True)).sum(axis=0)
    at = 1, 2, 0
    assert_allclose([test.correlation[at], test.energy_correlation[at]], draws[:, 0])
    assert_allclose(test.statistic[at], statistic[0])
    assert_allclose(test.pvalue[at], (statistic >= statistic[0]).mean())
    assert (test.pvalue <= test.pvalue_adjusted).all()


def test_takes_dataframes_and_lists_and_prints_a_table():
    views = independent(0, 200)
    estimator = CCA(2).set_output(transform="pandas")
    frames = [pd.DataFrame(X, index=np.arange(200) / 10) for X in views]
    test = coupling_test(estimator, [*frames[:2], views[2].tolist()])
    assert not hasattr(estimator, "components_")
    assert_allclose(test.pvalue, coupling_test(CCA(2), views).pvalue)
    header, *rows = str(test).splitlines()
    assert "adjusted" in header and len(rows) == 6
    assert rows[-1].split()[:3] == ["1", "1-2", f"{test.correlation[1, 1, 2]:.2f}"]


def test_bad_arguments_are_errors():
    with pytest.raises(TypeError, match="CCA or CoactivatedICA"):
        coupling_test(PCA(), independent(0))
    with pytest.raises(ValueError, match="null must be"):
        coupling_test(CCA(), independent(0), null="bootstrap")
    with pytest.raises(ValueError, match="at least 40 rows"):
        coupling_test(CCA(), independent(0, 30))
    with pytest.raises(ValueError, match="96 rows.*null='shuffle'"):
        coupling_test(CCA(), independent(0, 60))
    for groups, cause in [
        ([0, 1], "one label for each"),
        (np.arange(2000) // 1000, "24 groups, or 3 long"),
        (np.r_[np.nan, np.arange(1999)], "no label at row 0"),
    ]:
        with pytest.raises(ValueError, match=cause):
            coupling_test(CCA(), independent(0), groups=groups)
    with pytest.raises(ValueError, match="cut across groups"):
        coupling_test(CCA(), independent(0), null="shift", groups=range(2000))


def test_the_tested_fit_keeps_its_restarts_in_the_order_of_its_components():
    views = make_coactivated(3000).views
    model = CoactivatedICA(n_init=2).fit(views)
    tested = coupling_test(model, views).estimator
    alone = CoactivatedICA(n_init=2).fit([X[:1500] for X in views])
    assert not np.allclose(tested.components_, alone.components_)  # it was rearranged
    for start in tested.restarts_:
        assert_allclose(start.components, tested.components_, atol=1e-3)


def in_turn(seed, rho, drift=0):
    """Test 40 groups that have 200 and 5 rows in turn; return the least p-value."""
    rng, groups = np.random.default_rng(seed), np.arange(40).repeat([200, 5] * 20)
    X, Y = rng.laplace(size=(2, len(groups), 3))
    Y[:, 0] = rho * X[:, 0] + (1 - rho**2) ** 0.5 * Y[:, 0]
    offsets = drift * rng.normal(size=(2, 40, 3)).cumsum(axis=1)[:, groups]
    views = list([X, Y] + offsets)
    return coupling_test(CCA(), views, groups=groups).pvalue_component.min()


def test_short_groups_do_not_cut_down_the_long_ones():
    assert sum(in_turn(seed, 0.5) <= 0.05 for seed in range(20)) >= 19


@quiet
@pytest.mark.parametrize("drift", [0, 1])
def test_nor_do_they_raise_false_alarms(drift):
    alarms = sum(in_turn(seed, 0, drift) <= 0.05 for seed in range(200))
    assert alarms <= stats.binom.isf(0.01, 200, 0.05)


@pytest.mark.parametrize("labels", [np.int64, np.float32, np.str_, "datetime64[D]"])
def test_a_list_of_numpy_labels_counts_as_their_array(labels):
    views, groups = independent(0), (np.arange(2000) // 50).astype(labels)
    expected = coupling_test(CCA(), views, groups=groups).pvalue
    assert_allclose(coupling_test(CCA(), views, groups=list(groups)).pvalue, expected)
