"""The white views, cut into tiles, and the sweeps over them."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .threads import Workers

TILE_SIZE = 128_000  # numbers in a tile, so that it and its scores stay in the cache
PRODUCT = 2**18  # multiplications that OpenBLAS keeps on one thread, whatever its limit
MAX_CHUNKS = 8  # the tiles are summed in so many runs at most, and those in order
SINGLE_TOL = 1e-6  # the tightest tolerance that single precision can be trusted with

OfTile = Callable[[Array], Any]  # from sources (n_views, width, rows) to a new array


@partial(kernel, nogil=False)  # winning the GIL back would take longer than this does
def _add(total: Array, part: Array) -> None:
    for j in range(len(total)):
        total[j] += part[j]


class Sample:
    """White views, each of shape (n_samples, width_i), ready for many sweeps.

    Sweeps run in single precision until `use_double` is called. A search to a tight
    `tol` is in double from the start, lest rounding choose its optimum. It leaves alone
    all but the first `searched[i]` columns of view i.
    """

    def __init__(
        self,
        white: list[Array],
        team: Workers,
        tol: float = np.inf,
        searched: list[int] | None = None,
    ) -> None:
        self.white, self.team, self.tol = white, team, tol
        self.n_samples, self.n_views = len(white[0]), len(white)
        self.widths = np.array([Z.shape[1] for Z in white])
        self.width = int(self.widths.max())
        self.members = np.arange(self.width) < self.widths[:, None]  # (n_views, width)
        self.searched = np.array(searched or self.widths)
        self.free = np.arange(self.width) < self.searched[:, None]
        self.unstored: Array | None = None  # the rotations of the latest `glance`
        self._cut(np.float64 if tol < SINGLE_TOL else np.float32)

    def use_double(self) -> bool:
        """Switch to double precision; return whether that is a change."""
        change = self.real is not np.float64
        if change:
            self._cut(np.float64)
        return change

    def thinned(self) -> list["Sample"]:
        """Return a sample of every few rows for a first search, if that saves time."""
        enough = max(50 * self.width, 2 * TILE_SIZE // self.members.size)
        stride = self.n_samples // enough
        if stride < 2:
            return []

        def thin(Z: Array) -> Array:
            Z = Z[::stride] - Z[::stride].mean(axis=0)
            variances, axes = np.linalg.eigh(Z.T @ Z / len(Z))
            return Z @ (axes / np.sqrt(variances.clip(1e-6)) @ axes.T)  # turns nothing

        white = self.team.map(thin, self.white)
        return [Sample(white, self.team, self.tol, self.searched.tolist())]

    def rotate(self, rotations: Array, sums: OfTile = len) -> Array:
        """Rotate the views into sources, and return the mean of their `sums`."""
        rotations, self.unstored = rotations.astype(self.real), None
        return self._mean(
            lambda j: sums(np.matmul(rotations, self.tiles[j], out=self.sources[j]))
        )

    def glance(self, rotations: Array, sums: OfTile) -> Array:
        """Like `rotate`, but faster, as no source is stored until `mean` needs it."""
        self.unstored = rotations = rotations.astype(self.real)
        return self._mean(lambda j: sums(rotations @ self.tiles[j]))

    def mean(self, sums: OfTile) -> Array:
        """Return the mean of other `sums` of the latest sources."""
        if self.unstored is not None:
            return self.rotate(self.unstored, sums)
        return self._mean(lambda j: sums(self.sources[j]))

    def correlations(self) -> Array:
        """Correlate those sources within each group: (width, n_views, n_views)."""
        return self.mean(lambda y: y.swapaxes(0, 1) @ y.transpose(1, 2, 0))

    def _mean(self, of_index: Callable[[int], Any]) -> Array:
        def run(chunk: range) -> Array:
            total = np.asarray(of_index(chunk[0]), float, order="C")
            for j in chunk[1:]:
                _add(total.ravel(), np.ravel(of_index(j)))
            return total

        return reduce(iadd, self.team.map(run, self.chunks)) / self.n_samples

    def _cut(self, real: type[np.floating]) -> None:
        """Make tiles of shape (n_views, width, rows), with zeros for absent sources."""
        # The cuts depend on the data's shape alone, and so does the order of all sums.
        stacked = self.n_views * self.width
        longest = max(min(TILE_SIZE // stacked, PRODUCT // self.width**2), 384)
        count = -(-self.n_samples // longest)
        if count > 1:
            count += count % 2  # an even number is easier to share
        edges = np.linspace(0, self.n_samples / 32, count + 1).astype(int) * 32
        edges[-1] = self.n_samples

        def blank() -> list[Array]:
            memory = np.zeros(stacked * self.n_samples + 16, real)
            skip = -memory.ctypes.data % 64 // memory.itemsize  # to start a cache line
            parts = np.split(memory[skip:], stacked * edges[1:])[:-1]
            return [part.reshape(self.n_views, self.width, -1) for part in parts]

        def fill(chunk: range) -> None:
            for j in chunk:
                for view, Z in zip(self.tiles[j], self.white, strict=True):
                    view[: Z.shape[1]] = Z[edges[j] : edges[j + 1]].T

        # The chunks get ever shorter, so that the threads finish together.
        ends = np.rint(count * np.sin(np.linspace(0, np.pi / 2, MAX_CHUNKS + 1)))
        self.chunks = [range(*pair) for pair in pairwise(np.unique(ends).astype(int))]
        self.real = real
        self.tiles, self.sources = blank(), blank()
        self.team.map(fill, self.chunks)
