"""Figures of sources, filters and fitted models.

Each function draws on ``ax``, or on a new figure, and returns the axes; ``summary``
returns its figure. Views and components are numbered from 1, and a view has the same
colour everywhere. Labels are shown as typed, with no mathematics between ``$`` signs.
Importing this package changes no Matplotlib setting: ``use_style`` does that.
"""

from coactlib.plot._components import gallery, pairs, scree
from coactlib.plot._diagram import diagram
from coactlib.plot._scalp import scalp
from coactlib.plot._sound import sound
from coactlib.plot._sources import correlations, energy_correlations, sources
from coactlib.plot._stability import stability
from coactlib.plot._summary import summary
from coactlib.plot._warnings import print_warnings
from coactlib.plot.slider import slider
from coactlib.plot.style import VIEW_COLORS, use_style

__all__ = [
    "VIEW_COLORS",
    "correlations",
    "diagram",
    "energy_correlations",
    "gallery",
    "pairs",
    "print_warnings",
    "scalp",
    "scree",
    "slider",
    "sound",
    "sources",
    "stability",
    "summary",
    "use_style",
]
