"""Views on which `coupling_test` must stay quiet, and some on which it must not."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import signal

from coactlib import CCA, CoactivatedICA, coupling_test
from coactlib._stats import Array
from coactlib.datasets import make_coactivated

ESTIMATORS = [CoactivatedICA(verbose=False), CCA()]
NULL_DATA_SETS, WEAK_DATA_SETS, HIDDEN_DATA_SETS = 1000, 200, 20

ROWS = 4000
TIME = np.linspace(0, 1, ROWS)[:, None]
TRIALS, PEOPLE = np.arange(ROWS) // 50, np.arange(ROWS) % (ROWS // 4)

# Changes the sources of two views, shape (2, ROWS, 3), before they are mixed.
Change = Callable[[Array, np.random.Generator], Array]


def independent(seed: int, n_samples: int = 2000) -> list[Array]:
    """Three independent views of t(3) sources."""
    return make_coactivated(
        n_samples, n_components=0, widths=3, private="student", random_state=seed
    ).views


def slow_envelopes(seed: int, n_samples: int = 2000) -> list[Array]:
    """Three independent views, whose log-envelopes have a time constant of 50 rows."""
    rng = np.random.default_rng(seed)
    decay = np.exp(-1 / 50)
    log_envelope = rng.normal(size=(n_samples, 3, 3))
    for t in range(1, n_samples):
        log_envelope[t] = (
            decay * log_envelope[t - 1] + (1 - decay**2) ** 0.5 * log_envelope[t]
        )
    sources = np.exp(0.7 * log_envelope) * rng.normal(size=log_envelope.shape)
    return [sources[:, i] @ rng.normal(size=(3, 3)) for i in range(3)]


def unrelated_third(seed: int, n_samples: int = 2000) -> list[Array]:
    """Two coupled views, and a third that has nothing to do with them."""
    views = make_coactivated(n_samples, n_components=3, random_state=seed).views
    return [*views[:2], np.random.default_rng(seed).permutation(views[2])]


def two_views(seed: int, *changes: Change) -> list[Array]:
    """Two views of three independent t(5) sources, changed in turn and then mixed."""
    rng = np.random.default_rng(seed)
    sources = rng.standard_t(5, (2, ROWS, 3)) * np.sqrt(3 / 5)
    for change in changes:
        sources = change(sources, rng)
    return list(sources @ np.linalg.qr(rng.normal(size=(2, 3, 3))).Q)


def drift(sources: Array, rng: np.random.Generator) -> Array:
    """Both views' gains triple."""
    return sources * 3**TIME


def trend(sources: Array, rng: np.random.Generator) -> Array:
    """Every source climbs or falls, by about 5 SD."""
    return sources + TIME * rng.normal(0, 5, (2, 1, 3))


def sessions(sources: Array, rng: np.random.Generator) -> Array:
    """Ten sessions, each with one gain for both views and an offset for each source."""
    gains, offsets = rng.lognormal(0, 0.5, (10, 1)), rng.normal(0, 2, (2, 10, 3))
    session = np.arange(ROWS) * 10 // ROWS
    return sources * gains[session] + offsets[:, session]


def padding(sources: Array, rng: np.random.Generator) -> Array:
    """The last 5% to 25% of the rows are zero."""
    return sources * (rng.uniform(0.75, 0.95) > TIME)


def glitches(sources: Array, rng: np.random.Generator, count: int = 1) -> Array:
    """Rows at about 50 SD, in every source of both views."""
    spikes = np.zeros_like(sources)
    spikes[:, rng.choice(ROWS, count, replace=False)] = rng.normal(0, 50, (2, count, 3))
    return sources + spikes


def rare_events(sources: Array, rng: np.random.Generator) -> Array:
    """Each source is zero in 99% of its rows."""
    return abs(sources) * (rng.random(sources.shape) < 0.01)


def smooth(sources: Array, rng: np.random.Generator) -> Array:
    """Keep 400 rows, with no period shorter than ten, as in a filtered brain scan."""
    return signal.sosfilt(signal.butter(4, 0.2, output="sos"), sources, axis=1)[
        :, -400:
    ]


def evoked(sources: Array, rng: np.random.Generator) -> Array:
    """Every trial repeats a wave of about 2 SD, and a burst of noise."""
    phase = np.arange(ROWS)[:, None] % 50 / 50
    bump = np.exp(-(((phase - 0.4) / 0.15) ** 2))
    wave = bump * np.sin(20 * phase) * rng.normal(0, 2, (2, 1, 3))
    return sources * (1 + bump) + wave


def related(sources: Array, rng: np.random.Generator) -> Array:
    """Nine tenths of the variance is the person's, who has a row in each quarter."""
    return 0.9**0.5 * rng.permutation(sources, axis=1)[:, PEOPLE] + 0.1**0.5 * sources


def correlated(sources: Array, rng: np.random.Generator, rho: float = 0.5) -> Array:
    """The views' first sources have correlation `rho`."""
    sources[1, :, 0] = rho * sources[0, :, 0] + np.sqrt(1 - rho**2) * sources[1, :, 0]
    return sources


def coactive(
    sources: Array, rng: np.random.Generator, depth: float, memory: int = 1
) -> Array:
    """The first sources share exp(depth * g), with a new g every `memory` rows."""
    sources[..., 0] *= np.exp(depth * rng.normal(size=ROWS // memory)).repeat(memory)
    return sources


def rhythm(seed: int) -> list[Array]:
    """A noisy 12 Hz rhythm in three channels at 240 Hz, and its sine and cosine."""
    rng = np.random.default_rng(seed)
    angle = 2 * np.pi * 12 * np.arange(ROWS) / 240
    sources = rng.normal(size=(ROWS, 3))
    sources[:, 0] += 2.5 * np.sin(angle + rng.uniform(0, 2 * np.pi))
    return [sources @ rng.normal(size=(3, 3)), np.c_[np.sin(angle), np.cos(angle)]]


def two_classes(sources: Array, rng: np.random.Generator) -> Array:
    """The first sources are 3 SD higher in the second half of the rows."""
    return sources + (TIME > 0.5) * [3, 0, 0]


class Problem(NamedTuple):
    """Views from a seed, the options that a user would give, and the pairs to count."""

    make: Callable[[int], list[Array]]
    options: dict[str, Any] = {}
    pairs: tuple[list[int], list[int]] = ([0], [1])

    def pvalues(self, estimator: Any, seed: int, **options: Any) -> Array:
        """Return one data set's raw and adjusted p-values, shape (2, n_tests)."""
        test = coupling_test(estimator, self.make(seed), **self.options | options)
        both = np.array([test.pvalue, test.pvalue_adjusted])
        return both[:, :, *self.pairs].reshape(2, -1)

    def is_found(self, estimator: Any, seed: int) -> bool:
        """Tell whether a component is significant, and has the correlation to show."""
        test = coupling_test(estimator, self.make(seed), **self.options)
        return bool((abs(test.correlation[test.pvalue_adjusted <= 0.05]) > 0.3).any())


def _changed(*changes: Change, **options: Any) -> Problem:
    return Problem(lambda seed: two_views(seed, *changes), options)


NULLS = {
    "independent heavy tails": Problem(independent, pairs=([0, 0, 1], [1, 2, 2])),
    "slow independent envelopes": Problem(slow_envelopes, pairs=([0, 0, 1], [1, 2, 2])),
    "unrelated third view": Problem(unrelated_third, pairs=([0, 1], [2, 2])),
    "drifting gains": _changed(drift),
    "a trend": _changed(trend),
    "ten sessions": _changed(sessions),
    "zero padding": _changed(padding),
    "one shared glitch": _changed(glitches),
    "rare events": _changed(rare_events),
    "400 smooth rows": _changed(smooth),
    "an evoked response": _changed(evoked, groups=TRIALS),
    "four rows for each person": _changed(related, groups=PEOPLE),
}

# Correlations of 0.5 or more that a test can miss.
HIDDEN = {
    "a periodic coupling": Problem(rhythm),
    "a table sorted by class": _changed(two_classes, null="shuffle"),
    "beneath an evoked response": _changed(correlated, evoked, groups=TRIALS),
    "beside 30 glitches": _changed(correlated, partial(glitches, count=30)),
}

# Couplings in stationary rows, so weak that every null misses some.
WEAK = {
    "correlation 0.1": _changed(partial(correlated, rho=0.1)),
    "a shared envelope": _changed(partial(coactive, depth=0.35)),
    "a shared envelope that lasts 20 rows": _changed(
        partial(coactive, depth=0.35, memory=20)
    ),
}


def level(name: str) -> Array:
    """Return a null's p-values, shape (n_estimators, n_data_sets, 2, n_tests)."""
    seeds = range(NULL_DATA_SETS)
    return np.array([[NULLS[name].pvalues(e, s) for s in seeds] for e in ESTIMATORS])


def power(name: str) -> dict[str, float]:
    """Return how often each null finds a weak coupling, with `CoactivatedICA`."""

    def rejects(null: str, seed: int) -> bool:
        return WEAK[name].pvalues(ESTIMATORS[0], seed, null=null)[1].min() <= 0.05

    return {
        null: float(np.mean([rejects(null, seed) for seed in range(WEAK_DATA_SETS)]))
        for null in ("blocks", "shift")
    }


def found(name: str) -> list[int]:
    """Count the data sets in which each estimator's test finds a hidden coupling."""
    seeds = range(HIDDEN_DATA_SETS)
    return [sum(HIDDEN[name].is_found(e, seed) for seed in seeds) for e in ESTIMATORS]
