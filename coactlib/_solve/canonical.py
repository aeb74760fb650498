"""The linear algebra of CCA: from white views to their most correlated directions."""

import numpy as np

from .._stats import Array, divisors, row_blocks, standardise
from .._threads import parallel_mean
from .._whiten import View, lanczos


def shrinker(view: View) -> Array:
    """Return the matrix that whitens the shrunk covariance of white coordinates.

    The view's `ridge` is its shrinkage.
    """
    # In white coordinates, diag(C) becomes F @ F.T, with F = filters * std. Unless PCA
    # has turned them, that is diagonal already: the inverse of the loadings' squares.
    loadings = view.mixing / divisors(view.std)[:, None]
    axes, gains = np.eye(view.rank), 1 / np.linalg.norm(loadings, axis=0)
    if view.keep is not None:
        axes, gains, _ = np.linalg.svd(view.filters * view.std, full_matrices=False)
    return (axes / np.sqrt(1 - view.ridge + view.ridge * gains**2)).T


def directions(white: list[Array], count: int) -> tuple[list[Array], Array]:
    """Return each view's canonical directions as rows, shape (count, rank_i).

    Also return the singular values or eigenvalues, of all directions.
    """
    stacked, edges = _stacked_covariance(white)
    if len(white) == 2:
        cross = stacked[edges[0] :, : edges[0]].T
        left, values, right = np.linalg.svd(cross, full_matrices=False)
        return [left.T[:count], right[:count]], values
    values, vectors = np.linalg.eigh(stacked)
    parts = np.split(vectors[:, ::-1][:, :count], edges)
    for part in parts:  # a view with no part in a component gets any direction
        absent = np.flatnonzero(np.linalg.norm(part, axis=0) < 1e-12)
        part[:, absent] = np.linalg.svd(part).U[:, ::-1][:, : len(absent)]
    return [part.T for part in parts], values


def first_correlation(white: list[Array]) -> float:
    """Return the first canonical correlation alone, which is much quicker."""
    stacked, edges = _stacked_covariance(white)
    _, leading = lanczos(stacked, 1, known=stacked[:, :0], tol=1e-3)
    return correlation(white, np.split(leading[:, 0], edges))


def correlation(white: list[Array], weights: list[Array]) -> float:
    """Correlate one weighted sum of each view.

    For more than two views, return the common correlation that would give their matrix
    of correlations the same largest eigenvalue.
    """
    sums = standardise(np.array(list(map(np.dot, white, weights))), axis=1)
    largest = np.linalg.eigvalsh(sums @ sums.T)[-1] / sums.shape[1]
    return float(np.clip((largest - 1) / (len(white) - 1), 0, 1 - 1e-12))


def _stacked_covariance(white: list[Array]) -> tuple[Array, Array]:
    """Return the lower triangle of the covariance of the views, side by side.

    Also return the column at which each view after the first begins.
    """
    edges = np.cumsum([Z.shape[1] for Z in white])
    stacked, blocks = np.eye(edges[-1]), row_blocks(len(white[0]), edges[0], edges[-1])
    parts = [slice(end - Z.shape[1], end) for Z, end in zip(white, edges, strict=True)]

    def sums(rows: slice) -> Array:
        return white[i][rows].T @ white[j][rows]

    for i, j in zip(*np.tril_indices(len(white), -1), strict=True):
        stacked[parts[i], parts[j]] = parallel_mean(sums, blocks, len(white[0]))
    return stacked, edges[:-1]
