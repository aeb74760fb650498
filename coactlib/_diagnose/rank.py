"""Directions that hold little more than rounding noise, and columns that PCA ignores.

Re-referencing or cleaning lowers a recording's rank, and saving it as integers or text
fills the gap with noise. We cannot drop such directions, since a weak source looks
much the same. So we warn, and list them last. Those that hold nothing but the last
digit's errors are also kept out of the search.

Most data has no such direction, so skip this file on a first reading. Rounding to a
grid adds noise of 0.29 times its spacing. The 0.6 below is twice that, to be safe.
"""

import numpy as np

from .._stats import Array, squared_lengths
from .._validation import column_label, warn
from .._whiten import View


def find_empty(view: View) -> View:
    """Return the view with its nearly empty white directions in `empty`."""
    # A column is trusted to five or six digits, or less if it lies on a coarser grid.
    noise = np.clip(0.6 * _grid(view.X), 5e-6 * view.std, 0.05 * view.std)
    return view._replace(empty=_below(view, noise))


def warn_rank(view: View) -> None:
    """Name the columns that PCA has left out, and count the nearly empty directions."""
    warn_dwarfed(view)
    rank, count = view.empty.shape
    if count:
        warn(
            f"{count} of the {rank} directions of {view.name} "
            f"{'is' if count == 1 else 'are'} nearly empty, as after re-referencing or "
            "cleaning, and whitening magnifies the rounding noise there. To leave it "
            f"out, keep {rank - count} with {view.option}."
        )


def warn_dwarfed(view: View) -> None:
    """Name the columns that a reduction by PCA leaves out for their units alone."""
    tiny = np.flatnonzero((view.std > 0) & (view.std < 1e-3 * view.std.max()))
    # This is the share of their variance that the reduction keeps.
    if (squared_lengths(view.mixing[tiny] / view.std[tiny, None]) < 0.9).any():
        labels = ", ".join(column_label(view.columns, j) for j in tiny[:12])
        warn(
            f"Columns {labels} ({len(tiny)} in all) of {view.name} are so small that "
            "PCA ignores them. If their units differ, standardise the columns first."
        )


def rounding_last(view: View) -> View:
    """Find the empty directions, and put last those that hold only the last digit.

    That digit's errors are larger where a source is active, so a search would mix the
    two. The view's `n_searched` leaves those directions out.
    """
    view = find_empty(view)
    if not view.empty.size:
        return view._replace(n_searched=view.rank)
    rounding = _below(view, 0.6 * np.minimum(_step(view.X), 1e-3 * view.std))
    rotation = np.linalg.qr(rounding, mode="complete").Q.T[::-1]
    empty, n_searched = rotation @ view.empty, view.rank - rounding.shape[1]
    return view.rotated(rotation)._replace(empty=empty, n_searched=n_searched)


def mostly_rounding(rotation: Array, view: View) -> Array:
    """Flag the rows of `rotation` that lie mostly in the view's empty directions."""
    return ((rotation @ view.empty) ** 2).sum(axis=1) > 0.5


def _below(view: View, noise: Array) -> Array:
    """Return the white directions that vary less than the columns' `noise` would."""
    magnified = view.filters * noise
    if np.linalg.norm(magnified) <= 1:
        return magnified[:, :0]
    directions, gains, _ = np.linalg.svd(magnified, full_matrices=False)
    return directions[:, gains > 1]


def _grid(X: Array) -> Array:
    """Return the least gap between each column's values, or 0 if it is not rounded.

    This is a quick upper bound on the spacing, which is enough for a warning. Mixtures
    of discrete sources have gaps too, but they repeat only in whole rows.
    """
    head = X[:1000].astype(float, order="C")
    gaps = np.diff(np.sort(head.T), axis=1)
    if gaps.all():
        return np.zeros(len(gaps))
    rows = head.view(f"V{head[0].nbytes}")
    rounded = 1 + (gaps > 0).sum(axis=1) < len(set(rows.ravel().tolist()))
    return np.where(rounded, gaps.min(axis=1, where=gaps > 0, initial=np.inf), 0)


def _step(X: Array) -> Array:
    """Return the spacing of the grid that holds each column's largest values, or 0.

    This is exact, as it must be to keep a direction out of the search. The largest
    values count because text with a fixed number of digits rounds those most.
    """
    steps = np.zeros(X.shape[1])
    for j, column in enumerate(X.T.astype(float, copy=False)):
        largest = np.unique(column[np.argsort(abs(column))[-16:]])
        zero, step = 1e-9 * abs(largest).max(), 0.0
        for gap in np.sort(np.diff(largest)):  # Euclid's greatest common divisor
            a, b = gap, step
            while b > zero:
                a, b = b, abs(a - b * round(a / b))
            step = gap / round(gap / a) if a > zero else step  # the more precise form
        steps[j] = step if step > 20 * zero else 0
    return steps
