"""Ask whether long blocks of rows agree about a coupling.

Section 12.5 of the book gives the idea, and Section L.7 the safeguards and thresholds.
"""

import numpy as np
from scipy.fft import fft

from .._stats import ROUNDING, Array, energy, group_correlations, standardise
from .._validation import warn

BLOCKS = 16  # enough to measure their own scatter, and still long
SHORT = 25  # shorter blocks of a smooth signal are not independent, so we cut fewer
MIN_BLOCKS = 6
MIN_BLOCK_ROWS = 8  # in fewer, little is left once a line is removed
NEARLY_ALL = 0.9  # the share of a dependence that makes it too slow for the blocks


class Blocks:
    """Correlate the views within each block, and test the mean over the blocks."""

    def __init__(self, rows: int) -> None:
        count = np.clip(rows // SHORT, MIN_BLOCKS, BLOCKS)
        self.length = rows // count
        self.starts = np.arange(count) * self.length

    def features(self, sources: Array) -> Array:
        values = _levelled(self._cut(sources.T))
        energies = _levelled(energy(values))
        # A smooth signal less a line is loud at both ends of every block, in both
        # views. So we remove what the blocks have in common. Constant ones stay 0.
        own = energies - energies.mean(axis=1, keepdims=True)
        energies = _standard(own * energies.any(axis=-1, keepdims=True))
        return np.stack([values, energies], axis=1).reshape(len(values), 2, -1)

    def test(self, pairs: list[tuple[Array, Array]]) -> Array:
        """Adjust by Holm's method."""
        statistic = np.array([self._statistic(a, b) for a, b in pairs])
        raw = np.exp(-statistic / 2).clip(1e-300).ravel()
        order, adjusted = np.argsort(raw), np.empty(raw.size)
        adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(raw.size, 0, -1))
        both = np.reshape([raw, adjusted.clip(max=1)], (2, *statistic.shape))
        return np.array([statistic, *both])

    def _statistic(self, a: Array, b: Array) -> Array:
        """Return -2 log p for each component."""
        products = np.add.reduceat(a * b, self.starts, axis=-1)  # (k, 2, n_blocks)
        sums, count = products.sum(axis=-1), len(self.starts)
        # Hotelling's test, by how much of the products a shared mean explains.
        explained = np.vecdot(sums, np.linalg.pinv(products).sum(axis=1)) / count
        agreement = -(count - 2) * np.log((1 - explained).clip(1e-300))
        # Agreement can be tiny, as between rare events that never meet. So the sums
        # must also be large, beside what circular shifts within the blocks would give.
        first, second = (abs(fft(self._cut(x))) ** 2 for x in (a, b))
        variances = (first * second).sum(axis=(2, 3)) / self.length**2
        return np.minimum(agreement, (sums**2 / variances.clip(ROUNDING)).sum(axis=-1))

    def _cut(self, values: Array) -> Array:
        """Split the last axis into (n_blocks, length), dropping the rows left over."""
        whole = values[..., : len(self.starts) * self.length]
        return whole.reshape(*values.shape[:-1], -1, self.length)


class Differences(Blocks):
    """The block test on the differences between groups, taken two at a time.

    Whatever both groups repeat is gone from their difference.
    """

    def __init__(self, sizes: list[int]) -> None:
        # Two groups are compared only to the end of the shorter, so partners should be
        # of like size. Among those, neighbours are best, since they share any drift.
        order = np.argsort(-np.log2(sizes).round(), kind="stable")
        twos = order[: len(sizes) // 2 * 2].reshape(-1, 2)
        firsts, lengths = np.cumsum([0, *sizes])[twos], np.take(sizes, twos).min(axis=1)
        pairs = zip(firsts, lengths, strict=True)
        self.rows = np.hstack([two[:, None] + range(length) for two, length in pairs])
        # Make blocks of about equally many rows, but cut only between the pairs.
        edges = np.cumsum([0, *lengths])
        even = np.arange(BLOCKS) * edges[-1] / BLOCKS
        self.starts = np.unique(edges[np.searchsorted(edges, even, "right") - 1])
        self.length = edges[-1] // len(self.starts)  # on average
        self.whole_groups = len(self.starts) >= MIN_BLOCKS
        if not self.whole_groups:  # a few long differences are like any recording
            super().__init__(edges[-1])

    def features(self, sources: Array) -> Array:
        both = standard_features(sources)
        differences = both[..., self.rows[0]] - both[..., self.rows[1]]
        if self.whole_groups:  # levelling would erase what sets people apart
            return _standard(differences)
        return _levelled(self._cut(differences)).reshape(len(both), 2, -1)


def warn_slow(sources: list[Array], uncoupled: Array) -> None:
    """Name those `uncoupled` components whose dependence lies between long blocks."""
    blocks = (np.array_split(standard_features(S), BLOCKS, axis=-1) for S in sources)
    means = np.array([[block.mean(axis=-1) for block in view] for view in blocks])
    means = means.transpose(3, 2, 0, 1)  # (2, k, n_views, BLOCKS)
    between = means @ means.mT / BLOCKS
    total = group_correlations(sources), group_correlations(sources, energy)
    within = total - between
    # Chance gives a squared correlation about 1 / rows, which `between` must beat too.
    slow = np.triu(between**2, 1).sum(axis=(0, 2, 3))[uncoupled]
    fast = np.triu(within**2 + 1 / len(sources[0]), 1).sum(axis=(0, 2, 3))[uncoupled]
    if named := uncoupled[slow > NEARLY_ALL * (slow + fast)].tolist():
        warn(
            f"In components {named}, nearly all the dependence between the views lies "
            "between long blocks of rows, and the test does not count it. That is "
            "ambiguous: it may be drift, or a table that is sorted. If the rows are "
            "independent samples, pass null='shuffle'."
        )


def standard_features(sources: Array) -> Array:
    """Return sources (n_rows, k) and energies, standardised; shape (k, 2, n_rows)."""
    return _standard(np.stack([sources.T, energy(sources.T)], axis=1))


def _levelled(blocks: Array) -> Array:
    """Remove the mean and linear trend along the last axis, and scale what is left."""
    ramp = np.linspace(-1, 1, blocks.shape[-1])
    return _standard(blocks - (blocks @ ramp / (ramp @ ramp))[..., None] * ramp)


def _standard(values: Array) -> Array:
    """Standardise along the last axis values that come from sources of variance 1."""
    return standardise(values, axis=-1, unit=1)
