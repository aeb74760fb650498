"""How often each method is right, and how much it finds in real recordings."""

import numpy as np
from threadpoolctl import threadpool_limits

from coactlib.metrics import joint_isi

from . import recordings
from .methods import METHODS
from .problems import REGIMES, is_right

DATA_SETS = 20
CONTENDERS = [
    "coactlib",
    "coactlib, student",
    "coactlib, sqrt",
    "the paper's FastISA",
    "FastICA + matching",
    "permica",
    "cca-zoo MCCA",
    "IVA-G",
    "IVA-L-SOS",
]


def recording(name: str) -> dict[str, float]:
    """Return each method's held-out dependence, or NaN if it does not apply."""
    split, peer = recordings.RECORDINGS[name](), np.nan
    if len({X.shape for X in split.train}) == 1:
        with threadpool_limits(1):
            peer = recordings.held_out(METHODS["multiviewica"](split.train), split)
    return {
        "coactlib": recordings.by_default(split),
        "CCA": recordings.by_cca(split),
        "ICA + matching": recordings.by_ica(split),
        "multiviewica": peer,
        "Random + matching": recordings.by_chance(split),
    }


def regime(name: str) -> dict[str, tuple[int, float]]:
    """Return each method's count of right fits, and its median ISI among them."""
    errors: dict[str, list[float]] = {method: [] for method in CONTENDERS}
    for seed in range(DATA_SETS):
        truth = REGIMES[name](random_state=seed)
        for method in CONTENDERS:
            with threadpool_limits(1):  # at these sizes, more only slow the peers
                filters = METHODS[method](truth.views)
            if is_right(filters, truth):
                errors[method].append(joint_isi(filters, truth.mixing))
    return {
        method: (len(found), float(np.median(found)) if found else np.nan)
        for method, found in errors.items()
    }
