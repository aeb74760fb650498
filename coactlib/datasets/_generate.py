"""Artificial views whose sources and mixing are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf
from sklearn.utils import check_scalar

from .._validation import generator

# Each draws n envelopes sigma with E[sigma^2] = 1.
_ENVELOPES = {
    "paper": lambda rng, n, nu: rng.standard_normal(n) ** 2 / np.sqrt(3),
    "student": lambda rng, n, nu: np.sqrt((nu - 2) / rng.chisquare(nu, n)),
    "laplace": lambda rng, n, nu: np.sqrt(rng.exponential(size=n)),
    "gaussian": lambda rng, n, nu: np.ones(n),
    "uniform": lambda rng, n, nu: np.exp(0.2 * rng.standard_normal(n) - 0.2**2),
}


@dataclass(frozen=True, eq=False)
class Mixture:
    """Views with their truth: ``views[i] = sources[i] @ mixing[i].T``.

    Attributes
    ----------
    views : list of arrays of shape (n_samples, width_i)
        What an estimator is given.
    sources : list of arrays of shape (n_samples, width_i)
        The shared sources, in the same order in every view, then the private ones.
    mixing : list of arrays of shape (width_i, width_i)
        One column per source.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib.datasets import make_coactivated
    >>> toy = make_coactivated(100)
    >>> np.allclose(toy.views[0], toy.sources[0] @ toy.mixing[0].T)
    True
    """

    views: list[np.ndarray]
    sources: list[np.ndarray]
    mixing: list[np.ndarray]


def make_coactivated(
    n_samples: int = 10_000,
    *,
    n_views: int | None = None,
    n_components: int = 4,
    sources: str | Sequence[str] = "paper",
    nu: ArrayLike = 5.0,
    correlations: ArrayLike | None = None,
    widths: int | Sequence[int] | None = None,
    private: str | Sequence[str] = ("gaussian", "student"),
    private_nu: float = 3.0,
    condition: float = 1.0,
    random_state: int | np.random.Generator | None = 0,
) -> Mixture:
    """Draw views that mix coactivated sources.

    Shared source ``k`` of view ``i`` is ``sigma[k] * x[k, i]``: an envelope that all
    the views have in common, times a carrier for each. Every source has mean 0 and
    variance 1 in the population. The defaults give the toy problem of Gutmann and
    Hyvärinen (2011).

    Parameters
    ----------
    n_samples : int
        The number of rows, which are independent.
    n_views : int, optional
        The number of views: by default 3, or as many as ``widths`` lists.
    n_components : int
        The number of shared sources, k. With 0 the views are independent.
    sources : str, or one per shared source
        With ``g`` standard normal, and a Gaussian carrier in all but the last:

        - ``"paper"``: the envelope is ``g**2``; very heavy tails.
        - ``"student"``: an inverse-gamma variance, which gives a multivariate t.
        - ``"laplace"``: an exponential variance, which gives Laplace sources.
        - ``"gaussian"``: no envelope, so only ``correlations`` couples the views.
        - ``"uniform"``: a uniform carrier under ``exp(0.2 * g)``; light tails.
    nu : float, or one per shared source
        The degrees of freedom of the ``"student"`` sources; above 2.
    correlations : float or array of shape (k,) or (k, n_views, n_views), optional
        The correlation between the views' copies of each source: one for all, one per
        source for all pairs of views, or whole matrices. By default 0.
    widths : int, or one per view, optional
        The columns of each view; by default k. Private sources, independent of
        everything else, make up the difference.
    private : str or sequence of str
        The kinds of the private sources, taken in turn within each view.
    private_nu : float
        The degrees of freedom of the private ``"student"`` sources.
    condition : float
        The condition number of each mixing matrix, whose singular values fall
        geometrically from 1. With 1 it is orthonormal, as in the paper.
    random_state : int, Generator, RandomState or None
        The seed. The shared sources do not depend on ``widths`` or ``condition``.

    Returns
    -------
    Mixture
        ``views``, ``sources`` and ``mixing``, each a list with one array per view.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib.datasets import make_coactivated
    >>> toy = make_coactivated(
    ...     n_components=2, sources="student", correlations=[0.9, 0.3], widths=[3, 5]
    ... )
    >>> [view.shape for view in toy.views]
    [(10000, 3), (10000, 5)]
    >>> print(np.mean(toy.sources[0][:, :2] * toy.sources[1][:, :2], axis=0).round(1))
    [0.9 0.3]
    """
    check_scalar(n_samples, "n_samples", Integral, min_val=1)
    check_scalar(n_components, "n_components", Integral, min_val=0)
    if not 1 <= condition < np.inf:
        raise ValueError(f"condition must be finite and at least 1, not {condition}.")
    if n_views is None:
        n_views = np.size(widths) if widths is not None and np.ndim(widths) else 3
    check_scalar(n_views, "n_views", Integral, min_val=1)
    columns = _one_each(n_components if widths is None else widths, n_views, "widths")
    for width in columns:
        check_scalar(width, "Each of widths", Integral, min_val=max(n_components, 1))
    private = [private] if isinstance(private, str) else list(private)
    if not private:
        raise ValueError("private must name at least one kind of source.")

    rng = generator(random_state)
    groups = [
        _draw_group(rng, n_samples, kind, degrees, correlation)
        for kind, degrees, correlation in zip(
            _one_each(sources, n_components, "sources"),
            _one_each(nu, n_components, "nu"),
            _correlation_matrices(correlations, n_components, n_views),
            strict=True,
        )
    ]
    drawn = []
    for i, width in enumerate(columns):
        kinds = np.resize(private, width - n_components).tolist()
        own = [_draw_group(rng, n_samples, k, private_nu, np.eye(1)) for k in kinds]
        drawn.append(np.column_stack([group[:, i] for group in groups] + own))
    mixing = [_draw_mixing(rng, width, condition) for width in columns]
    return Mixture([s @ a.T for s, a in zip(drawn, mixing, strict=True)], drawn, mixing)


def _one_each(value: ArrayLike, count: int, name: str) -> list:
    """Repeat a scalar ``count`` times, or check that a sequence is that long."""
    if np.shape(value) not in [(), (count,)]:
        raise ValueError(f"{name} must be one value or {count} of them, not {value!r}.")
    return np.broadcast_to(value, count).tolist()


def _correlation_matrices(correlations: ArrayLike | None, k: int, n: int) -> np.ndarray:
    """Expand ``correlations`` to shape (k, n, n)."""
    given = np.asarray(0.0 if correlations is None else correlations, float)
    if given.shape not in [(), (k,), (k, n, n)]:
        raise ValueError(
            f"correlations must be a number or have shape {(k,)} or {(k, n, n)}, "
            f"not {given.shape}."
        )
    if given.ndim < 3:
        given = np.where(np.eye(n), 1.0, np.broadcast_to(given, k)[:, None, None])
    if not (np.allclose(given, given.mT) and np.allclose(given.diagonal(0, 1, 2), 1)):
        raise ValueError("correlations must be finite, symmetric, 1 on the diagonal.")
    if (np.linalg.eigvalsh(given) <= 0).any():
        raise ValueError(
            f"correlations must be positive definite. A value that all pairs of {n} "
            f"views share must lie strictly between {-1 / (n - 1):.3g} and 1."
        )
    return given


def _draw_group(
    rng: np.random.Generator, n: int, kind: str, nu: float, correlation: np.ndarray
) -> np.ndarray:
    """Draw n rows of one source in every view: shape (n, n_views)."""
    if kind not in _ENVELOPES:
        raise ValueError(f"A source must be one of {list(_ENVELOPES)}, not {kind!r}.")
    if kind == "student" and not 2 < nu < np.inf:
        raise ValueError(f"A Student source needs a finite nu above 2, not {nu}.")
    if kind == "uniform":
        # Gaussians correlated like this have the wanted correlation once made uniform.
        correlation = 2 * np.sin(np.pi * correlation / 6)
    try:
        # Unlike eigenvectors, the Cholesky factor is unique: the same on any machine.
        factor = np.linalg.cholesky(correlation)
    except np.linalg.LinAlgError:
        raise ValueError(f"correlations is too near singular for {kind!r}.") from None
    carrier = rng.standard_normal((n, len(factor))) @ factor.T
    if kind == "uniform":
        carrier = np.sqrt(3) * erf(carrier / np.sqrt(2))
    return _ENVELOPES[kind](rng, n, nu)[:, None] * carrier


def _draw_mixing(rng: np.random.Generator, width: int, condition: float) -> np.ndarray:
    """Draw a square matrix with uniformly random singular vectors."""
    q, r = np.linalg.qr(rng.standard_normal((2, width, width)))
    # QR leaves these signs to LAPACK. Fixing them also makes the draw uniform.
    left, right = q * np.sign(r.diagonal(0, 1, 2))[:, None, :]
    return left * np.geomspace(1, 1 / condition, width) @ right
