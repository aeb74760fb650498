"""Real recordings, split in two, and the dependence that holds in the unseen part."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import ortho_group, zscore

from coactlib import CCA, ICA, PCA, CoactivatedICA, Whitening, datasets
from coactlib._stats import Array, coupling, energy, group_correlations

DRAWS = 20  # of random rotations


class Split(NamedTuple):
    """The views' rows for fitting and for scoring, and how many components count."""

    train: list[Array]
    test: list[Array]
    n_components: int | None = None


def halves(views: list[Array], n_components: int | None = None) -> Split:
    """Fit the first half of the rows, and score the second."""
    half = len(views[0]) // 2
    return Split([X[:half] for X in views], [X[half:] for X in views], n_components)


def neurons() -> Split:
    """Take the two areas as views. They share only a few of their dimensions."""
    areas = datasets.load_neurons()
    return halves([areas.v1, areas.v2], n_components=5)


def player(number: int) -> Split:
    """Take the five sensors of one player as views."""
    return halves(list(datasets.load_motion().data[number - 1]))


def exchange_rates(days: int) -> Split:
    """Take the log returns of successive days as views; fit even years, score odd."""
    euro = datasets.load_exchange_rates()
    returns = np.diff(np.log(euro.rates), axis=0)
    years = np.array([date.year for date in euro.dates[1:].tolist()])
    first = np.flatnonzero(years[: 1 - days] == years[days - 1 :])  # within one year
    views, even = [returns[first + i] for i in range(days)], years[first] % 2 == 0
    return Split([X[even] for X in views], [X[~even] for X in views])


def video(lag: int) -> Split:
    """Take a patch in two frames as views, each reduced to 50 dimensions."""
    train, test, _ = halves(datasets.video_patches(lag=lag))
    reductions = [PCA(50).fit(X) for X in train]
    return Split(
        [pca.transform(X) for pca, X in zip(reductions, train, strict=True)],
        [pca.transform(X) for pca, X in zip(reductions, test, strict=True)],
    )


RECORDINGS: dict[str, Callable[[], Split]] = {
    "Neurons": neurons,
    **{f"Player {number}": partial(player, number) for number in (1, 2, 3, 4)},
    "Exchange rates, two days": partial(exchange_rates, 2),
    "Exchange rates, five days": partial(exchange_rates, 5),
    "Video, 50 ms": partial(video, 1),
    "Video, 200 ms": partial(video, 4),
}


def dependence(sources: list[Array]) -> Array:
    """Return Eq. (10.7) for each component, from each view's standardised sources."""
    return coupling(group_correlations(sources), group_correlations(sources, energy))


def held_out(filters: list[Array], split: Split) -> float:
    """Do what an estimator's `score` does, for any method's filters.

    The training rows standardise the components, and choose the most dependent.
    """
    fitted, unseen = [], []
    for W, train, test in zip(filters, split.train, split.test, strict=True):
        Y = train @ W.T
        fitted.append(zscore(Y))
        unseen.append((test @ W.T - Y.mean(axis=0)) / Y.std(axis=0))
    kept = np.argsort(-dependence(fitted))[: split.n_components]
    chance = len(unseen) * (len(unseen) - 1) / (len(unseen[0]) - 1)
    return float((dependence(unseen) - chance)[kept].sum())


def matched(filters: list[Array], views: list[Array]) -> list[Array]:
    """Group the views' components, narrowest view first, to make `score` large."""
    placed: list[Array] = []
    ordered = list(filters)
    for i in np.argsort([len(W) for W in filters], kind="stable"):
        Y = zscore(views[i] @ filters[i].T)
        features = zscore([Y, energy(Y)], axis=1)
        if placed:
            gains = ((np.array(placed).mT @ features) ** 2).sum(axis=(0, 1))
            _, order = linear_sum_assignment(gains, maximize=True)
            ordered[i], features = filters[i][order], features[..., order]
        placed.append(features)
    return ordered


def by_default(split: Split) -> float:
    """Score `CoactivatedICA` with its default settings."""
    model = CoactivatedICA(split.n_components, verbose=False)
    return model.fit(split.train).score(split.test)


def by_cca(split: Split) -> float:
    """Score `CCA`."""
    return CCA(split.n_components).fit(split.train).score(split.test)


def by_ica(split: Split) -> float:
    """Score `ICA` of each view, with its components matched."""
    filters = [ICA(verbose=False).fit(X).components_ for X in split.train]
    return held_out(matched(filters, split.train), split)


def by_chance(split: Split) -> float:
    """Score random rotations of the white views, matched in the same way."""
    rng = np.random.default_rng(0)
    whitenings = [Whitening().fit(X).components_ for X in split.train]
    draws = (
        [ortho_group.rvs(len(V), random_state=rng) @ V for V in whitenings]
        for _ in range(DRAWS)
    )
    return float(np.mean([held_out(matched(W, split.train), split) for W in draws]))
