"""Find sources whose rotation the data leaves open: those with large standard errors.

Each block of rows has its share of the objective's gradient. Divided by the Hessian,
that is how far the block turns the sources, and the squares of those angles add up to
their variance (the infinitesimal jackknife). Blocks allow for rows that are not
independent. Section L.3 of the book explains each step.
"""

import numpy as np

from .._solve import contrast, lbfgs
from .._solve.objective import Point, by_angle, pairs, redistribute
from .._stats import Array
from .._threads import parallel_map
from .._validation import warn
from .._whiten import View
from .clocks import drifts

BLOCKS = 32
OPEN = 0.06  # a squared error that leaves a correlation of 0.97 with the true source
# The curvature that a search can find in one view of Gaussian noise, times the number
# of rows. It was set by simulation, as was its growth with the number of views. The
# benchmarks count the warnings that this leaves false or missing.
NOISE_CURVATURE = 28
LAGGED_NOISE_CURVATURE = 2  # the same for SOBI, in standard errors of its gradient


def of_joint_fit(fit: lbfgs.Solution, init: str) -> Array:
    """Return each source's expected squared error, of shape (n_views, width).

    The errors are always those of the default contrast, which suits every source. If
    another density started from its optimum, they are measured there and passed on.
    """
    sample, final = fit.point.objective.sample, fit.point.rotations
    if isinstance(fit.point.objective, contrast.Contrast):
        return of_contrast(fit.point)
    where = fit.start if init == "ica" else final
    errors = of_contrast(contrast.Contrast(sample).evaluate(where))
    return redistribute(errors.clip(max=1), where, final)


def of_contrast(point: Point) -> Array:
    """Return each source's expected squared error, of shape (n_views, width).

    The `point` is an optimum of the default contrast, or of ICA's.
    """
    sample, hessian = point.objective.sample, lbfgs.Hessian(point)
    curvature = hessian.values - _noise_curvature(point, hessian.vectors)
    curvature = np.hypot(curvature.clip(0), 1 / sample.n_samples)  # never quite 0
    # Divide along the Hessian's axes. The shapes are (n_pairs, n_blocks, n_views).
    gradients = _block_gradients(point).swapaxes(0, 1)
    angles = gradients @ hessian.vectors / curvature[:, None] @ hessian.vectors.mT

    errors = np.zeros((sample.width, sample.n_views))
    for groups in pairs(sample.width):  # an angle's error spoils both of its sources
        np.add.at(errors, groups, (angles**2).sum(axis=1))
    return errors.T


def _block_gradients(point: Point) -> Array:
    """Return each block's share of the gradient, (n_blocks, n_pairs, n_views).

    Part of a score is ``own * y``, where own = E[score y]. That part adds
    ``own * E[y_k y_m]`` to the gradient, which whitening makes exactly 0 over all rows.
    It is not 0 within a block, so we subtract it, or the blocks would scatter too much.
    """
    sample = point.objective.sample
    rotations = point.rotations.astype(sample.real)
    own = np.einsum("ikk->ik", point.loss.cross)[..., None].astype(sample.real)

    def cross(rows: slice) -> Array:
        y = rotations @ sample.tile(rows)
        return (point.loss.score(y) - own * y) @ y.mT

    length, spare = divmod(sample.n_samples, min(BLOCKS, sample.n_samples))
    blocks = [slice(t, t + length) for t in range(spare, sample.n_samples, length)]
    gradients = np.array([by_angle(C, sample) for C in parallel_map(cross, blocks)])
    return (gradients - gradients.mean(axis=0, dtype=float)) / sample.n_samples


def _noise_curvature(point: Point, axes: Array) -> Array:
    """Return the curvature on each axis that is no evidence, (n_pairs, n_views).

    Even in noise a search ends on a peak, and more views let it find a sharper one.
    The own term flattens the peak of a source that is far from Gaussian, and so it
    flattens by the same factor the part of that peak which is due to chance.
    """
    sample = point.objective.sample
    in_noise = NOISE_CURVATURE * sample.n_views**0.5 / sample.n_samples
    factors = contrast.flattening(contrast.tails_and_skew(sample, point.rotations))
    k, m = pairs(sample.width)
    of_pairs = (factors[:, k] + factors[:, m]) / 2
    return in_noise * np.einsum("pia,ip->pa", axes**2, of_pairs)


def of_lags(sources: Array, lags: Array, lagged: Array) -> Array:
    """Return the expected squared error of each of SOBI's sources.

    Parameters
    ----------
    sources : ndarray of shape (n_samples, k)
    lags : ndarray of shape (n_lags,)
    lagged : ndarray of shape (n_lags, k, k)
        The sources' symmetric covariance at each lag.
    """
    own = np.einsum("jkk->jk", lagged)
    score = -(own**2).sum(axis=0) * sources  # as in `_block_gradients`
    for lag, weights in zip(lags, own, strict=True):
        score[lag:] += weights * sources[:-lag]
        score[:-lag] += weights * sources[lag:]
    blocks = zip(*(np.array_split(A, BLOCKS) for A in (score, sources)), strict=True)
    cross = np.array([scores.T @ rows for scores, rows in blocks]) / len(sources)
    noise = np.sqrt(BLOCKS * np.var(cross - cross.mT, axis=0))

    curvature = ((own[:, :, None] - own[:, None]) ** 2 - 4 * lagged**2).sum(axis=0)
    curvature = (curvature - LAGGED_NOISE_CURVATURE * noise).clip(np.finfo(float).eps)
    return ((noise / (2 * curvature)) ** 2).sum(axis=1)


def warn_open(errors: Array, views: list[View], by_lags: bool = False) -> None:
    """Name the components with large squared `errors`, of shape (n_views, k).

    That the others have small ones does not endorse them: a standard error sees only
    the maximum at which the search ended, and other rows may have another.
    """
    if named := np.flatnonzero((errors > OPEN).any(axis=0)).tolist():
        cause, advice = "are too near to Gaussian, or too much alike,", "Use more rows."
        if by_lags:
            cause = "have autocorrelations too like another's"
            advice = "Try other lags. If the rows are not in order of time, use ICA."
        elif any(map(drifts, views)):
            advice = (
                "The data changes slowly. Remove drift with a high-pass filter, centre "
                "each run if several were joined, or shuffle rows that were sorted."
            )
        where = np.flatnonzero((errors > OPEN).any(axis=1)).tolist()
        some = f" in views {where}" if len(where) < len(views) else ""
        warn(
            f"Components {named} {cause} for this much data{some}. The rotation among "
            "them is arbitrary or imprecise, and the others may not recur either: "
            f"check with stability before you interpret any. {advice}"
        )
