"""A slider over figures drawn in advance, which needs no kernel and no network."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from io import BytesIO
from numbers import Real
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

# It finds its frames through its own parent, so a page can hold many sliders.
_ON_INPUT = (
    "const box = this.closest('.coact-slider'), frames = box.querySelectorAll('img');"
    "frames.forEach((f, i) => f.style.display = i == this.value ? '' : 'none');"
    "const text = frames[this.value].dataset.value;"
    "box.querySelector('output').textContent = text;"
    "this.setAttribute('aria-valuetext', text);"
)
# JupyterLab would take the arrow keys, to move between cells.
_ON_KEY_DOWN = "if (event.key.startsWith('Arrow')) event.stopPropagation();"


@dataclass(frozen=True)
class Slider:
    """What `slider` returns. A notebook shows it; ``html`` suits any web page."""

    label: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def slider(
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    *,
    label: str,
    alt: str,
    start: int = 0,
) -> Slider:
    """Draw one figure for each value, and show them under a slider.

    Parameters
    ----------
    draw : callable
        ``draw(value)`` returns a new figure, which is closed once it is stored. Give
        every frame the same size and axis limits, so that only the data moves.
    values : iterable
        The slider's positions. Numbers are shown to six significant digits.
    label : str
        What the values are, as plain text.
    alt : str
        What the figure shows, for readers who cannot see it.
    start : int, default=0
        Index of the value shown first.

    Returns
    -------
    Slider
        Shown when it is the last expression of a notebook cell. JupyterLab enables
        it once the notebook has been run or trusted.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> from coactlib.plot.slider import slider
    >>> def draw(slope):
    ...     fig, ax = plt.subplots()
    ...     ax.axline((0, 0), slope=slope)
    ...     return fig
    >>> slider(draw, [0.5, 1, 2], label="Slope", alt="A line that grows steeper.")
    Slider(label='Slope')
    """
    values = list(values)
    if not values:
        raise ValueError("values is empty: a slider needs at least one value.")
    if start not in range(len(values)):
        raise ValueError(
            f"start must be an index into values, 0 to {len(values) - 1}; got {start}."
        )
    label_text = escape(label)
    texts = [escape(f"{v:g}" if isinstance(v, Real) else str(v)) for v in values]
    frames = "".join(
        f'<img src="data:image/png;base64,{_encode(draw(value))}" data-value="{text}"'
        f' alt="{escape(alt)} ({label_text}: {text})"'
        f' style="max-width:100%;{"" if index == start else "display:none"}">'
        for index, (value, text) in enumerate(zip(values, texts, strict=True))
    )
    html = (
        f'<div class="coact-slider" style="width:fit-content">{frames}'
        '<label style="display:flex;align-items:center;gap:1em;padding:0.5em">'
        f"<span>{label_text}</span>"
        f'<input type="range" min="0" max="{len(values) - 1}" value="{start}"'
        f' aria-label="{label_text}" aria-valuetext="{texts[start]}"'
        f' autocomplete="off" oninput="{escape(_ON_INPUT)}"'
        f' onkeydown="{escape(_ON_KEY_DOWN)}" style="flex:1;min-width:5em">'
        f'<output style="min-width:{max(map(len, texts))}ch">{texts[start]}</output>'
        "</label></div>"
    )
    return Slider(label, html)


def _encode(figure: Figure) -> str:
    """Close a figure and return it as a base64 PNG of 256 colours, a third the size."""
    if not isinstance(figure, Figure):
        raise TypeError(f"draw must return a Figure, not {type(figure).__name__}.")
    full, small = BytesIO(), BytesIO()
    figure.savefig(full, format="png")
    plt.close(figure)
    # This method bounds the error of every pixel; the default spoils rare colours.
    image = Image.open(full).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(small, format="png")
    return b64encode(small.getvalue()).decode("ascii")
