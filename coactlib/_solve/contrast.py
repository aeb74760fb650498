"""The default objective: each source's own term, plus each group's shared term.

This is Eq. (11.17) of the book. `ICA` maximises the own terms alone. Both terms are
small functions of a few means over the rows, of each source's value y and its *size*
r = sqrt(1 + y^2). So the gradient takes two sweeps. The first measures those means,
which gives the contrast and its derivatives by them. The second carries the derivatives
back to each row by the chain rule, which gives the score.
"""

from collections.abc import Iterator

import numpy as np

from .._stats import Array
from . import kernels, student, tiles
from .objective import Loss, Objective, Point

OWN_WEIGHT = 0.5  # more neglects the couplings of real data; less costs precision

# The own term (Section 5.5; its constants are in Section L.1)
# The variances of r and y / r for a standard normal y, less what 1, y and y^2 explain.
VARIANCES = np.array([0.0056954596421, 0.0252187882793])[:, None, None]
SKEW_WEIGHT = 1 / 3  # 0.4 can mix a rhythm with its harmonic, and 0.25 binary sources
KNEE = 0.008  # the book's J_0: well beyond it, the own term grows as a square root

# The shared term (Sections 11.5 and L.6)
# With less, noisy sensors win over a weak source that they share. More costs precision.
CORRELATION_WEIGHT = 6
MARGIN = 2.5  # c0 is this times the largest correlation that CCA finds in pure noise
IMPLIED = 0.163  # the sizes of two Gaussians have a covariance of about this times c^2
RIDGE = 0.15  # as if r were measured with noise: sizes that hardly vary count little

Measured = tuple[float, Array, Array]  # see `Contrast.measure`


def tails_and_skew(sample: tiles.Sample, rotations: Array) -> Array:
    """Measure two moments of every source; the shape is (2, n_views, width).

    The *tails* are E[r] less a Gaussian's, and negative if heavy. The *skew* is
    E[y / r].
    """
    return sample.mean(kernels.own_sums, rotations) * sample.present


def negentropies(moments: Array) -> Array:
    """Return J for each source, from its tails and skew.

    Negentropy is about half the sum of their squares, each divided by its variance
    under a Gaussian (Hyvärinen, 1998). J is that, with less weight on the skew.
    """
    tails, skew = moments**2 / VARIANCES
    return (tails + SKEW_WEIGHT * skew) / 2


def flattening(moments: Array) -> Array:
    """Return the own term's derivative by J: 1 for a Gaussian, and less for others."""
    return 1 / np.sqrt(1 + 2 * negentropies(moments) / KNEE)


def own_terms(moments: Array) -> tuple[Array, Array]:
    """Return each source's own term, and its derivatives by the tails and skew.

    The own term is sqrt(KNEE^2 + 2 KNEE J) - KNEE. Near a Gaussian it equals J. Far
    from one it grows as the root of J, so that no sparse source outweighs all else.
    """
    factors = flattening(moments)
    by_moments = factors * moments / VARIANCES
    by_moments[1] *= SKEW_WEIGHT
    return KNEE / factors - KNEE, by_moments


def shared_terms(S: Array, widths: Array, n_samples: int) -> tuple[float, Array]:
    """Return the sum of the groups' shared terms, and its derivative by `S`.

    With u = Var(r) + RIDGE, two sources i and j of a group can be linked in three ways:

        c    = E[y_i y_j]                                        correlation
        e    = (Cov(r_i, r_j) - IMPLIED c^2) / sqrt(u_i u_j)     coactivation
        f_ij = Cov(y_i, r_j) / sqrt(u_j)                         a value follows a size

    With n views, the shared term is the sum over their pairs of

        CORRELATION_WEIGHT c^4 / (c^2 + c0^2) / (n - 1)
        + (e^2 + f_ij^2 + f_ji^2) / (2 sqrt(n - 1)).

    The first part grows as c^2 for a correlation well above c0, and is about 0 for one
    that chance would give. The divisions are there because a source has n - 1 partners
    but only one own term. Without them, the sampling noise of the pairs would drown it.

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
    u = np.einsum("kii->ki", S[:, r, r]) + RIDGE
    scale_f = 1 / np.sqrt(u[:, None])
    scale_e = scale_f * scale_f.mT

    c = between[:, y, y]
    e = (between[:, r, r] - IMPLIED * c**2) * scale_e
    f = between[:, y, r] * scale_f
    trust = c**2 / (c**2 + c0**2)
    weight_c, weight_r = CORRELATION_WEIGHT / (n - 1), 1 / (n - 1) ** 0.5
    pairs = weight_c * trust * c**2 + weight_r * (e**2 + f**2 + f.mT**2) / 2

    # Differentiate the pair (i, j) by each covariance that it uses.
    by_S = np.empty_like(S)
    by_S[:, r, r] = weight_r * e * scale_e  # by Cov(r_i, r_j), through e
    by_S[:, y, y] = 2 * weight_c * c * trust * (2 - trust)  # by c, directly
    by_S[:, y, y] -= 2 * IMPLIED * c * by_S[:, r, r]  # and through e
    by_S[:, y, r] = weight_r * f * scale_f  # by Cov(y_i, r_j), through f
    by_S[:, r, y] = by_S[:, y, r].mT
    sizes = np.arange(n, 2 * n)  # by Var(r_i), through the u_i in all its e and f
    by_S[:, sizes, sizes] = -weight_r * (e**2 + f**2).sum(axis=1) / u
    # Every pair was counted twice, as (i, j) and as (j, i).
    return pairs.sum() / 2, by_S / 2


class Contrast(Objective):
    """The own terms, weighted, plus the shared terms."""

    def measure(self, rotations: Array) -> Measured:
        """Make the first sweep. Return the contrast, and its derivatives by the means.

        With z for a group's values y and then its sizes r, those derivatives are

        by_products : ndarray of shape (width, 2 n_views, 2 n_views)
            By the mean of z z'.
        by_moments : ndarray of shape (2, n_views, width)
            By each source's tails and skew.
        """
        sample, n = self.sample, self.sample.n_views
        moments, products = sample.mean(
            lambda y: (kernels.own_sums(y), kernels.pair_sums(y)), rotations
        )
        own, own_by_moments = own_terms(moments * sample.present)

        # The kernels subtract a constant from each size, which changes no covariance.
        # The mean of what is left is the tails, and the mean of y is 0.
        means = np.hstack([np.zeros((sample.width, n)), moments[0].T])
        S = products - means[:, :, None] * means[:, None]  # the covariance of z
        shared, by_products = shared_terms(S, sample.n_searched, sample.n_samples)

        by_moments = OWN_WEIGHT * own_by_moments
        # S depends on the mean sizes too, through the product that was subtracted.
        by_moments[0] -= 2 * np.einsum("kij,kj->ik", by_products[:, n:], means)
        return OWN_WEIGHT * own.sum() + shared, by_products, by_moments

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Make both sweeps. The loss is the negative of the contrast."""
        return _second_sweep(self.sample, rotations, self.measure(rotations))

    def describe(self, point: Point) -> dict[str, Array]:
        """Describe each group's tails by the Student density that fits it best."""
        return {"nu": student.fit_nu(self.sample, point.rotations)}


class Negentropy(Objective):
    """The own terms alone, which is ICA of each view."""

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Make the same two sweeps as `Contrast`, with nothing shared.

        To use its kernels, we pose as one view in which every source is a group of its
        own. The derivatives by a group's 2 x 2 products are then all 0.
        """
        own, by_moments = own_terms(tails_and_skew(self.sample, rotations))
        measured = own.sum(), np.zeros((own.size, 2, 2)), by_moments.reshape(2, 1, -1)
        return _second_sweep(self.sample, rotations, measured)


def _second_sweep(sample: tiles.Sample, rotations: Array, measured: Measured) -> Loss:
    """Go from a contrast's derivatives by the means to its loss's by the rotations."""
    value, by_products, by_moments = measured
    M = np.ascontiguousarray(-2 * by_products, sample.real)
    weights = np.ascontiguousarray(-by_moments, sample.real)
    _, n, n_groups = weights.shape  # for ICA, n is 1 and every source is a group

    def score(y: Array) -> Array:
        return kernels.score(M, weights, y.reshape(n, n_groups, -1)).reshape(y.shape)

    def slopes(y: Array) -> Iterator[Array]:
        for j in range(n):
            of_groups = kernels.slopes(M, weights, y.reshape(n, n_groups, -1), j)
            yield of_groups.reshape(-1, *y.shape[1:])

    cross = sample.mean(lambda y: score(y) @ y.mT, rotations)
    return Loss(-value, cross, score, slopes, coupled=n > 1)
