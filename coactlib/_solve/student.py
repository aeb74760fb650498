"""The multivariate Student density, with a learned R and nu for each group.

`Student` learns both together with the rotations. `fit_nu` learns nu alone, for sources
that another objective has found.
"""

from functools import cache, partial

import numpy as np
from scipy.special import betaln, digamma, gammaln, zeta

from .._stats import Array, inverse_root
from .densities import numerical_slopes
from .objective import Loss, Objective, Point
from .tiles import Sample

NU_RANGE = (2.01, 1000.0)  # without a floor, rows of zeros make the likelihood infinite
JITTER = 1e-8  # variance of an imagined noise; it keeps R invertible if views coincide
NU_GRID = 2 + np.geomspace(NU_RANGE[0] - 2, NU_RANGE[1] - 2, 500)
LOG_LENGTHS = np.linspace(-10, 15, 500)  # of a group's squared Mahalanobis length


def _eta(nu: Array) -> Array:
    return np.log1p(2 / (nu - 2))


def _nu(eta: Array) -> Array:
    return 2 + 2 / np.expm1(eta)


def log_normaliser(nu: Array, n: Array) -> Array:
    """Return the log-density at 0 of n uncorrelated sources with variance 1."""
    return gammaln(n / 2) - betaln(nu / 2, n / 2) - n / 2 * np.log(np.pi * (nu - 2))


class Student(Objective):
    """Eq. (3)-(5) of the paper, for any number of views.

    The parameters are each group's correlation matrix R and eta = log(nu / (nu - 2)).
    Unlike nu, eta has about the same information everywhere, and Gaussians lie at 0.
    Where a group lacks a view, R has a row of the identity matrix.
    """

    def __init__(self, sample: Sample, nu: float | None = None) -> None:
        """Take the sample, and the `nu` to hold fixed, if it is not to be learned."""
        self.sample, self.nu, self.learned = sample, nu, nu is None
        self.sizes, self.identity = sample.present.sum(axis=0), np.eye(sample.n_views)
        self.present = sample.present.T[:, :, None] & sample.present.T[:, None]
        self.bounds = _eta(np.array(NU_RANGE[::-1]))

    def guess(self, rotations: Array) -> Array:
        """Start from the sources' correlations, and from fairly heavy tails."""
        R = self._valid(self.sample.correlations(rotations))
        return _join(R, _eta(np.full(self.sample.width, self.nu or 4.0)))

    def split(self, parameters: Array) -> tuple[Array, Array]:
        """Return the (width, n_views, n_views) and (width,) parts of a flat vector."""
        width = len(self.sizes)
        return parameters[:-width].reshape(self.present.shape), parameters[-width:]

    def describe(self, point: Point) -> dict[str, Array]:
        """Return R and nu."""
        R, eta = self.split(point.parameters)
        return {"R": R, "nu": _nu(eta)}

    def loss(self, rotations: Array, parameters: Array) -> Loss:
        """Measure the loss, and its gradient by the angles, R and eta, in one sweep."""
        (R, eta), n, real = self.split(parameters), self.sizes, self.sample.real
        nu = _nu(eta)
        root = np.tril(np.linalg.inv(np.linalg.cholesky(R))) * self.present
        gain, jitter = (nu + n) / (nu - 2), JITTER * (root**2).sum(axis=(1, 2))
        factor, back = root.astype(real), (gain[:, None, None] * root.mT).astype(real)
        floor, scale = np.array([jitter, nu - 2], real)[..., None]

        def terms(y: Array) -> tuple[Array, Array, Array]:
            """Whiten each group. Return that, x, and that with far rows discounted.

            A row's x is its squared length over nu - 2.
            """
            white = factor @ y.swapaxes(0, 1)
            x = (np.einsum("kit,kit->kt", white, white) + floor) / scale
            return white, x, white / (1 + x[:, None])

        def score(y: Array) -> Array:
            return (back @ terms(y)[2]).swapaxes(0, 1)

        def sums(y: Array) -> tuple[Array, ...]:
            white, x, discounted = terms(y)
            cross = (back @ discounted).swapaxes(0, 1) @ y.mT
            scatter = discounted @ white.mT
            return cross, scatter, np.log1p(x).sum(axis=1), (x / (1 + x)).sum(axis=1)

        cross, scatter, logs, ratios = self.sample.mean(sums, rotations)
        log_root = np.log(np.einsum("kii->ik", root)[self.sample.present]).sum()
        value = ((nu + n) / 2 * logs - log_normaliser(nu, n)).sum() - log_root

        scatter += JITTER * (1 - ratios[:, None, None]) * (root @ root.mT)
        by_R = root.mT @ (self.identity - gain[:, None, None] * scatter) @ root / 2
        by_nu = digamma(nu / 2) - digamma((nu + n) / 2) + n / (nu - 2)
        by_eta = -nu * (nu - 2) / 4 * (by_nu + logs - gain * ratios)
        blocked = np.where(by_eta > 0, eta <= self.bounds[0], eta >= self.bounds[1])
        gradient = _join(by_R * (1 - self.identity), by_eta * (self.learned & ~blocked))
        return Loss(value, cross, score, partial(numerical_slopes, score), gradient)

    def newton_step(self, parameters: Array, gradient: Array) -> Array:
        """Multiply by the inverse of the Fisher information.

        For changes D of R and h of eta, with t = tr(inv(R) D), the information is
        ``a tr((inv(R) D)^2) - b t^2 + 2 c t h + e h^2``.
        """
        (R, eta), (by_R, by_eta) = self.split(parameters), self.split(gradient)
        nu, n = np.minimum(_nu(eta), NU_RANGE[1]), self.sizes
        m, rate = nu + n, nu * (nu - 2) / 2  # the rate is -d nu / d eta
        a, b = m / (2 * m + 4), 1 / (2 * m + 4)
        # Near a bound eta may be unable to follow, so R must not count on it.
        free = self.learned & (10 * self.bounds[0] < eta) & (eta < self.bounds[1] - 0.1)
        c = -b * nu * (n + 2) / m * free
        of_nu = (zeta(2, nu / 2) - zeta(2, m / 2)) / 4 - b * n * (m + 4) / (nu * m)
        e = b * n * (nu - 4 * rate / m) + of_nu * rate**2

        # Invert the first term, for the gradient and for that of t. Taking away
        # R diag(multipliers) R keeps R's diagonal at 1.
        steps = np.array([R @ by_R @ R, R])
        multipliers = np.linalg.solve(R * R, np.einsum("skii->ski", steps)[..., None])
        steps = (steps - R @ (multipliers * R)) / a[:, None, None]
        steps = (steps + steps.mT) / 2 * (1 - self.identity) * self.present
        t, unit = (steps * np.linalg.inv(R)).sum(axis=(2, 3))
        # The other terms have rank one, so they only add some of the second step.
        amount = ((b + c * c / e) * t - c * by_eta / e) / (1 - (b + c * c / e) * unit)
        step = steps[0] + amount[:, None, None] * steps[1]
        return _join(step, (by_eta - c * (t + amount * unit)) / e)

    def move(self, parameters: Array, step: Array) -> Array:
        """Take a step that keeps R positive definite and nu within its range."""
        (R, eta), (change, eta_change) = self.split(parameters), self.split(step)
        relative = np.linalg.solve(R, change)
        size = np.sqrt(abs(np.einsum("kij,kji->k", relative, relative)) + eta_change**2)
        trust = 1 / np.maximum(size, 1)  # beyond that, the information says little
        factor = trust[:, None, None]
        R = self._valid(R + factor * change + factor**2 * change @ relative / 2)
        moved = np.clip(eta + trust * eta_change, *self.bounds)
        return _join(R, moved if self.learned else eta)

    def _valid(self, R: Array) -> Array:
        """Make positive definite correlation matrices of nearly such ones."""
        values, vectors = np.linalg.eigh(R)
        R = vectors * np.maximum(values, JITTER / 10)[:, None] @ vectors.mT
        scales = np.sqrt(np.einsum("kii->ki", R))
        R = R / scales[:, None] / scales[..., None]
        return np.where(self.present, R, self.identity)


def _join(matrices: Array, vector: Array) -> Array:
    return np.concatenate([matrices.ravel(), vector])


def fit_nu(sample: Sample, rotations: Array) -> Array:
    """Return the likeliest nu for each group, given its correlations.

    The likelihood depends only on the rows' lengths, so a histogram of those is enough.
    One product with a table then tries every nu for all the groups at once.
    """
    root = inverse_root(sample.correlations(rotations)).astype(sample.real)
    first, second, last = LOG_LENGTHS[[0, 1, -1]].tolist()

    def histograms(y: Array) -> Array:
        white = root @ y.swapaxes(0, 1)
        logs = np.log(np.einsum("kit,kit->kt", white, white) + 1e-30).clip(first, last)
        bins = np.rint((logs - first) / (second - first)).astype(np.intp)
        bins += len(LOG_LENGTHS) * np.arange(sample.width)[:, None]
        return np.bincount(bins.ravel(), minlength=sample.width * len(LOG_LENGTHS))

    shares = sample.mean(histograms, rotations).reshape(sample.width, -1)
    tables = map(_log_densities, sample.present.sum(axis=0))
    return NU_GRID[np.argmax(list(map(np.dot, shares, tables)), axis=1)]


@cache
def _log_densities(n: int) -> Array:
    """Tabulate the log-density of n sources, by `LOG_LENGTHS` and `NU_GRID`."""
    logs = np.log1p(np.exp(LOG_LENGTHS)[:, None] / (NU_GRID - 2))
    return log_normaliser(NU_GRID, np.array(n)) - (NU_GRID + n) / 2 * logs
