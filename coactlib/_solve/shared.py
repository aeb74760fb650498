"""The shared term: how strongly the sources of one group depend on each other.

Each source is described by its value y and its size r = sqrt(1 + y^2). With
v = Var(r) + RIDGE, two sources i and j of a group can be linked in three ways:

    c    = E[y_i y_j]                                        correlation
    e    = (Cov(r_i, r_j) - IMPLIED c^2) / sqrt(v_i v_j)     coactivation
    f_ij = Cov(y_i, r_j) / sqrt(v_j)                         a value follows a size

With n views, the shared term is the sum over their pairs of

    CORRELATION_WEIGHT c^4 / (c^2 + c0^2) / (n - 1)
    + (e^2 + f_ij^2 + f_ji^2) / (2 sqrt(n - 1)).

The first part grows as c^2 for a correlation well above c0, and is about 0 for one that
chance would give. A source has n - 1 partners but one own term, which the sampling
noise of plain sums would drown. Section 11.5 of the book derives each part.
"""

import numpy as np

from .._base.views import Array

# With less, noisy sensors win over a weak source that they share. More costs precision.
CORRELATION_WEIGHT = 6
MARGIN = 2.5  # c0 over the largest correlation that CCA finds in pure noise
IMPLIED = 0.163  # the sizes of two Gaussians have a covariance of about this times c^2
RIDGE = 0.15  # as if r were measured with noise: sizes that hardly vary count little


def shared_terms(S: Array, widths: Array, n_samples: int) -> tuple[float, Array]:
    """Return the sum of the groups' shared terms, and its derivative by `S`.

    Parameters
    ----------
    S : ndarray of shape (n_groups, 2 * n_views, 2 * n_views)
        Each group's covariance of its values y, and then its sizes r.
    widths : ndarray of shape (n_views,)
        The dimensions that are searched in each view.
    n_samples : int
    """
    n = len(widths)
    y, r = slice(n), slice(n, None)
    c0 = MARGIN * np.add.outer(widths**0.5, widths**0.5) / n_samples**0.5
    between = S * np.tile(1 - np.eye(n), (2, 2))  # no view is paired with itself
    v = np.einsum("kii->ki", S[:, r, r]) + RIDGE
    scale_f = 1 / np.sqrt(v[:, None])
    scale_e = scale_f * scale_f.mT

    c = between[:, y, y]
    e = (between[:, r, r] - IMPLIED * c**2) * scale_e
    f = between[:, y, r] * scale_f
    trust = c**2 / (c**2 + c0**2)
    weight_c, weight_r = CORRELATION_WEIGHT / (n - 1), 1 / (n - 1) ** 0.5
    pairs = weight_c * trust * c**2 + weight_r * (e**2 + f**2 + f.mT**2) / 2

    # Every pair appears twice in S, as (i, j) and (j, i), hence the halves below.
    slopes = np.empty_like(S)
    slopes[:, r, r] = weight_r * e * scale_e
    slopes[:, y, y] = 2 * weight_c * c * trust * (2 - trust)
    slopes[:, y, y] -= 2 * IMPLIED * c * slopes[:, r, r]
    slopes[:, y, r] = weight_r * f * scale_f
    slopes[:, r, y] = slopes[:, y, r].mT
    np.einsum("kii->ki", slopes[:, r, r])[:] = -weight_r * (e**2 + f**2).sum(axis=1) / v
    return pairs.sum() / 2, slopes / 2
