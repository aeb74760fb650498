"""A held-out test of whether a coupling is real."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ._estimator import refit
from ._estimator.multi_view import MultiView
from ._nulls import blocks, splits
from ._stats import Array
from ._validation import Views, check_choice, check_views, generator

LEVEL = 0.05  # at which printed counts and the warning call a p-value small
MAX_PRINTED_VIEWS = 4  # with more, a line for each pair of views is too many

ARRAYS = "correlation energy_correlation background statistic pvalue pvalue_adjusted"
HEADINGS = {  # of each printed column, with its format
    "component": ("component", "d"),
    "views": ("views", "s"),
    "pairs": ("coupled pairs", "s"),
    "correlation": ("correlation", "z.2f"),
    "energy_correlation": ("energy corr.", "z.2f"),
    "background": ("background", "z.2f"),
    "pvalue": ("p-value", ".2g"),
    "pvalue_adjusted": ("adjusted", ".2g"),
    "match": ("match", ".2f"),
}


@dataclass(frozen=True, eq=False, repr=False)
class CouplingTest:
    """The result of `coupling_test`, which prints as a table.

    The table has a line for each component and pair of views. With more than four
    views it has one for each component: how many pairs have an adjusted p-value of at
    most 0.05, the medians over all pairs, and `pvalue_component`.

    Unless a shape is given, an array has shape (n_components, n_views, n_views) and is
    symmetric in the views. On the diagonal, where there is nothing to test, p-values
    are 1 and the rest is 0.

    Attributes
    ----------
    correlation, energy_correlation : ndarray
        Of the sources, and of ``log(1 + s**2)``, on the held-out rows. They are what
        was tested: by default the mean over the blocks, and with `groups` those of the
        differences between groups.
    background : ndarray
        The median energy correlation of the two sources with the other components of
        each other's view. If it is as large as `energy_correlation`, the views share
        one gain, and the pairing means nothing. It is NaN for a single component.
    statistic : ndarray
        The evidence of both correlations together. Without coupling it is about 2.
    pvalue : ndarray
        For each component and pair of views alone.
    pvalue_adjusted : ndarray
        Allowing for all components and pairs (the family-wise error rate).
    pvalue_component : ndarray of shape (n_components,)
        Whether any two views of the component are coupled: its least adjusted p-value.
    match : ndarray of shape (n_components,), or None
        If the estimator was fitted: the correlation, averaged over the views, of each
        of its components with the one that was tested in its place. A row says little
        about your component unless this is near 1.
    estimator : CCA or CoactivatedICA
        The clone that was fitted to half of the rows, with the order and signs of the
        arrays.

    Examples
    --------
    >>> from coactlib import CoactivatedICA, coupling_test, datasets
    >>> test = coupling_test(CoactivatedICA(), datasets.make_coactivated().views)
    >>> test.pvalue.shape, test.pvalue_component.shape, test.estimator.n_components_
    ((4, 3, 3), (4,), 4)
    """

    correlation: Array
    energy_correlation: Array
    statistic: Array
    pvalue: Array
    pvalue_adjusted: Array
    estimator: Any
    background: Array = np.nan  # type: ignore[assignment]  # as in older pickles
    match: Array | None = None

    @property
    def pvalue_component(self) -> Array:
        return self.pvalue_adjusted.min(axis=(1, 2))

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with a row for each component and pair of views.

        Examples
        --------
        >>> from coactlib import CCA, coupling_test, datasets
        >>> frame = coupling_test(CCA(), datasets.make_coactivated().views).to_frame()
        >>> len(frame), list(frame)[:4]
        (12, ['component', 'view_i', 'view_j', 'correlation'])
        """
        from pandas import DataFrame

        return DataFrame({name: c.ravel() for name, c in self._columns().items()})

    def __repr__(self) -> str:
        """Return the table."""
        columns = self._columns()
        if self.pvalue.shape[1] <= MAX_PRINTED_VIEWS:
            join = np.vectorize("{}-{}".format)
            columns["views"] = join(columns["view_i"], columns["view_j"])
        else:
            coupled = columns["pvalue_adjusted"] <= LEVEL
            columns = {name: np.median(c, axis=1) for name, c in columns.items()}
            columns["component"] = np.arange(len(coupled))
            columns["pairs"] = np.array([f"{c.sum()} of {len(c)}" for c in coupled])
            columns["pvalue_adjusted"] = self.pvalue_component
            del columns["pvalue"]
        cells = [
            [heading, *(format(value, form) for value in columns[name].ravel())]
            for name, (heading, form) in HEADINGS.items()
            if name in columns
        ]
        padded = [[cell.rjust(max(map(len, c))) for cell in c] for c in cells]
        return "\n".join(map("  ".join, zip(*padded, strict=True)))

    def _columns(self) -> dict[str, Array]:
        """Return every column of the whole table, as (n_components, n_pairs)."""
        count, n_views, _ = self.pvalue.shape
        k, (i, j) = np.arange(count)[:, None], np.triu_indices(n_views, 1)
        columns = {"component": k, "view_i": i, "view_j": j}
        for name in ARRAYS.split():
            square = np.broadcast_to(getattr(self, name), self.pvalue.shape)
            columns[name] = square[k, i, j]
        columns["pvalue_component"] = self.pvalue_component[k]
        if self.match is not None:
            columns["match"] = self.match[k]
        return dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))


def coupling_test(
    estimator: MultiView,
    views: Views,
    *,
    null: str = "blocks",
    groups: ArrayLike | None = None,
    random_state: Any = 0,
) -> CouplingTest:
    """Test each component, in each pair of views, for dependence on held-out rows.

    A clone of the estimator is fitted to half of the rows. On the other half,
    correlation and energy correlation of either sign are compared with what chance
    would give. If the clone sets glitches aside, those of the other half are skipped
    too. Chapter 12 of the book explains the test, Section L.7 its finer rules, and
    Sections G.1 to G.5 its use with trials, tables and rhythms.

    Parameters
    ----------
    estimator : CCA or CoactivatedICA
        It is not changed. If it is fitted, the result has its order and signs, and
        says how well each component matches. That order has seen the held-out rows, so
        read the adjusted p-values.
    views : list of array-like of shape (n_samples, n_features_i)
        The rows of a time series must be in order.
    null : {"blocks", "shift", "shuffle"}, default="blocks"
        "blocks" fits the first half and cuts the second into 16 blocks (fewer, below
        800 rows). It removes the mean, trend and gain of each, and asks whether their
        correlations agree, by Hotelling's test with Holm's adjustment. Drift, sessions,
        padding and a glitch do not fool it. But a coupling slower than a block goes
        unseen, and a block must be longer than the data's memory: two rhythms of one
        frequency that keep their phases for longer count as coupled.

        The other two have more power and assume more. "shift" tries every circular
        shift of the second half: it is for stationary rows that are not periodic. Like
        "blocks", it cannot see a coupling that ends before the second half begins.
        "shuffle" splits the rows at random and shuffles them: it is for independent
        rows, as in a table, sorted or not. Both adjust by Westfall and Young's method.
    groups : array-like of shape (n_samples,), optional
        Each row's trial, run or person. Each group is fitted or held out whole.
        Each held-out group is paired with the next one of about its size. The two are
        compared row by row, from their starts to the end of the shorter, so a response
        that every group repeats is no coupling. The blocks are made of these
        differences. With "shuffle" the groups are first put in a random order, as a
        sorted table of people needs.
    random_state : int, Generator, RandomState or None, default=0
        Seeds "shuffle".

    Returns
    -------
    CouplingTest

    Warns
    -----
    DataWarning
        If nearly all of a component's dependence lies between the blocks, as with
        drift or a sorted table. If the estimator is not fitted, the clone's warnings
        are passed on, and count rows within its half.

    Examples
    --------
    >>> from coactlib import CoactivatedICA, coupling_test, datasets
    >>> toy = datasets.make_coactivated(n_views=2, n_components=2)
    >>> model = CoactivatedICA().fit(toy.views)
    >>> test = coupling_test(model, toy.views)
    >>> test.pvalue_component < 0.001, test.match.round(2)
    (array([ True,  True]), array([1., 1.]))
    """
    if not isinstance(estimator, MultiView):
        raise TypeError(f"estimator must be a CCA or CoactivatedICA; got {estimator}.")
    check_choice(null, "null", ["blocks", "shift", "shuffle"])
    rng = generator(random_state) if null == "shuffle" else None
    rows = len(check_views(views)[0])
    training, held_out, tester = splits.split(rows, null, groups, rng)
    fitted, is_fitted = clone(estimator), hasattr(estimator, "components_")
    note = (
        f"coupling_test fits only the first {len(training)} rows, or with "
        "null='shuffle' a random half, which is what a sorted table needs."
    )
    # A model that is fitted has warned already, and with the right numbers.
    refit.fit_rows(fitted, views, training, note, hidden=is_fitted)
    match = _line_up(fitted, estimator, views) if is_fitted else None
    if len(getattr(fitted, "outliers_", ())):
        held_out = _skip_glitches(estimator, views, held_out)

    features = [tester.features(S[held_out]) for S in refit.sources_of(fitted, views)]
    pairs = list(combinations(features, 2))
    measured = np.stack([_measure(a, b) for a, b in pairs], axis=1)
    table = _symmetric(np.vstack([measured, tester.test(pairs)]), len(views))
    arrays = dict(zip(ARRAYS.split(), table, strict=True))
    test = CouplingTest(**arrays, estimator=fitted, match=match)
    if null == "blocks":
        sources = refit.sources_of(estimator if is_fitted else fitted, views)
        blocks.warn_slow(sources, np.flatnonzero(test.pvalue_component > LEVEL))
    return test


def _line_up(fitted: MultiView, model: MultiView, views: Views) -> Array:
    """Give `fitted` the order and signs of `model`; return how well they match."""
    # Half of the rows may support fewer components. The leading ones are then tested.
    whole, half = (refit.comparable(fit, views, model) for fit in (model, fitted))
    _, order, matched = refit.match([S[:, : fitted.n_components_] for S in whole], half)
    fitted._rearrange(order, np.where(matched < 0, -1.0, 1.0))
    return abs(matched).mean(axis=0)


def _skip_glitches(estimator: MultiView, views: Views, rows: Array) -> Array:
    """Replace each row that a fit to `rows` sets aside by the next that it keeps."""
    note = "coupling_test fits its held-out rows too, to find their glitches."
    outliers = refit.fit_rows(clone(estimator), views, rows, note).outliers_
    kept = np.delete(np.arange(len(rows)), outliers)
    return rows[kept.take(np.searchsorted(kept, range(len(rows))), mode="clip")]


def _measure(a: Array, b: Array) -> Array:
    """Return two views' correlation, energy correlation and background, (3, k)."""
    count, _, rows = a.shape
    background = np.full(count, np.nan)
    if count > 1:
        energies = a[:, 1] @ b[:, 1].T
        others = ~np.eye(count, dtype=bool)
        sides = [side[others].reshape(count, -1) for side in (energies, energies.T)]
        background = np.median(np.hstack(sides), axis=1)
    return np.vstack([np.vecdot(a, b).T, background]) / rows


def _symmetric(values: Array, n_views: int) -> Array:
    """Spread `values` of shape (m, n_pairs, k) into (m, k, n_views, n_views).

    The last two are p-values, and have a diagonal of 1.
    """
    result = np.zeros((len(values), values.shape[2], n_views, n_views))
    result[-2:] = 1
    i, j = np.triu_indices(n_views, 1)
    result[..., i, j] = result[..., j, i] = values.mT
    return result
