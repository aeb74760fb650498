"""Figures of sources: their traces, and how they depend on one another."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from coactlib._stats import standardise
from coactlib._validation import check_not_signals
from coactlib.metrics import energy_correlation
from coactlib.plot import _parts
from coactlib.plot._parts import SIGNED, Labels

Signals = ArrayLike | Sequence[ArrayLike]

_MAX_TRACES = 200
_MAX_COLUMNS = 5000


def sources(
    signals: Signals,
    *,
    rate: float | None = None,
    labels: Labels = None,
    view_labels: Labels = None,
    color: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Stack traces from the top down, each centred and scaled to fill its lane.

    Parameters
    ----------
    signals : array of shape (n_samples,) or (n_samples, k), or a list of the latter
        At most 200 traces in all. The views of a list are grouped by component, so
        that bursts which the views share line up.
    rate : float, optional
        Samples per second, for an axis in seconds.
    labels : list of str, optional
        The names of the k components.
    view_labels : list of str, optional
        The names of the views.
    color : str, optional
        The colour of one array's traces; by default, the first view's.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from coactlib import datasets, plot
    >>> speech = datasets.load_speech()
    >>> plot.sources(speech.data, rate=speech.rate).get_xlabel()
    'Time (s)'
    """
    if getattr(signals, "ndim", None) == 1:
        signals = np.asanyarray(signals)[:, None]
    views = _aligned(signals, _MAX_TRACES)
    if rate is not None and not 0 < rate < np.inf:
        raise ValueError(f"rate must be positive and finite, not {rate}.")
    n, k = len(views), max(view.shape[1] for view in views)
    ticks, legend = _parts.names(labels, k, "{}"), _parts.names(view_labels, n)
    pitch = 1 if n == 1 else n + 0.5
    ax = _parts.axes(ax, 7, min(0.9 + k * pitch * (0.5 if n == 1 else 0.28), 9))
    time = np.arange(len(views[0])) / (rate or 1)
    for i, view in enumerate(views):
        ink = color if color and n == 1 else _parts.color(i)
        for j, trace in enumerate(standardise(view).T):
            lane = 0.48 * trace / (np.abs(trace).max() or 1) - j * pitch - i
            ax.plot(time, lane, color=ink, linewidth=0.7)
    ax.set_yticks(-np.arange(k) * pitch - (n - 1) / 2, ticks)
    ax.set(xlabel="Time (s)" if rate else "Sample", xmargin=0)
    ax.set(ylim=(0.4 - (k - 1) * pitch - n, 0.6))
    ax.set_ylabel("Component" if labels is None else "")
    ax.spines[["left", "top", "right"]].set_visible(False)
    ax.tick_params(axis="y", length=0)
    if n > 1:
        _parts.view_legend(ax, legend)
    return ax


def correlations(
    signals: Signals,
    *,
    labels: Labels = None,
    colorbar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the correlations of all the columns, with a frame round each view's.

    Parameters
    ----------
    signals : array of shape (n_samples, k), or a list with one per view
        Sources or data. The views may differ in width.
    labels : list of str, optional
        The names of the views or, for one array, of its columns.
    colorbar : bool
        Whether to draw the scale, which always runs from -1 to 1.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from coactlib import datasets, plot
    >>> ax = plot.correlations(datasets.make_coactivated().sources)
    >>> ax.images[0].get_array().shape
    (12, 12)
    """
    views = _aligned(signals, _MAX_COLUMNS)
    columns = standardise(np.hstack(views))
    matrix = columns.T @ columns / len(columns)
    return _blocks(matrix, views, labels, "Correlation" if colorbar else None, ax)


def energy_correlations(
    signals: Signals,
    *,
    energy: str = "log",
    labels: Labels = None,
    colorbar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the correlations of all the energies, with a frame round each view's.

    Coactivated sources show as diagonal stripes outside the frames.

    Parameters
    ----------
    signals : array of shape (n_samples, k), or a list with one per view
        Sources or data. The views may differ in width.
    energy : {"log", "square", "abs"}
        As in :func:`coactlib.metrics.energy_correlation`.
    labels : list of str, optional
        The names of the views or, for one array, of its columns.
    colorbar : bool
        Whether to draw the scale, which always runs from -1 to 1.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from coactlib import datasets, plot
    >>> ax = plot.energy_correlations(datasets.make_coactivated().sources)
    >>> print(ax.images[0].get_array()[0, ::4].round(2))  # source 1 of each view
    [1.   0.54 0.57]
    """
    views = _aligned(signals, _MAX_COLUMNS)
    matrix = energy_correlation(np.hstack(views), energy)
    of = {"log": "$\\log(1 + s^2)$", "square": "$s^2$", "abs": "$|s|$"}[energy]
    return _blocks(
        matrix, views, labels, f"Correlation of {of}" if colorbar else None, ax
    )


def _aligned(signals: Signals, limit: int) -> list[np.ndarray]:
    """Return views with equal rows, and few enough columns to draw."""
    check_not_signals(signals, "signals")
    views = _parts.as_views(signals, "signals")
    if len({len(view) for view in views}) > 1:
        raise ValueError(f"The views' rows differ: {[len(view) for view in views]}.")
    if (total := sum(view.shape[1] for view in views)) > limit:
        raise ValueError(
            f"Cannot draw {total} columns; the limit is {limit}. Choose some, or "
            "transpose the array if its samples are in columns."
        )
    return views


def _blocks(
    matrix: np.ndarray,
    views: list[np.ndarray],
    labels: Labels,
    scale: str | None,
    ax: Axes | None,
) -> Axes:
    """Draw a matrix over the views' columns, with a colour bar named ``scale``."""
    several = len(views) > 1
    ticks = _parts.names(labels, len(views) if several else len(matrix))
    ax = _parts.axes(ax, 4.8, 3.7)
    end = len(matrix) + 0.5
    image = ax.imshow(matrix, extent=(0.5, end, end, 0.5), origin="upper", **SIGNED)
    ax.spines[:].set(visible=True, color="0.8")
    if several:
        widths = np.array([view.shape[1] for view in views])
        starts = 0.5 + widths.cumsum() - widths
        ax.set_xticks(starts + widths / 2, ticks)
        ax.set_yticks(starts + widths / 2, ticks, rotation=90, va="center")
        ax.tick_params(length=0, pad=5)
        for i, (start, width) in enumerate(zip(starts, widths, strict=True)):
            frame = Rectangle((start, start), width, width, fill=False, clip_on=False)
            ax.add_patch(frame).set(color=_parts.color(i), linewidth=2, zorder=3)
            ax.get_xticklabels()[i].set_color(_parts.color(i))
            ax.get_yticklabels()[i].set_color(_parts.color(i))
    elif labels is not None:
        ax.set_xticks(range(1, len(ticks) + 1), ticks, rotation=90)
        ax.set_yticks(range(1, len(ticks) + 1), ticks)
    else:
        _parts.count_along(ax.xaxis, "Component")
        _parts.count_along(ax.yaxis, "Component")
    if scale:
        # An inset follows the square axes, so the bar is exactly as tall as they are.
        bar = ax.inset_axes((1.04, 0, 0.045, 1))
        ax.figure.colorbar(image, bar, label=scale, ticks=[-1, -0.5, 0, 0.5, 1])
    return ax
