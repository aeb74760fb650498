"""Problems with known truth, for the benchmark and the tests."""

from collections.abc import Callable
from functools import partial

import numpy as np

from coactlib import metrics
from coactlib._stats import Array
from coactlib.datasets import Mixture, make_coactivated

_regime = partial(make_coactivated, n_samples=5000, n_components=8, condition=5)

# Each takes random_state=.
REGIMES: dict[str, Callable[..., Mixture]] = {
    "paper's, n = 3": partial(_regime, n_samples=10_000, n_components=4),
    "paper's, n = 5": partial(_regime, n_views=5),
    "t(5), n = 3": partial(_regime, sources="student"),
    "t(12), n = 8": partial(_regime, sources="student", nu=12, n_views=8),
    "t(5), every ρ 0.7": partial(_regime, sources="student", correlations=0.7),
    "Gaussian, ρ 0.9 to 0.2": partial(
        _regime, sources="gaussian", correlations=np.linspace(0.9, 0.2, 8)
    ),
    "light tails": partial(_regime, sources="uniform"),
    "mixed": partial(
        _regime,
        sources=["gaussian"] * 3 + ["student"] * 3 + ["uniform"] * 2,
        correlations=[0.8, 0.6, 0.4, 0, 0, 0, 0, 0],
    ),
}


def is_right(
    components: list[Array], truth: Mixture, n_shared: int | None = None
) -> bool:
    """Tell whether all views are separated (joint ISI < 0.1) and rightly coupled."""
    isi = metrics.joint_isi(components, truth.mixing, n_shared=n_shared)
    coupled = metrics.coupling_accuracy(components, truth.mixing, n_shared=n_shared)
    return isi < 0.1 and coupled == 1
