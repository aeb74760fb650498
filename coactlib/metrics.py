"""How well sources were separated and coupled, and how their energies correlate.

The measures of accuracy compare a fit with a known truth through the *gain matrix*
``components @ mixing``. Its entry ``[k, l]`` says how much of true source ``l`` is in
estimated source ``k``, so a perfect fit leaves one nonzero entry in each row.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from . import _stats
from ._validation import Views, check_choice, check_not_signals, check_view, check_views

__all__ = ["amari_index", "coupling_accuracy", "energy_correlation", "joint_isi"]

_ENERGIES: dict = {"log": _stats.energy, "square": np.square, "abs": np.abs}


def amari_index(components: ArrayLike, mixing: ArrayLike) -> float:
    """Measure the cross-talk that is left after separating one data set.

    Each row of the gain matrix is scaled to unit length. Then every row and every
    column adds ``sum(|g|) / max(|g|) - 1``, and the total is divided by its largest
    possible value. With fewer components than sources, all the rows count in full,
    but only the columns of the sources that best match the components.

    Parameters
    ----------
    components : array of shape (k, width)
        The estimated filters, as in ``components_``.
    mixing : array of shape (width, n_sources)
        The true mixing of ``n_sources >= k`` sources of equal variance.

    Returns
    -------
    float
        In [0, 1]. It is 0 when each component is a different true source, whatever
        their order, signs and scales.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib.metrics import amari_index
    >>> amari_index([[0, -3], [2, 0]], np.eye(2))
    0.0
    >>> amari_index([[1, 1], [1, -1]], np.eye(2))
    1.0
    """
    return _cross_talk(_gain(components, mixing))


def joint_isi(
    components: Views, mixing: Views, *, n_shared: int | None = None
) -> float:
    """Measure the cross-talk of several views that must share one permutation.

    The joint inter-symbol interference is the Amari index of the views' absolute gain
    matrices, summed. It is an average over all the entries, so one wrong coupling
    among many components raises it only a little: read it together with
    :func:`coupling_accuracy`.

    Parameters
    ----------
    components : list of arrays of shape (k, width_i)
        The estimated filters of each view, as in ``components_``.
    mixing : list of arrays of shape (width_i, n_sources_i)
        The true mixing of each view, with the shared sources first.
    n_shared : int, optional
        How many sources the views share; the later ones are private, and match none
        in another view. By default, all those of the narrowest view.

    Returns
    -------
    float
        In [0, 1]. It is 0 when every view is separated, with the same shared sources
        in the same order.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib.metrics import joint_isi
    >>> same, swapped = np.eye(2), np.eye(2)[::-1]
    >>> joint_isi([swapped, swapped], [same, same])
    0.0
    >>> joint_isi([same, swapped], [same, same])
    1.0
    """
    gains, n_shared = _gains(components, mixing, n_shared)
    shared = sum(gain[:, :n_shared] for gain in gains)
    return _cross_talk(np.hstack([shared, *(gain[:, n_shared:] for gain in gains)]))


def coupling_accuracy(
    components: Views, mixing: Views, *, n_shared: int | None = None
) -> float:
    """Give the fraction of components that hold the same source in every view.

    A component holds the source with the largest gain, however narrowly, so this says
    nothing of how clean the separation is. A source that is found twice counts once.

    Parameters
    ----------
    components : list of arrays of shape (k, width_i)
        The estimated filters of each view, as in ``components_``.
    mixing : list of arrays of shape (width_i, n_sources_i)
        The true mixing of each view, with the shared sources first.
    n_shared : int, optional
        How many sources the views share; a component that holds a later one is wrong.
        By default, all those of the narrowest view.

    Returns
    -------
    float
        In [0, 1]; 1 when every coupling is right.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib.metrics import coupling_accuracy
    >>> same = np.eye(4)
    >>> coupling_accuracy([same, same[[0, 1, 3, 2]]], [same, same])
    0.5
    """
    gains, n_shared = _gains(components, mixing, n_shared)
    held = np.array([gain.argmax(axis=1) for gain in gains])
    right = (held == held[0]).all(axis=0) & (held[0] < n_shared)
    return len(np.unique(held[0, right])) / len(right)


def energy_correlation(sources: ArrayLike | Views, energy: str = "log") -> np.ndarray:
    """Correlate the energies of sources: how far they are active together.

    Each source ``s`` is first standardised, so its units and offset do not matter.

    Parameters
    ----------
    sources : array of shape (n_samples, k), or a list of n_views such arrays
        The sources of one view, or of several.
    energy : {"log", "square", "abs"}
        ``log(1 + s**2)``, ``s**2`` or ``|s|``. The paper plots squares, but with heavy
        tails a few rows decide their correlation, and it settles slowly or never.

    Returns
    -------
    array of shape (k, k), or (k, n_views, n_views) for a list
        For one array, between its columns; for a list, between the views, component by
        component. An energy that never varies has correlation 0 with all the others.

    Examples
    --------
    >>> from coactlib.datasets import make_coactivated
    >>> from coactlib.metrics import energy_correlation
    >>> correlations = energy_correlation(make_coactivated().sources)
    >>> correlations.shape
    (4, 3, 3)
    >>> correlations[:, 0, 1].round(2)
    array([0.54, 0.55, 0.56, 0.55])
    """
    check_choice(energy, "energy", list(_ENERGIES))
    if isinstance(sources, list | tuple) and sources and np.ndim(sources[0]) == 2:
        views = check_views(sources) if sources[1:] else [check_view(sources[0])]
        widths = [view.shape[1] for view in views]
        if len(set(widths)) > 1:
            raise ValueError(f"The views must have equally many sources, not {widths}.")
        stacked = np.stack(views, axis=2)
    else:
        check_not_signals(sources, "sources")
        stacked = check_view(sources, "sources")
    values = _stats.standardise(stacked.astype(float))
    energies = _stats.standardise(_ENERGIES[energy](values))
    products = np.einsum("t...i,t...j->...ij", energies, energies) / len(energies)
    return np.where(np.eye(products.shape[-1]), 1.0, products.clip(-1, 1))


def _gain(components: ArrayLike, mixing: ArrayLike, where: str = "") -> np.ndarray:
    """Return ``|components @ mixing|`` with rows of unit length."""
    filters, truth = np.asarray(components, float), np.asarray(mixing, float)
    matrices = filters.ndim == truth.ndim == 2 and filters.shape[1] == len(truth)
    if not (matrices and 0 < len(filters) <= truth.shape[1]):
        raise ValueError(
            f"components{where} must have shape (k, width) and mixing{where} (width, "
            f"n_sources), with k <= n_sources; got {filters.shape} and {truth.shape}."
        )
    if not (np.isfinite(filters).all() and np.isfinite(truth).all()):
        raise ValueError(f"components{where} or mixing{where} holds NaN or infinity.")
    gain = np.abs(filters @ truth)
    if not gain.any(axis=1).all():
        raise ValueError(f"A row of components{where} passes none of the sources.")
    return gain / np.linalg.norm(gain, axis=1, keepdims=True)


def _gains(components: Views, mixing: Views, n_shared: int | None) -> tuple[list, int]:
    """Return each view's gain matrix, and the number of shared sources."""
    if not 0 < len(components) == len(mixing):
        raise ValueError(
            "components and mixing must be lists with one matrix per view; "
            f"got {len(components)} and {len(mixing)} entries."
        )
    gains = [_gain(components[i], mixing[i], f"[{i}]") for i in range(len(mixing))]
    counts = [len(gain) for gain in gains]
    if len(set(counts)) > 1:
        raise ValueError(f"The views must have equally many components, not {counts}.")
    narrowest = min(gain.shape[1] for gain in gains)
    if n_shared is not None and not 1 <= n_shared <= narrowest:
        raise ValueError(f"n_shared must be from 1 to {narrowest}, not {n_shared}.")
    return gains, n_shared or narrowest


def _cross_talk(gain: np.ndarray) -> float:
    """Return the Amari index of a nonnegative matrix with no more rows than columns."""
    k, n_sources = gain.shape
    _, matched = linear_sum_assignment(gain, maximize=True)
    # A matched source that no component holds at all is as bad as a column can be.
    lines = [*gain, *gain.T[matched]]
    excess = sum(line.sum() / line.max() - 1 if line.any() else k - 1 for line in lines)
    return float(excess / max(k * (n_sources - 1) + k * (k - 1), 1))
