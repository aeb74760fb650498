"""Read the labels of pandas, polars and xarray containers, and put them back."""

from importlib import import_module
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series


def column_names(X: Any) -> Any:
    """Return the labels of a table's columns, or None if it has none."""
    if is_xarray(X):
        names = X.indexes.get(X.dims[1]) if X.ndim == 2 else None
    else:
        names = getattr(X if is_pandas_dataframe(X) else _frame(X), "columns", None)
    return None if names is None else np.fromiter(names, dtype=object)


def row_index(X: Any) -> Any:
    """Return the labels of the rows as a pandas Index, or None if there are none."""
    if is_xarray(X):
        return X.indexes.get(X.dims[0])
    return X.index if hasattr(X, "iloc") else None


def column_types(X: Any) -> list[Any]:
    """Return the narwhals type of each column of a frame; [] for anything else.

    If one NumPy array could hold the columns as they are, one type stands for all.
    """
    if is_pandas_series(X):
        X = X.to_frame()
    if is_pandas_dataframe(X):
        plain = [t for t in set(X.dtypes) if isinstance(t, np.dtype) and t.kind != "O"]
        X = X.iloc[:, :1] if len(plain) == X.dtypes.nunique() == 1 else X
        # Its labels may repeat, and its numbers be stored as objects.
        X = X.infer_objects().set_axis(range(X.shape[1]), axis=1)
    frame = _frame(X)
    return [] if frame is None else frame.schema.dtypes()


def like(X: Any, values: Any) -> Any:
    """Return the 2-D `values` in the container, shape and labels of `X`."""
    values = values.reshape(np.shape(X))
    if is_xarray(X):
        return X.copy(data=values)
    if is_pandas_dataframe(X) or is_pandas_series(X):
        return type(X)(values, *X.axes).__finalize__(X)  # which copies a series' name
    if (frame := _frame(X)) is None:
        return values
    columns = dict(zip(frame.columns, np.atleast_2d(values.T), strict=True))
    result = nw.from_dict(columns, backend=frame.implementation)
    return (result if values.ndim == 2 else result[:, 0]).to_native()


def labelled(values: Any, library: str, names: Any, index: Any) -> Any:
    """Return `values` as a frame of "pandas" or "polars", or by "default" as it is."""
    if library == "pandas":
        return import_module(library).DataFrame(values, index, names)
    if library == "polars":
        schema = None if names is None else [str(name) for name in names]
        return import_module(library).DataFrame(values, schema, orient="row")
    return values


def _frame(X: Any) -> Any:
    """Return any library's frame or series as a narwhals frame, or else None."""
    if isinstance(X, np.ndarray):  # narwhals is slow to find that out
        return None
    X = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    X = X.to_frame() if isinstance(X, nw.Series) else X
    return X if isinstance(X, nw.DataFrame) else None


def is_xarray(X: Any) -> bool:
    return hasattr(type(X), "coords")
