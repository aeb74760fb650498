"""Each loss in plain NumPy and SciPy, as the truth for the library's."""

from itertools import combinations

import numpy as np
from scipy import stats

from coactlib._solve.contrast import Contrast
from coactlib._solve.student import JITTER

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(200)
_WEIGHTS /= _WEIGHTS.sum()


def unexplained_variance(feature):
    """Return the variance that 1, y and y^2 leave in a feature of a Gaussian y."""
    fitted = np.polyfit(_NODES, feature(_NODES), 2, w=np.sqrt(_WEIGHTS))
    return _WEIGHTS @ (feature(_NODES) - np.polyval(fitted, _NODES)) ** 2


def own(y):
    """Sum the own terms of a group's sources, of shape (n_samples, n)."""
    tails, skew = (
        (f(y).mean(axis=0) - _WEIGHTS @ f(_NODES)) ** 2 / unexplained_variance(f)
        for f in (lambda y: np.hypot(1, y), lambda y: np.sin(np.arctan(y)))
    )
    return (np.sqrt(0.008**2 + 0.008 * (tails + skew / 3)) - 0.008).sum()


def contrast(y, widths, n_views):
    def cov(a, b):
        return np.cov(a, b, bias=True)[0, 1]

    total, y, r = own(y) / 2, y.T, np.hypot(1, y.T)
    v = r.var(axis=1) + 0.15
    for i, j in combinations(range(len(y)), 2):
        c = cov(y[i], y[j])
        e = (cov(r[i], r[j]) - 0.163 * c**2) / np.sqrt(v[i] * v[j])
        f_squares = cov(y[i], r[j]) ** 2 / v[j] + cov(y[j], r[i]) ** 2 / v[i]
        c0 = 2.5 * (widths[i] ** 0.5 + widths[j] ** 0.5) / len(y[i]) ** 0.5
        total += 6 * c**4 / (c**2 + c0**2) / (n_views - 1)
        total += (e**2 + f_squares) / 2 / np.sqrt(n_views - 1)
    return total


def student(y, R, nu):
    n, precision = y.shape[1], np.linalg.inv(R)
    q = np.einsum("ti,ij,tj->t", y, precision, y) + JITTER * np.trace(precision)
    at_zero = stats.multivariate_t(shape=R * (nu - 2) / nu, df=nu).logpdf(np.zeros(n))
    return at_zero - (nu + n) / 2 * np.log1p(q / (nu - 2)).mean()


GAINS = {
    "Negentropy": own,
    "Contrast": contrast,
    "Sqrt": lambda y: -np.sqrt(0.1 + (y**2).sum(axis=1)).mean(),
    "Student": student,
}


def loss(objective, rotations, parameters):
    """Return the mean loss of all groups."""
    sources = [
        Z @ W[: Z.shape[1], : Z.shape[1]].T
        for Z, W in zip(objective.sample.white, rotations, strict=True)
    ]
    total = 0
    for k, held in enumerate(objective.sample.present.T):
        y = np.column_stack([sources[i][:, k] for i in np.flatnonzero(held)])
        shape = []
        if isinstance(objective, Contrast):
            shape = [objective.sample.widths[held], len(sources)]
        if parameters.size:
            learned = objective.describe(objective.evaluate(rotations, parameters))
            shape = [learned["R"][k][np.ix_(held, held)], learned["nu"][k]]
        total -= GAINS[type(objective).__name__](y, *shape)
    return total
