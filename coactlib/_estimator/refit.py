"""Fit an estimator to some of the rows, and line that fit up with another."""

import warnings
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.utils import _safe_indexing

from .._stats import Array, standardise
from .._validation import DataWarning
from .multi_view import MultiView


def fit_rows(model: Any, data: Any, rows: Array, note: str, quiet: bool = True) -> Any:
    """Fit these rows of the data, which stay in the container that they are in.

    A `quiet` fit gives no `DataWarning`, as suits one that the user never sees. An
    error gets the `note`, which says why these rows were fitted.
    """
    take = partial(_safe_indexing, indices=rows)
    part = list(map(take, data)) if isinstance(model, MultiView) else take(data)
    silence = warnings.catch_warnings(action="ignore", category=DataWarning)
    try:
        with silence if quiet else nullcontext():
            return model.fit(part)
    except ValueError as error:
        error.add_note(note)
        raise


def sources_of(model: Any, data: Any) -> list[Array]:
    """Return the sources of one view or several, each of shape (n_rows, k)."""
    found = model.transform(data)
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
