"""Frames of any library, labelled arrays, single columns and epochs."""

from datetime import datetime, timedelta
from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from coactlib import CCA, PCA, coupling_test
from tests.estimators import ALL, SEVERAL, SINGLE, each, fit, mixture

X, Y = mixture().views
TIMES = [datetime(2020, 1, 1) + timedelta(seconds=t) for t in range(len(X))]


def polars(array):
    return pl.DataFrame(array, list("abcd"), orient="row")


def xarray(array):
    return xr.DataArray(array, {"time": TIMES, "channel": list("abcd")})


@each(ALL)
@pytest.mark.parametrize("wrap", [polars, xarray])
def test_any_library_gives_what_arrays_give(kind, wrap):
    assert_allclose(fit(kind, wrap(X), wrap(Y))[1], fit(kind, X, Y)[1], atol=1e-4)


@each(ALL)
@pytest.mark.parametrize(
    "column",
    [
        pl.Series(TIMES),
        pl.Series(TIMES).dt.date(),
        pl.Series(TIMES) - TIMES[0],
        pl.Series(["1"] * len(X)),
        pl.Series(["1"] * len(X), dtype=pl.Categorical),
    ],
    ids=lambda column: str(column.dtype.base_type()),
)
def test_a_polars_column_of_dates_or_text_is_refused(kind, column):
    with pytest.raises(ValueError, match="column 'when' holds text, dates"):
        fit(kind, polars(X).with_columns(when=column), polars(Y))


@pytest.mark.parametrize(
    "narrow",
    [
        lambda a: pl.DataFrame(a).cast(pl.Float32),
        lambda a: pd.DataFrame(a).astype("Float32"),
        lambda a: pd.DataFrame(a).astype(np.float16),
        lambda a: xr.DataArray(a.astype(np.float32)),
    ],
)
def test_a_frames_precision_decides_its_rank(narrow):
    assert PCA().fit(narrow(np.c_[X, X.sum(axis=1)])).n_components_ == 4


@each(SEVERAL)
def test_polars_output(kind):
    model = kind(2).set_output(transform="polars")
    for S in model.fit_transform([polars(X), Y]):
        assert isinstance(S, pl.DataFrame)
        assert S.columns == list(model.get_feature_names_out())
    assert_allclose(S, kind(2).fit_transform([X, Y])[1], atol=1e-4)
    assert model.predict([None, Y])[0].columns == list("abcd")


@each(SEVERAL)
@pytest.mark.parametrize(
    "other",
    [xarray(Y)[::-1], xarray(Y).assign_coords(time=range(len(Y))), pd.DataFrame(Y)],
    ids=["reversed", "other", "pandas"],
)
def test_xarray_rows_are_not_paired_by_position(kind, other):
    with pytest.raises(ValueError, match="index of view 1 differs .* row 0"):
        kind().fit([xarray(X), other])


@each(ALL)
@pytest.mark.parametrize("wrap", [polars, xarray])
def test_reordered_columns_are_refused(kind, wrap):
    model, reordered = fit(kind, wrap(X), Y)[0], wrap(X)[:, ::-1]
    with pytest.raises(ValueError, match="order"):
        model.transform(reordered if kind in SINGLE else [reordered, Y])


@each(SEVERAL)
@pytest.mark.parametrize("wrap", [np.array, list, pd.Series, pl.Series, xr.DataArray])
def test_a_single_signal_is_a_view_of_one_column(kind, wrap):
    views = [wrap(Y[:, 0]), X]
    model = kind().fit(views)
    expected = kind().fit_transform([Y[:, :1], X])
    assert_allclose(model.transform(views), expected, atol=1e-4)
    cleaned, _ = model.remove(views, 0)
    assert isinstance(cleaned, np.ndarray if wrap is list else type(views[0]))
    assert_allclose(cleaned, np.full(len(Y), Y[:, 0].mean()), atol=1e-10)


@pytest.mark.parametrize("wrap", [pd.Series, pl.Series, xr.DataArray])
def test_a_single_signal_can_be_tested(wrap):
    expected = coupling_test(CCA(), [X, Y[:, :1]]).correlation
    assert_allclose(coupling_test(CCA(), [X, wrap(Y[:, 0])]).correlation, expected)


def test_a_series_is_checked_as_a_frame_is():
    with pytest.raises(ValueError, match="index of view 1"):
        CCA().fit([pd.DataFrame(X), pd.Series(Y[:, 0])[::-1]])
    with pytest.raises(ValueError, match="view 1: column 0 holds text, dates"):
        CCA().fit([X, pd.Series(TIMES)])


def test_the_rows_of_one_table_are_not_taken_for_views():
    with pytest.raises(ValueError, match="not of one table's rows"):
        CCA().fit(X.tolist())


@each(ALL)
def test_the_code_in_the_message_for_epochs_stacks_them(kind):
    epochs = X.reshape(20, 100, 4).transpose(0, 2, 1)
    with pytest.raises(ValueError, match="trials x channels x times") as error:
        fit(kind, epochs, Y)
    message, names = str(error.value), {"np": np, "X": epochs}
    assert_array_equal(eval(message.split("with ")[1].split(", and")[0], names), X)
    groups = eval(message.split("groups=")[1].rstrip("."), names)
    assert_array_equal(groups, np.arange(len(X)) // 100)


@each(ALL)
def test_an_mne_recording_is_told_how_to_become_a_table(kind):
    class Raw:
        def get_data(self):
            return X.T

    with pytest.raises(ValueError, match=r"is a Raw.*raw.get_data\(\).T.*groups"):
        fit(kind, Raw(), Y)


@each(ALL)
@pytest.mark.parametrize("library", [pd, pl])
def test_a_decimal_comma_is_named(kind, library):
    table = library.read_csv(StringIO('a,b\n"1,5","2,5"\n"0,5","3,5"\n'))
    with pytest.raises(ValueError, match="column 'a' holds text.*decimal=\",\""):
        fit(kind, table, Y)


@each(ALL)
@pytest.mark.parametrize("dtype", ["datetime64[ns]", "timedelta64[ns]", str, complex])
def test_a_data_array_of_dates_or_text_is_refused(kind, dtype):
    with pytest.raises(ValueError, match="text or dates|Complex"):
        fit(kind, xarray((1e9 * X).astype(int).astype(dtype)), Y)


@each(ALL)
def test_a_lazy_frame_is_told_to_collect(kind):
    with pytest.raises(ValueError, match=r"LazyFrame.*\.collect\(\)"):
        fit(kind, polars(X).lazy(), Y)
