"""Check and convert input, and warn of what it cannot support."""

import sys
import warnings
from collections.abc import Sequence
from contextvars import ContextVar
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from ._containers import column_names, column_types, is_xarray, row_index
from ._stats import Array, row_blocks
from ._threads import lock, parallel_map

Views = Sequence[ArrayLike]

DECIMAL = 'If it is numbers like 1,5, read the file with decimal=",".'
# These types are converted to float64 a block at a time, so that no copy is needed.
STORED = [float, np.float32, *np.typecodes["AllInteger"]]


class DataWarning(UserWarning):
    """The data cannot support part of the result; the message says what to try.

    Examples
    --------
    >>> import numpy as np, warnings
    >>> from coactlib import ICA, DataWarning
    >>> gaussian = np.random.default_rng(0).normal(size=(2000, 2))
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", DataWarning)
    ...     ICA().fit(gaussian).components_.shape
    (2, 2)
    """


# True while `stability` or `coupling_test` makes a fit that the user never sees. Unlike
# a warning filter, which the whole process shares, this belongs to one thread.
quiet = ContextVar("quiet", default=False)


def warn(message: str, category: type[Warning] = DataWarning) -> None:
    """Warn at the user's line: the first outside the library or a pipeline."""
    level, ours = 1, ("coactlib.", "sklearn.", "joblib.")
    while sys._getframe(level - 1).f_globals.get("__name__", "").startswith(ours):
        level += 1
    if not (quiet.get() and category is DataWarning):
        warnings.warn(message, category, stacklevel=level)


def some(flags: Array) -> str:
    """Return the numbers of the first few flagged rows, and how many there are."""
    return f"{np.flatnonzero(flags)[:5].tolist()} ({flags.sum()} in all)"


def generator(random_state: Any) -> np.random.Generator:
    """Return a generator for a seed, or a `RandomState`, which NumPy 2.1 refuses."""
    return np.random.default_rng(getattr(random_state, "_bit_generator", random_state))


def check_choice(value: Any, option: str, choices: Sequence[str]) -> None:
    """Raise unless `value` is one of the `choices`."""
    if value not in choices:
        raise ValueError(f"{option} must be one of {list(choices)}; got {value!r}.")


def check_keep(value: Any, option: str) -> None:
    """Raise unless `value` is None, a count or a fraction."""
    count = isinstance(value, Integral) and int(value) >= 1
    fraction = isinstance(value, Real) and 0 < float(value) <= 1
    if value is not None and (isinstance(value, bool) or not (count or fraction)):
        raise ValueError(
            f"{option} must be None, a whole number of at least 1, or a fraction of "
            f"the variance in (0, 1]; got {value!r}."
        )


def check_view(X: Any, name: str = "X", column: bool = False) -> Array:
    """Return one view as float64, float32 or integers, shape (n_samples, n_features).

    With `column`, 1-D input is one column. The result may share memory with `X`, so
    callers must not write to it.
    """
    if any(map(np.ma.is_masked, X if isinstance(X, list | tuple) else [X])):
        raise ValueError(f"{name} has masked cells. Drop those rows or fill them in.")
    table = len(check_shape(X, name)) != 1 or not column
    labels, types = column_names(X), column_types(X)
    for j, dtype in enumerate(types):
        if not (dtype.is_numeric() or dtype in (nw.Boolean, nw.Unknown)):
            hint = f" {DECIMAL}" if dtype in (nw.String, nw.Object) else ""
            raise ValueError(
                f"{name}: column {column_label(labels, j)} holds text, dates or "
                f"categories ({dtype.base_type()}), not numbers. Drop it, make it the "
                f"index, or encode it as numbers.{hint}"
            )
    try:
        one_array = isinstance(X, np.ndarray) or 0 < len(types) < np.size(labels)
        if one_array or is_xarray(X) or not hasattr(X, "shape"):
            X = np.asarray(X)
            if X.dtype.kind in "USmM":
                raise ValueError(f"it holds text or dates ({X.dtype}). {DECIMAL}")
            if X.dtype.kind == "c":
                raise ValueError("Complex data not supported. Pass real numbers.")
        with lock:  # check_array changes the warning filters for a moment
            X = check_array(X, dtype=STORED, ensure_all_finite=False, ensure_2d=table)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from None
    X = X.reshape(len(X), -1)
    if not all(parallel_map(lambda at: np.isfinite(X[at]).all(), row_blocks(*X.shape))):
        row, j = np.argwhere(~np.isfinite(X))[0]
        cause = "NaN" if np.isnan(X[row, j]) else "infinity"
        remedy = "Drop those rows or fill them in."
        if not np.isfinite(X[:, j]).any():
            remedy = "That column holds no number: drop it."
        elif cause == "NaN":
            remedy += " Exercise 16.7 of the book shows how to fill them."
        place = f"row {row}, column {column_label(labels, j)}"
        raise ValueError(f"{name} contains {cause}, first at {place}. {remedy}")
    return X


def check_shape(X: Any, name: str) -> tuple[int, ...]:
    """Return the shape of a view without converting it; refuse what is no table."""
    if X is None:
        raise ValueError(f"{name} is None, but its data is needed here.")
    if hasattr(type(X), "collect"):
        raise ValueError(f"{name} is a lazy {type(X).__name__}. Call its .collect().")
    shape = X.shape if hasattr(X, "shape") else np.asarray(X, dtype=object).shape
    if hasattr(type(X), "get_data") or len(shape) > 2:
        raise ValueError(
            f"{name} is a {type(X).__name__} that is not samples x channels. From MNE, "
            "pass raw.get_data().T. Stack an array X of trials x channels x times, "
            "such as epochs.get_data(), with np.hstack(X).T, and give coupling_test or "
            "stability groups=np.repeat(np.arange(len(X)), X.shape[2])."
        )
    return shape


def check_views(views: Any) -> list[Array]:
    """Return two or more views with the same rows, each as by `check_view`."""
    check_list(views)
    return list(check_given(dict(enumerate(views))).values())


def check_given(views: dict[int, Any]) -> dict[int, Array]:
    """Convert views, keyed by their numbers, and check that their rows agree."""
    arrays = {i: check_view(X, f"view {i}", column=True) for i, X in views.items()}
    for (h, before), (i, array) in pairwise(arrays.items()):
        if len(array) != len(before):
            raise ValueError(
                f"view {i} has {len(array)} rows but view {h} has {len(before)}. "
                "Row t of every view must be the same sample, so resample and trim "
                "them to one clock, or pass X.T if your samples are columns."
            )
    indexes = [(i, row_index(X)) for i, X in views.items() if row_index(X) is not None]
    for (h, before), (i, index) in pairwise(indexes):
        if not index.equals(before):
            row = np.argmax(index.astype(object) != before.astype(object))
            raise ValueError(
                f"The index of view {i} differs from that of view {h}: row {row} is "
                f"{index[row]} in one and {before[row]} in the other. Their rows may "
                "not be the same samples. Align them with DataFrame.align or "
                "xarray.align, or pass .to_numpy() to pair rows by position."
            )
    return arrays


def check_list(views: Any) -> None:
    """Raise unless `views` is a list or tuple of two or more items."""
    if not (listed := isinstance(views, list | tuple)) or len(views) < 2:
        got = f"got {len(views)}" if listed else f"not a single {type(views).__name__}"
        raise ValueError(f"Expected a list of at least 2 views, {got}. Pass [X, Y].")
    shape = () if views[0] is None else check_shape(views[0], "view 0")
    if len(shape) == 1 and shape[0] < len(views):
        raise ValueError("Expected a list of views, not of one table's rows.")


def check_not_signals(data: Any, name: str) -> None:
    """Raise for a list of long 1-D signals, which NumPy would read as a few rows."""
    listed = isinstance(data, list | tuple) and data and np.ndim(data[0]) == 1
    if listed and len(data) < len(data[0]):
        raise ValueError(
            f"{name} is a list of {len(data)} rows of {len(data[0])} numbers, but rows "
            f"are samples. If each is a signal, pass np.column_stack({name})."
        )


def check_columns(X: Any, width: int, names: Any, name: str) -> None:
    """Raise unless the view `X` has the columns that were seen in `fit`."""
    given = column_names(X)
    named = given is not None and names is not None
    if (found := (*np.shape(X), 1)[1]) != width:
        odd = sorted(set(given) ^ set(names), key=str) if named else []
        hint = f" These are missing or new: {odd[:5]}." if odd else ""
        raise ValueError(f"{name} has {found} columns, expected {width}.{hint}")
    if named and list(given) != list(names):
        cause = "order" if set(given) == set(names) else "names"
        at = np.flatnonzero(given != names)[0]
        raise ValueError(
            f"{name}: the columns differ in {cause} from those seen in fit. "
            f"Column {at} is {given[at]!r}, expected {names[at]!r}."
        )


def check_order(sources: Any, names: Array, name: str) -> None:
    """Raise unless `sources` has one column for each of the components' `names`.

    Columns that bear those names must be in their order. Any others count by position.
    """
    given = column_names(sources)
    ours = given is not None and set(given) == set(names)
    check_columns(sources, len(names), names if ours else None, name)


def column_label(names: Any, j: int) -> str:
    """Return what messages call column `j`: its label, or else its number."""
    return str(j) if names is None else repr(names[j])


def precision(X: Any) -> Array:
    """Return the relative rounding error of a view's columns, as it was passed in."""
    dtypes = column_types(X) or [np.asarray(X).dtype.name]
    short = {"float16": "f2", "float32": "f4"}
    errors = [float(np.finfo(short.get(str(t).lower(), "f8")).eps) for t in dtypes]
    return np.maximum(errors, 32 * np.finfo(float).eps)  # our own arithmetic rounds too
