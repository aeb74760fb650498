"""The white views, and the one way in which the search reads them: a mean over rows.

The rows are cut into *tiles* that fit the processor's cache. A *sweep* rotates each
tile into sources, and sums something over its rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._stats import Array, row_blocks
from .._threads import parallel_map, parallel_mean

SINGLE_TOL = 1e-6  # the tightest tolerance that single precision can be trusted with


class Sample:
    """White views with the same rows, ready for many sweeps.

    Parameters
    ----------
    white : list of ndarray of shape (n_samples, width_i)
    n_searched : list of int, optional
        The search turns only so many leading columns of each view; by default, all.
    tol : float
        The tolerance of the search. Unless it is tight, sweeps run in single precision,
        which is nearly twice as fast. So ``tol=0`` asks for double precision.

    Attributes
    ----------
    present, searched : ndarray of bool, of shape (n_views, width)
        Whether view i has a source k, and whether the search may turn it.
    real : type
        The precision of the tiles.
    """

    def __init__(
        self, white: list[Array], n_searched: Any = None, tol: float = np.inf
    ) -> None:
        self.white, self.tol = white, tol
        self.n_samples, self.n_views = len(white[0]), len(white)
        self.widths = np.array([Z.shape[1] for Z in white])
        self.width = int(self.widths.max())
        self.n_searched = self.widths if n_searched is None else np.array(n_searched)
        self.present = np.arange(self.width) < self.widths[:, None]
        self.searched = np.arange(self.width) < self.n_searched[:, None]
        self.set_precision(np.float64 if tol < SINGLE_TOL else np.float32)

    def set_precision(self, real: type[np.floating]) -> None:
        """Cut the tiles, in this precision."""
        self.real, self._rotations = real, np.empty(0)
        blocks = row_blocks(self.n_samples, self.n_views * self.width)
        self._tiles = [(Z, np.empty_like(Z)) for Z in parallel_map(self.tile, blocks)]

    def mean(self, sums: Callable[[Array], Any], rotations: Array) -> Any:
        """Make one sweep, and return the mean over all rows of what `sums` adds up.

        `sums` takes the sources y of one tile, and returns an array or tuple of arrays.
        """
        # Sweeps often follow each other at the same rotations, so we keep the sources.
        known = np.array_equal(rotations, self._rotations)
        self._rotations, W = rotations.copy(), rotations.astype(self.real)

        def of_tile(pair: tuple[Array, Array]) -> Any:
            tile, y = pair
            return sums(y if known else np.matmul(W, tile, out=y))

        return parallel_mean(of_tile, self._tiles, self.n_samples)

    def correlations(self, rotations: Array) -> Array:
        """Correlate the sources within each group: (width, n_views, n_views)."""
        return self.mean(lambda y: y.swapaxes(0, 1) @ y.transpose(1, 2, 0), rotations)

    def tile(self, rows: slice) -> Array:
        """Return some rows of all views, as an array (n_views, width, rows)."""
        tile = np.zeros((self.n_views, self.width, len(self.white[0][rows])), self.real)
        for padded, Z in zip(tile, self.white, strict=True):
            padded[: Z.shape[1]] = Z[rows].T
        return tile
