"""What the figures have in common: axes, labels and the views' colours."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import FigureBase
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from coactlib._validation import check_view
from coactlib.plot.style import VIEW_COLORS

Labels = Iterable[object] | None

INK = "#3D4852"  # for what belongs to no view in particular
FILL = "#7C8B99"  # the same, for bars
MAX_COLORED = len(VIEW_COLORS)  # with more views, a colour no longer names one
SIGNED: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1}


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """Return ``ax``, or new axes on a figure of this many inches."""
    return ax or plt.subplots(figsize=(width, height), layout="compressed")[1]


def as_views(data: Any, name: str) -> list[np.ndarray]:
    """Return one array, or each of a list of them, as a list of checked arrays."""
    if isinstance(data, list | tuple) and data and np.ndim(data[0]) == 2:
        views = [check_view(view, f"{name}[{i}]") for i, view in enumerate(data)]
    else:
        views = [check_view(data, name)]
    return [view.astype(float, copy=False) for view in views]


def color(view: int) -> str:
    """Return a view's colour."""
    return VIEW_COLORS[view % len(VIEW_COLORS)]


def names(labels: Labels, count: int, default: str = "View {}") -> list[str]:
    """Return ``count`` labels, escaped so that Matplotlib shows them as typed."""
    if labels is None:
        return [default.format(i + 1) for i in range(count)]
    given = [labels] if isinstance(labels, str) else list(labels)
    if len(given) != count:
        raise ValueError(f"Expected {count} labels, but got {len(given)}.")
    return [str(label).replace("$", r"\$") for label in given]


def view_legend(on: Axes | FigureBase, labels: list[str]) -> None:
    """Name the views' colours, below the axes or figure: the top is for a title."""
    handles = [Patch(color=color(i)) for i in range(len(labels))]
    place: dict[str, Any] = {"loc": "outside lower center"}
    if isinstance(on, Axes):
        drop = 3.8 if on.get_xlabel() else 0  # in font sizes, to clear the label
        place = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "borderaxespad": drop,
        }
    style: dict[str, Any] = {"frameon": False, "handlelength": 0.8, "columnspacing": 1}
    on.legend(handles, labels, ncols=min(len(labels), 5), **place, **style)


def count_along(axis: Axis, label: str) -> None:
    """Label an axis that counts things, with ticks at whole numbers only."""
    steps = [1, 2, 5, 10]
    axis.set_major_locator(
        MaxNLocator("auto", steps=steps, integer=True, min_n_ticks=1)
    )
    axis.set_label_text(label)
