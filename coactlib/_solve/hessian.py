"""The part of the Hessian that is cheap to measure, and to divide by.

If the groups are independent, then at the solution an angle interacts only with the
angles between the same two groups in the other views. So the Hessian falls into one
small block for each pair of groups (k, m). Its entry for the views i and j is

    E[slope[i, j, k] y[i, m] y[j, m]] + E[slope[i, j, m] y[i, k] y[j, k]],

less ``cross[i, k, k] + cross[i, m, m]`` if i = j. Here ``slope[i, j, k]`` is the
derivative of ``score[i, k]`` by ``y[j, k]``. For one view this is Section 5.4.
"""

import numpy as np

from .._stats import Array
from .._threads import parallel_map
from .objective import Point, pairs


class Hessian:
    """The blocks at one point, each held as its eigenvalues and eigenvectors.

    Attributes
    ----------
    rotations : ndarray of shape (n_views, width, width)
        Where they were measured.
    values : ndarray of shape (n_pairs, n_views)
        The curvature along each of a block's axes.
    vectors : ndarray of shape (n_pairs, n_views, n_views)
        Those axes, as columns. They are 0 in a view that cannot turn the pair.
    """

    def __init__(self, point: Point) -> None:
        sample, coupled = point.objective.sample, point.loss.coupled
        self.rotations = point.rotations

        def sums(y: Array) -> Array:
            """Return the sums of slope y y: (width, width) for each pair of views."""
            products = []
            for j, slopes in enumerate(point.loss.slopes(y)):
                products.append(slopes @ (y[j:] * y[j] if coupled else y * y).mT)
            return np.vstack(products)

        n, (k, m) = sample.n_views, pairs(sample.width)
        means = sample.mean(sums, point.rotations)
        j, i = np.triu_indices(n) if coupled else np.diag_indices(n)
        blocks = np.zeros((len(k), n, n))  # only their lower triangles are filled
        blocks[:, i, j] = (means[:, k, m] + means[:, m, k]).T
        own = np.einsum("ikk->ki", point.loss.cross)
        blocks -= (own[k] + own[m])[..., None] * np.eye(n)
        can_turn = sample.searched.T[m]  # the views that hold both groups
        blocks *= can_turn[:, None] & can_turn[..., None]

        values, vectors = np.einsum("pii->pi", blocks), np.eye(n)
        if coupled:  # in halves, which two threads can share
            parts = parallel_map(np.linalg.eigh, np.array_split(blocks, 2))
            values, vectors = map(np.concatenate, zip(*parts, strict=True))
        # With the pairs next to each other in memory, `solve` is several times faster.
        self.values = np.asfortranarray(values)
        self.vectors = np.asfortranarray(vectors * can_turn[..., None])

    def solve(self, angles: Array, floor: Array | float) -> Array:
        """Divide a flat vector of angles by the blocks.

        Each eigenvalue is first made positive and at least `floor`. So the result is
        finite, and its negative leads downhill even far from a minimum.
        """
        angles = np.asfortranarray(angles.reshape(self.values.shape))
        along_axes = np.einsum("pia,pi->pa", self.vectors, angles)
        along_axes /= np.sqrt(self.values**2 + floor**2)
        return np.einsum("pia,pa->pi", self.vectors, along_axes).ravel()
