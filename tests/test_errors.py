"""Unusable data gets an error or a warning that names the cause."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from coactlib import (
    ICA,
    PCA,
    SOBI,
    CoactivatedICA,
    DataWarning,
    coupling_test,
    metrics,
    plot,
    stability,
)
from tests.estimators import ALL, SEVERAL, SINGLE, UNIT_FREE, each, fit, mixture

X, Y = mixture().views
RNG = np.random.default_rng(0)


def frame(array, names="abcd"):
    return pd.DataFrame(array, columns=list(names))


def spoilt(value):
    return np.where(X[7, 2] == X, value, X)


@each(ALL)
@pytest.mark.parametrize(
    "bad, cause",
    [
        (spoilt(np.nan), "NaN, first at row 7, column 2"),
        (spoilt(-np.inf), "infinity, first at row 7, column 2"),
        (frame(spoilt(np.nan)).convert_dtypes(), "NaN, first at row 7, column 'c'"),
        (frame(X).assign(b=np.nan), "column 'b'. That column holds no number"),
        (np.ma.masked_invalid(spoilt(np.nan)), "masked"),
        (list(np.ma.masked_values(spoilt(-9999), -9999)), "masked"),
        (X + 1j, "[Cc]omplex"),
        (X.astype(str), "text"),
        (frame(X).assign(b="left"), "'b' holds text"),
        (frame(X).assign(b=pd.Timestamp("2020-01-01")), "'b' holds .*dates"),
        (frame(X).astype({"b": "category"}), "'b' holds .*categories"),
        (X[:0], "0 sample"),
        (X[:, :, None], "trials x channels x times"),
        (np.ones_like(X), "constant"),
        (X * 1e200, "overflow"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_values(kind, bad, cause):
    name, data = ("X", bad) if kind in SINGLE else ("view 1", [Y, bad])
    with pytest.raises(ValueError, match=f"(?s)(?=.*{name})(?=.*{cause})"):
        kind().fit(data)


@pytest.mark.parametrize(
    "bad, ending",
    [
        (spoilt(np.nan), r"Drop those rows or fill them in\. Exercise [\d.]+ of .*"),
        (spoilt(np.inf), r"Drop those rows or fill them in\."),
        (X * [1, np.nan, 1, 1], r"That column holds no number: drop it\."),
    ],
)
def test_only_a_gap_that_can_be_filled_points_to_the_exercise(bad, ending):
    with pytest.raises(ValueError, match=f"{ending}$"):
        PCA().fit(bad)


@each(SINGLE)
@pytest.mark.parametrize("signal", [X[:, 0], pd.Series(X[:, 0])])
def test_one_signal_alone_is_no_table(kind, signal):
    with pytest.raises(ValueError, match="X: Expected (2D|a 2-dimensional)"):
        kind().fit(signal)


@each([*UNIT_FREE, SOBI])
@pytest.mark.parametrize("rows", [2000, 200])
def test_transposed_data(kind, rows):
    with pytest.raises(ValueError, match=r"X\.T"):
        fit(kind, X[:rows].T, Y[:rows].T)


@each(SEVERAL)
def test_correlations_of_one_would_be_forced(kind):
    remedy = "n_pca" if kind is CoactivatedICA else "n_pca or shrinkage"
    with pytest.raises(ValueError, match=f"ranks 14 and 9.*T - 1 = 19.*{remedy}"):
        kind().fit([RNG.normal(size=(20, 14)), RNG.normal(size=(20, 9))])


@each([*UNIT_FREE, SOBI])
def test_far_too_few_rows_is_said_before_fitting(kind):
    with pytest.raises(DataWarning, match="20 rows are too few.*n_pca"):
        fit(kind, X[:20], Y[:20])


@each([*UNIT_FREE, SOBI])
def test_a_huge_problem_is_refused_from_its_shape(kind):
    huge = np.broadcast_to(np.float32(1), (10**7, 20_000))  # 1.6 TB as float64
    with pytest.raises(ValueError, match="20,000 dimensions.*limit is .,000.*n_pca"):
        fit(kind, huge, huge)
    with pytest.raises(ValueError, match="limit"):
        PCA(5).fit(huge)


@pytest.mark.parametrize(
    "model",
    [
        ICA(),
        ICA(solver="fastica"),
        CoactivatedICA(),
        *(
            CoactivatedICA(density="sqrt", solver=s)
            for s in ("quasi-newton", "fastisa", "gradient")
        ),
    ],
    ids=str,
)
def test_one_iteration_does_not_converge(model):
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        model.set_params(max_iter=1).fit(X if isinstance(model, ICA) else [X, Y])
    assert not model.converged_ and model.n_iter_ == 1


@each(SEVERAL)
@pytest.mark.parametrize(
    "views, message",
    [
        ([X, Y[:1500]], "view 1 has 1500 rows but view 0 has 2000"),
        (X, "list of at least 2 views, not a single ndarray"),
        (frame(X), "list of at least 2 views, not a single DataFrame"),
        ([X], "at least 2 views, got 1"),
        ([X, frame(X), frame(Y)[::-1]], "index of view 2 .* of view 1: row 0 is 1999"),
        (
            [frame(X).rename({3: 0.3}), frame(Y).rename({3: 0.1 * 3})],
            "row 3 is 0.30000000000000004 in one and 0.3 in",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_views_that_do_not_belong_together(kind, views, message):
    with pytest.raises(ValueError, match=message):
        kind().fit(views)


@each(SEVERAL)
@pytest.mark.parametrize(
    "views, message",
    [
        ([X, Y, Y], "Got 3 views, expected 2"),
        ([X, Y[:, :3]], "view 1 has 3 columns, expected 4"),
        ([X, frame(Y).drop(columns="b")], r"missing or new: \['b'\]"),
        ([X, frame(Y, "abdc")], "view 1: the columns differ in order"),
        ([pd.DataFrame(X)[[1, 0, 2, 3]], Y], "view 0: the columns differ in order"),
        ([X, frame(Y, "abce")], "differ in names.*'e', expected 'd'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_views_at_transform(kind, views, message):
    model = kind().fit([pd.DataFrame(X), frame(Y)])
    for method in model.transform, model.score:
        with pytest.raises(ValueError, match=message):
            method(views)


@each(SINGLE)
@pytest.mark.parametrize("names", ["abcd", range(4)])
def test_other_columns_at_transform(kind, names):
    model = kind().fit(frame(X, names))
    with pytest.raises(ValueError, match="order"):
        model.transform(frame(X, names).iloc[:, ::-1])
    with pytest.raises(ValueError, match="3 features.*expecting 4"):
        kind().fit(X).transform(X[:, :3])
    with pytest.raises(ValueError, match="3 columns, expected 4"):
        model.inverse_transform(X[:, :3])


@each(ALL)
def test_named_sources_out_of_order_are_not_mapped_back(kind):
    model = fit(kind, X, Y)[0].set_output(transform="pandas")
    if kind in SINGLE:
        reordered = model.transform(X).iloc[:, ::-1]
    else:
        reordered = [S.iloc[:, ::-1] for S in model.transform([X, Y])]
    with pytest.raises(ValueError, match="differ in order"):
        model.inverse_transform(reordered)


@pytest.mark.parametrize(
    "function",
    [metrics.energy_correlation, plot.correlations, plot.energy_correlations],
)
def test_a_list_of_signals_is_not_read_as_rows(function):
    with pytest.raises(ValueError, match="2 rows of 2000 numbers.*column_stack"):
        function([X[:, 0], frame(X).b])


def test_the_coupling_test_says_that_it_fits_half_of_a_sorted_table():
    labels = np.eye(2).repeat(1000, axis=0)
    with pytest.raises(ValueError, match="(?s)constant.*first 1000 rows.*sorted"):
        coupling_test(CoactivatedICA(), [X, labels])


@each(ALL)
def test_transform_before_fit(kind):
    with pytest.raises(NotFittedError):
        kind().transform(X if kind in SINGLE else [X, Y])


@each(SEVERAL)
def test_views_that_are_too_large_together_are_refused_from_their_shapes(kind):
    class Unreadable:
        shape = 100_000, 900

    with pytest.raises(ValueError, match="all views has 27,000 dimensions.*n_pca"):
        kind().fit([Unreadable()] * 30)


@each(SEVERAL)
@pytest.mark.parametrize("function", [coupling_test, stability])
def test_a_model_of_other_columns_is_told_of_clone(kind, function):
    with pytest.raises(ValueError, match="3 columns, expected 4.*clone"):
        function(kind().fit([X, Y]), [X[:, :3], Y[:, :3]])
    with pytest.raises(ValueError, match="3 features.*clone"):
        stability(ICA().fit(X), X[:, :3])
