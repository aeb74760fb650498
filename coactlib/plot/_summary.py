"""One figure that sums up any fitted model."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from sklearn.utils.validation import check_is_fitted

from coactlib._stats import standardise
from coactlib.plot import _parts
from coactlib.plot._components import pairs, scree
from coactlib.plot._parts import SIGNED, Labels
from coactlib.plot._sources import sources


def summary(
    model: Any, data: Any = None, *, labels: Labels = None, fig: Figure | None = None
) -> Figure:
    """Sum up a fitted model in one figure.

    The top row shows how strong each component is: its variance for one data set,
    and how it couples the views for several. Below is the pattern that each component
    makes in the columns. With ``data``, the first 500 rows of the leading sources
    follow. The title says if the fit has not converged. With more than eight
    views, their patterns share one map, and the first source is drawn in eight of them.

    Parameters
    ----------
    model : fitted PCA, Whitening, ICA, CCA or CoactivatedICA
        The model.
    data : array of shape (n_samples, width), or a list with one per view, optional
        What ``model.transform`` takes. With it, a pattern is the correlation of the
        source with each column, which has no units. Without it, a pattern is a column
        of ``mixing_``, scaled by its largest entry.
    labels : list of str, optional
        The names of the views.
    fig : matplotlib.figure.Figure, optional
        An empty figure to draw on; by default, a new one.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from coactlib import CoactivatedICA, datasets, plot
    >>> views = datasets.make_coactivated(2000).views
    >>> plot.summary(CoactivatedICA().fit(views), views).get_suptitle()
    'CoactivatedICA: 4 components in 3 views'
    """
    check_is_fitted(model)
    if not hasattr(model, "mixing_"):
        raise TypeError(f"summary needs a model with mixing_, not {model!r}.")
    mixing = _parts.as_views(model.mixing_, "mixing_")
    n, k = len(mixing), mixing[0].shape[1]
    legend = _parts.names(labels, n)
    if data is None:
        patterns = [
            a.T / np.abs(a).max(axis=0, initial=1e-300)[:, None] for a in mixing
        ]
    else:
        found = _parts.as_views(model.transform(data), "sources")
        views = _parts.as_views(list(data) if n > 1 else data, "data")
        patterns = [
            standardise(s).T @ standardise(x) / len(x)
            for s, x in zip(found, views, strict=True)
        ]

    heights = [2.3, 2.3] if data is None else [2.3, 2.3, 2.6]
    fig = fig or plt.figure(figsize=(7.5, sum(heights) + 0.5))
    fig.set_layout_engine("constrained")
    rows = fig.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    if n > 1:
        _couplings(model, rows[0])
    elif hasattr(model, "explained_variance_"):
        scree(model, ax=rows[0].subplots())
    else:  # a source of variance 1 adds its column's squared length to the data's
        _bars((mixing[0] ** 2).sum(axis=0), "Variance in the data", rows[0].subplots())
    scale = "Relative weight" if data is None else "Correlation with column"
    many = n > _parts.MAX_COLORED
    (_joined_patterns if many else _patterns)(patterns, legend, scale, rows[1])
    if data is not None:
        leading = [s[:500, : max(9 // n, 1)] for s in found[: _parts.MAX_COLORED]]
        ax = sources(leading, ax=rows[2].subplots())
        ax.legend_ = None
        if many:
            _parts.view_legend(fig, legend[: _parts.MAX_COLORED])
    if n > 1 and not many:
        _parts.view_legend(fig, legend)
    title = f"{type(model).__name__}: {k} component{'s' * (k > 1)}"
    title += f" in {n} views" if n > 1 else ""
    fig.suptitle(
        title if getattr(model, "converged_", True) else f"{title} (not converged)",
        fontweight="bold",
    )
    return fig


def _bars(values: np.ndarray, label: str, ax: Axes) -> None:
    """Draw one bar per component."""
    ax.bar(np.arange(1, len(values) + 1), values, color=_parts.FILL)
    ax.set(xlim=(0.4, len(values) + 0.6), ylabel=label)
    _parts.count_along(ax.xaxis, "Component")


def _couplings(model: Any, row: SubFigure) -> None:
    """Draw every measure of coupling that the model has."""
    panels = {"Correlation": model.correlations_}
    if hasattr(model, "energy_correlations_"):
        panels["Energy correlation"] = model.energy_correlations_
    ranked = hasattr(model, "coupling_")
    grid = row.subplots(1, len(panels) + ranked, squeeze=False)[0]
    if ranked:
        _bars(model.coupling_, "Coupling", grid[0])
    for ax, (label, matrices) in zip(grid[int(ranked) :], panels.items(), strict=True):
        pairs(matrices, ax=ax).set_ylabel(label)
        ax.legend_ = None


def _patterns(
    patterns: list[np.ndarray], titles: list[str], scale: str, row: SubFigure
) -> None:
    """Draw each view's (k, width) patterns as a heat map."""
    grid = row.subplots(1, len(patterns), sharey=True, squeeze=False)[0]
    for i, (ax, pattern) in enumerate(zip(grid, patterns, strict=True)):
        box = (0.5, pattern.shape[1] + 0.5, len(pattern) + 0.5, 0.5)
        image = ax.imshow(pattern, extent=box, aspect="auto", origin="upper", **SIGNED)
        _parts.count_along(ax.xaxis, "Column")
        ax.spines[:].set(visible=True, color="0.8")
        if len(patterns) > 1:
            ax.set_title(titles[i], color=_parts.color(i))
            ax.spines[:].set(color=_parts.color(i), linewidth=1.5)
    _parts.count_along(grid[0].yaxis, "Component")
    row.colorbar(image, ax=grid, label=scale, ticks=[-1, 0, 1], pad=0.02, fraction=0.03)


def _joined_patterns(
    patterns: list[np.ndarray], titles: list[str], scale: str, row: SubFigure
) -> None:
    """Draw many views' (k, width) patterns in one heat map, each view one unit wide."""
    ax, count = row.subplots(), len(patterns)
    for i, pattern in enumerate(patterns):
        box = (i - 0.5, i + 0.5, len(pattern) + 0.5, 0.5)
        image = ax.imshow(pattern, extent=box, aspect="auto", origin="upper", **SIGNED)
    ax.vlines(np.arange(1, count) - 0.5, *box[2:], color="black", linewidth=0.6)
    named = range(0, count, -(-count // 30))
    ax.set_xticks(named, [titles[i] for i in named], rotation=90, fontsize=8)
    ax.set(xlim=(-0.5, count - 0.5), xlabel="Columns of each view")
    _parts.count_along(ax.yaxis, "Component")
    row.colorbar(image, ax=ax, label=scale, ticks=[-1, 0, 1], pad=0.02, fraction=0.03)
