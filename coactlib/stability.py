"""Which components recur when the model is fitted to other rows."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_scalar

from ._estimator import refit
from ._nulls.splits import rows_of_groups
from ._stats import Array
from ._validation import generator

RUNS = 16  # of neighbouring rows: enough to deal in many ways, and they have few seams


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The result of `stability`, which prints as a table.

    Attributes
    ----------
    score : ndarray of shape (n_components,)
        The mean of `split_scores`, from 0 to 1. Above 0.9, a component recurs. The
        best of several unrelated directions can reach 0.5 to 0.8, and among two or
        three it can pass 0.9 by luck.
    split_scores : ndarray of shape (n_splits, n_components)
        The least of three absolute correlations, each averaged over the views: between
        the two halves' versions of the component, and of each with the component.
    estimator : estimator
        The fit whose components these are: the one that was given, if it was fitted.

    Examples
    --------
    >>> from coactlib import ICA, datasets, stability
    >>> X = datasets.make_coactivated(n_components=2).views[0]
    >>> stability(ICA(), X)
    component  score  lowest  highest
            0   1.00    1.00     1.00
            1   1.00    1.00     1.00
    """

    split_scores: Array
    estimator: Any

    @property
    def score(self) -> Array:
        return self.split_scores.mean(axis=0)

    def __repr__(self) -> str:
        """Return a table with each component's score and its range over the splits."""
        lines = [
            f"{k:9}  {s.mean():5.2f}  {s.min():6.2f}  {s.max():7.2f}"
            for k, s in enumerate(self.split_scores.T)
        ]
        return "\n".join(["component  score  lowest  highest", *lines])


def stability(
    estimator: Any,
    data: Any,
    *,
    groups: ArrayLike | None = None,
    n_splits: int = 5,
    random_state: Any = 0,
) -> Stability:
    """Measure how well each component recurs between fits to disjoint rows.

    The rows are cut into 16 runs, which keeps their time structure, and the runs are
    dealt at random into two halves. A clone is fitted to each half, from a start of
    its own. Its components are matched to those of the fit to all rows, by the
    correlation of their sources. Half of the rows give a poorer fit than all, so the
    score errs on the low side. A stable component need not be coupled, nor meaningful:
    an artefact recurs too.

    Parameters
    ----------
    estimator : any of the library's estimators
        It is not changed. If it is fitted, the result is about its components, in
        their order. If not, a clone is first fitted to all rows.
    data : array-like of shape (n_samples, n_features), or a list of them
        What the estimator's ``fit`` takes.
    groups : array-like of shape (n_samples,), optional
        Each row's trial, run or person. Whole groups are then dealt, in place of runs.
    n_splits : int, default=5
        How often to deal. Each split costs two fits to half of the rows.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the splits and the starts.

    Returns
    -------
    Stability

    Examples
    --------
    Only one direction stands out in variance, so the other nine are arbitrary.

    >>> import numpy as np
    >>> from coactlib import PCA, stability
    >>> X = np.random.default_rng(0).normal(size=(2000, 10)) * ([3] + [1] * 9)
    >>> np.flatnonzero(stability(PCA(), X).score > 0.9)
    array([0])
    """
    if not hasattr(estimator, "transform"):
        raise TypeError(f"estimator must find components; got {estimator!r}.")
    check_scalar(n_splits, "n_splits", Integral, min_val=1)
    rng = generator(random_state)
    model = (
        estimator if hasattr(estimator, "components_") else clone(estimator).fit(data)
    )
    rows = len(refit.sources_of(model, data)[0])
    sources = refit.comparable(model, data, model)
    runs = np.array_split(np.arange(rows), min(RUNS, rows))
    parts = runs if groups is None else rows_of_groups(groups, rows)
    if len(parts) < 2:
        raise ValueError("stability needs at least 2 groups, to fit them apart.")

    def fit_half(hand: Array) -> list[Array]:
        """Fit a clone to some parts from a new start, and map all the rows."""
        half, dealt = clone(model), np.concatenate([parts[p] for p in sorted(hand)])
        if "random_state" in half.get_params():
            half.set_params(random_state=int(rng.integers(2**31)))
        note = f"stability fits half of the data at a time: {len(dealt)} rows."
        return refit.comparable(refit.fit_rows(half, data, dealt, note), data, model)

    deals = (np.array_split(rng.permutation(len(parts)), 2) for _ in range(n_splits))
    scores = [_agreement(sources, list(map(fit_half, hands))) for hands in deals]
    return Stability(np.array(scores), model)


def _agreement(whole: list[Array], halves: list[list[Array]]) -> Array:
    """Return each component's least correlation among three fits; 0 if one lacks it."""
    # For each half: which of its components is matched to each of the whole's, how well
    partners = np.zeros((2, whole[0].shape[1]), dtype=int)
    sides = np.zeros(partners.shape)
    for h, half in enumerate(halves):
        numbers, order, matched = refit.match(whole, half)
        partners[h, numbers], sides[h, numbers] = order, abs(matched).mean(axis=0)
    between = abs(refit.cross_correlations(*halves)).mean(axis=0)[*partners]
    return np.minimum(between, sides.min(axis=0))
