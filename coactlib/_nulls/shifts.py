"""Compare two views with what they become when the rows of one are displaced."""

import numpy as np
from scipy.fft import irfft, rfft

from .._stats import ROUNDING, Array
from .blocks import standard_features

MIN_SHUFFLES = 2_000


class Shifts:
    """Every circular shift of the second view; given `rng`, of shuffles of it."""

    features = staticmethod(standard_features)

    def __init__(self, rows: int, rng: np.random.Generator | None) -> None:
        count = -(-MIN_SHUFFLES // rows)
        self.orders = rng.permuted([np.arange(rows)] * count, axis=1) if rng else None

    def test(self, pairs: list[tuple[Array, Array]]) -> Array:
        """Adjust by Westfall and Young's step-down maximum statistics.

        Each test's draws are made twice, so that only one test's are ever held.
        """
        tests = [sources for a, b in pairs for sources in zip(a, b, strict=True)]
        observed = np.array([self._statistics(*test)[0] for test in tests])
        raw, adjusted = np.empty((2, len(tests)))
        order = np.argsort(observed)
        largest = np.zeros(1)  # in each draw, over this test and all weaker ones
        for at in order:
            draws = self._statistics(*tests[at])
            largest = np.maximum(largest, draws)
            reach = draws[0] * (1 - 1e-9)  # so that rounding cannot break a tie
            raw[at], adjusted[at] = np.mean(draws >= reach), np.mean(largest >= reach)
        adjusted[order[::-1]] = np.maximum.accumulate(adjusted[order[::-1]])
        return np.reshape([observed, raw, adjusted], (3, len(pairs), -1))

    def _statistics(self, a: Array, b: Array) -> Array:
        """Return one component's observed statistic, and then one for each draw."""
        # Every circular shift of a shuffle is another shuffle, and one FFT gives all.
        moved = b[:, None] if self.orders is None else b[:, self.orders]
        draws = irfft(rfft(a).conj()[:, None] * rfft(moved), a.shape[1]).reshape(2, -1)
        if self.orders is not None:
            draws = np.column_stack([np.vecdot(a, b), draws])
        squares = draws**2
        return (squares / squares.mean(axis=1, keepdims=True).clip(ROUNDING)).sum(0)
