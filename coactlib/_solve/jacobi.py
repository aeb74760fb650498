"""Joint diagonalisation by plane rotations (Cardoso and Souloumiac, 1996)."""

from typing import NamedTuple

import numpy as np

from .._base.views import Array
from .compiled import kernel
from .quasi_newton import Watcher


class Sweep(NamedTuple):
    """Where a sweep over all pairs has led."""

    rotation: Array
    n_iter: int
    converged: bool


def diagonalise(matrices: Array, tol: float, max_iter: int, watch: Watcher) -> Sweep:
    """Find the rotation Q that makes every ``Q @ C @ Q.T`` most nearly diagonal.

    `matrices` are symmetric, of shape (count, width, width). The search starts from the
    first one's eigenvectors, so it does not depend on the coordinates.
    """
    rotation = np.linalg.eigh(matrices[0]).eigenvectors.T.copy()
    entries = np.moveaxis(rotation @ matrices @ rotation.T, 0, 2).copy()
    for n_iter in range(1, max_iter + 1):
        angles = _sweep(entries, rotation)
        sweep = Sweep(rotation, n_iter, bool(abs(angles).max() < tol))
        watch(angles)  # the gradient, in units of the curvature
        if sweep.converged:
            break
    return sweep


@kernel
def _sweep(C: Array, rotation: Array) -> Array:
    """Turn each pair by its best angle, in place; C is (width, width, count).

    Only the upper triangle of C is read and kept up to date.
    """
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

            for j in range(count):
                kk, km, mm = C[k, k, j], C[k, m, j], C[m, m, j]
                C[k, k, j] = cos**2 * kk + 2 * cos * sin * km + sin**2 * mm
                C[m, m, j] = kk + mm - C[k, k, j]
                C[k, m, j] = (cos**2 - sin**2) * km - cos * sin * (kk - mm)
            for i in range(width):
                if i != k and i != m:
                    _turn(C[min(i, k), max(i, k)], C[min(i, m), max(i, m)], cos, sin)
            _turn(rotation[k], rotation[m], cos, sin)
    return angles


@kernel
def _turn(a: Array, b: Array, cos: float, sin: float) -> None:
    for j in range(len(a)):
        a[j], b[j] = cos * a[j] + sin * b[j], cos * b[j] - sin * a[j]
