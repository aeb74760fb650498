"""Joint diagonalisation by plane rotations (Cardoso and Souloumiac, 1996)."""

import numpy as np

from .._stats import Array
from . import kernels, lbfgs


def diagonalise(matrices: Array, settings: lbfgs.Settings) -> tuple[Array, int, bool]:
    """Find the rotation Q that makes every ``Q @ C @ Q.T`` most nearly diagonal.

    `matrices` are symmetric, of shape (count, width, width). The search starts from the
    first one's eigenvectors, so it does not depend on the coordinates.

    Return Q, the number of sweeps over all pairs, and whether they converged.
    """
    rotation = np.linalg.eigh(matrices[0]).eigenvectors.T.copy()
    entries = np.moveaxis(rotation @ matrices @ rotation.T, 0, 2).copy()
    for n_iter in range(1, settings.max_iter + 1):
        angles = _sweep(entries, rotation)
        settings.watch(angles)  # the gradient, in units of the curvature
        if abs(angles).max() < settings.tol:
            return rotation, n_iter, True
    return rotation, n_iter, False


@kernels.kernel
def _sweep(C: Array, rotation: Array) -> Array:
    """Turn each pair by its best angle, in place; C is (width, width, count)."""
    width, _, count = C.shape
    angles = np.zeros((width, width))
    for k in range(width):
        for m in range(k + 1, width):
            along = across = 0.0
            for j in range(count):
                gap, off = C[k, k, j] - C[m, m, j], 2 * C[k, m, j]
                along += gap**2 - off**2
                across += 2 * gap * off
            angles[k, m] = np.arctan2(across, along) / 4
            cos, sin = np.cos(angles[k, m]), np.sin(angles[k, m])
            _turn(C[k].ravel(), C[m].ravel(), cos, sin)  # the two rows of every matrix
            for i in range(width):  # and then its two columns
                _turn(C[i, k], C[i, m], cos, sin)
            _turn(rotation[k], rotation[m], cos, sin)
    return angles


@kernels.kernel
def _turn(a: Array, b: Array, cos: float, sin: float) -> None:
    for j in range(len(a)):
        a[j], b[j] = cos * a[j] + sin * b[j], cos * b[j] - sin * a[j]
