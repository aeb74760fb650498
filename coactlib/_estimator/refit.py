"""Fit an estimator to some of the rows, and line that fit up with another."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.utils import _safe_indexing

from .._stats import Array, standardise
from .._validation import quiet
from .multi_view import MultiView


def fit_rows(model: Any, data: Any, rows: Array, note: str, hidden: bool = True) -> Any:
    """Fit these rows of the data, which stay in the container that they are in.

    A `hidden` fit, which the user never sees, gives no `DataWarning`. An error gets the
    `note`, which says why these rows were fitted.
    """
    several = isinstance(model, MultiView)
    parts = [_safe_indexing(X, rows) for X in (data if several else [data])]
    before = quiet.set(hidden)
    try:
        return model.fit(parts if several else parts[0])
    except ValueError as error:
        error.add_note(note)
        raise
    finally:
        quiet.reset(before)


def sources_of(model: Any, data: Any) -> list[Array]:
    """Return the sources of one view or several, each of shape (n_rows, k)."""
    try:
        found = model.transform(data)
    except ValueError as error:
        advice = "A fitted model needs its own columns; for others pass clone(model)."
        raise ValueError(f"{error} {advice}") from None
    return [np.asarray(S) for S in (found if isinstance(found, list) else [found])]


def comparable(fit: Any, data: Any, model: Any) -> list[Array]:
    """Return the sources of `fit`, less the rows that `model` set aside.

    A glitch would make any two sources correlate.
    """
    sources = sources_of(fit, data)
    kept = ~np.isin(np.arange(len(sources[0])), getattr(model, "outliers_", []))
    return sources if kept.all() else [S[kept] for S in sources]


def cross_correlations(first: list[Array], second: list[Array]) -> Array:
    """Correlate the sources of two fits, view by view; shape (n_views, k, l)."""
    pairs = zip(first, second, strict=True)
    products = np.array([standardise(a).T @ standardise(b) for a, b in pairs])
    return np.clip(products / len(first[0]), -1, 1)


def match(first: list[Array], second: list[Array]) -> tuple[Array, Array, Array]:
    """Pair the components of two fits, by the correlations of their sources.

    Return the pairs' numbers in the first fit and in the second, and their
    correlations, of shape (n_views, n_pairs).
    """
    cross = cross_correlations(first, second)
    numbers, partners = linear_sum_assignment(abs(cross).mean(axis=0), maximize=True)
    return numbers, partners, cross[:, numbers, partners]
