"""A pattern drawn on the head."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike
from scipy.interpolate import RBFInterpolator

from coactlib._validation import check_view
from coactlib.plot import _parts

HEAD = 1.05  # its radius, with the outermost electrode at 1


def scalp(pattern: ArrayLike, positions: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw a pattern as a map of the scalp, seen from above with the nose at the top.

    The pattern is scaled so that its largest entry in size is 1 or -1, and a spline
    fills the space between the electrodes. Beyond the outermost it is only a guess.

    Parameters
    ----------
    pattern : array of shape (n_channels,)
        One value for each electrode, such as a column of ``mixing_``.
    positions : array of shape (n_channels, 3) or (n_channels, 2)
        From the centre of the head, in any unit: to the right, to the front and, unless
        they are flat already, up.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Its ``images[0]`` serves for a colour bar.

    Examples
    --------
    >>> from coactlib import PCA, datasets, plot
    >>> eeg = datasets.load_eeg()
    >>> ax = plot.scalp(PCA(1).fit(eeg.data).mixing_[:, 0], eeg.positions)
    >>> ax.images[0].get_clim()
    (-1.0, 1.0)
    """
    places = check_view(positions, "positions").astype(float)
    if places.shape[1] not in (2, 3) or np.shape(pattern) != (len(places),):
        raise ValueError(
            "pattern must have shape (n_channels,) and positions (n_channels, 3) or "
            f"(n_channels, 2); got {np.shape(pattern)} and {places.shape}."
        )
    values = check_view(np.reshape(pattern, (-1, 1)), "pattern")[:, 0].astype(float)
    right, front, *up = places.T
    radius, bearing = np.hypot(right, front), np.arctan2(front, right)
    if up:  # flatten the head, keeping each electrode's angle from the top
        radius = np.arctan2(radius, up[0])
    flat = radius / radius.max() * np.array([np.cos(bearing), np.sin(bearing)])
    smooth = RBFInterpolator(flat.T, values / (abs(values).max() or 1))
    grid = np.stack(np.meshgrid(*[np.linspace(-HEAD, HEAD, 101)] * 2), axis=-1)
    picture = smooth(grid.reshape(-1, 2)).reshape(grid.shape[:2])

    ax = _parts.axes(ax, 2.5, 2.7)
    head = ax.add_patch(Circle((0, 0), HEAD, fill=False, color="0.2"))
    extent = (-HEAD, HEAD, -HEAD, HEAD)
    image = ax.imshow(picture, origin="lower", extent=extent, **_parts.SIGNED)
    image.set_clip_path(head)
    ax.plot([-0.15, 0, 0.15], [1.04, 1.2, 1.04], color="0.2", linewidth=1)  # the nose
    ax.scatter(flat[0], flat[1], s=3, color="0.2")
    ax.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.25), xticks=[], yticks=[], frame_on=False)
    return ax
