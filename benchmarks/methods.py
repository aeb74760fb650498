"""The contenders. Each maps a list of views to one matrix of filters for each view.

Peers keep their defaults, apart from a seed and the number of components.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from cca_zoo import linear
from independent_vector_analysis import iva_g, iva_l_sos
from multiviewica import multiviewica, permica
from picard import picard as _picard
from pyriemann.geometry.ajd import rjd
from scipy.optimize import linear_sum_assignment
from sklearn import cross_decomposition
from sklearn.decomposition import FastICA

from coactlib import CCA, ICA, SOBI, CoactivatedICA
from coactlib._stats import Array

Method = Callable[[list[Array]], list[Array]]


def coactivated(views: list[Array], **options: Any) -> list[Array]:
    """Fit `CoactivatedICA`."""
    return CoactivatedICA(verbose=False, **options).fit(views).components_


def cca(views: list[Array]) -> list[Array]:
    """Fit our `CCA`."""
    return CCA().fit(views).components_


def ica(views: list[Array]) -> list[Array]:
    """Fit our `ICA` with picard's tolerance, and so in double precision."""
    return [ICA(tol=1e-7, verbose=False).fit(X).components_ for X in views]


def sobi(views: list[Array]) -> list[Array]:
    """Fit our `SOBI` as tightly as pyRiemann does."""
    return [SOBI(tol=1e-8, verbose=False).fit(X).components_ for X in views]


def lagged_covariances(white: Array) -> Array:
    """Return the symmetric covariances at lags 1 to 12, which are `SOBI`'s default."""
    products = np.array([white[lag:].T @ white[:-lag] for lag in range(1, 13)])
    return (products + products.mT) / (2 * len(white))


def pyriemann(X: Array) -> Array:
    """Whiten in NumPy, and return the filters from pyRiemann's joint diagonaliser."""
    variances, axes = np.linalg.eigh(np.cov(X.T, bias=True))
    whitening = axes / np.sqrt(variances)
    rotation, _ = rjd(lagged_covariances((X - X.mean(axis=0)) @ whitening))
    return (whitening @ rotation).T


def fastica(X: Array) -> tuple[Array, Array]:
    """Return the filters and sources of scikit-learn's FastICA."""
    model = FastICA(random_state=0)
    sources = model.fit_transform(X)
    return model.components_, sources


def picard(X: Array) -> tuple[Array, Array]:
    """Return the filters and sources of picard."""
    whitening, rotation, sources = _picard(X.T, random_state=0)
    return rotation @ whitening, sources.T


def matched(
    separate: Callable[[Array], tuple[Array, Array]], views: list[Array]
) -> list[Array]:
    """Run ICA on each view, and match it to those before by the correlation of |s|."""
    filters, placed = [], np.zeros_like(views[0])
    for W, sources in map(separate, views):
        size = abs(sources)
        size = (size - size.mean(axis=0)) / size.std(axis=0)
        _, order = linear_sum_assignment(placed.T @ size, maximize=True)
        filters.append(W[order])
        placed += size[:, order]
    return filters


def multiview(solver: Callable[..., Any], views: list[Array]) -> list[Array]:
    """Fit one of the solvers of multiviewica."""
    centred = np.array([(X - X.mean(axis=0)).T for X in views])
    return list(solver(centred, random_state=0)[1])


def iva(solver: Callable[..., Any], views: list[Array]) -> list[Array]:
    """Fit one of the solvers of independent-vector-analysis."""
    np.random.seed(0)  # noqa: NPY002  (it takes no seed of its own)
    return list(solver(np.transpose(views))[0].transpose(2, 0, 1))


def zoo(model: type, views: list[Array]) -> list[Array]:
    """Fit one of cca-zoo's models."""
    return [W.T for W in model(n_components=views[0].shape[1]).fit(views).weights_]


def sklearn_cca(views: list[Array]) -> list[Array]:
    """Fit scikit-learn's CCA, whose filters apply to standardised columns."""
    model = cross_decomposition.CCA(views[0].shape[1]).fit(*views)
    rotations = [model.x_rotations_, model.y_rotations_]
    return [W.T / X.std(axis=0) for W, X in zip(rotations, views, strict=True)]


METHODS: dict[str, Method] = {
    "coactlib": coactivated,
    "coactlib, sqrt": partial(coactivated, density="sqrt"),
    "coactlib, student": partial(coactivated, density="student"),
    "coactlib CCA": cca,
    "coactlib ICA": ica,
    "coactlib SOBI": sobi,
    "pyRiemann": lambda views: [pyriemann(X) for X in views],
    "picard": lambda views: [picard(X)[0] for X in views],
    "the paper's FastISA": partial(
        coactivated, density="sqrt", solver="fastisa", init="random", realign=False
    ),
    "FastICA + matching": partial(matched, fastica),
    "picard + matching": partial(matched, picard),
    "permica": partial(multiview, permica),
    "multiviewica": partial(multiview, multiviewica),
    "IVA-G": partial(iva, iva_g),
    "IVA-L-SOS": partial(iva, iva_l_sos),
    "cca-zoo CCA": partial(zoo, linear.CCA),
    "cca-zoo MCCA": partial(zoo, linear.MCCA),
    "scikit-learn CCA": sklearn_cca,
}
