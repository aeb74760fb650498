"""The error for NaN names an exercise, whose function a reader can copy and trust."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from coactlib import PCA
from tools import pages

RNG = np.random.default_rng(0)
FULL = np.outer(RNG.normal(size=200), [1, 2, -1, 1]) + RNG.normal(size=(200, 4))
HOLED = np.where(RNG.random(FULL.shape) < 0.25, np.nan, FULL)


@pytest.fixture(scope="module")
def exercise():
    """Return the text of the exercise that the error names."""
    with pytest.raises(ValueError, match="contains NaN") as caught:
        PCA().fit(HOLED)
    [(number, chapter)] = re.findall(r"Exercise ((\d+)\.\d+)", str(caught.value))
    [path] = pages.BOOK.glob(f"{int(chapter):02}-*.ipynb")
    parts = re.split(r"^(?=\*\*Exercise )", pages.prose(path), flags=re.M)
    [text] = [part for part in parts if part.startswith(f"**Exercise {number} ")]
    return text


@pytest.fixture(scope="module")
def fill_missing(exercise):
    """Run the solution's first block alone, as a reader who copies it would."""
    names = {}
    exec(pages.PYTHON.findall(exercise)[0], names)
    return names["fill_missing"]


def test_the_named_exercise_is_about_missing_values(exercise):
    assert re.match(r"\*\*Exercise [\d.]+ \(missing values\)", exercise)


def test_it_reaches_the_maximum_that_a_general_search_finds(fill_missing):
    Z = stats.zscore(HOLED, nan_policy="omit")
    seen = ~np.isnan(Z)

    def loss(p):
        Sigma, total = np.outer(p[4:8], p[4:8]) + np.exp(p[8]) * np.eye(4), 0
        for o in np.unique(seen[seen.any(axis=1)], axis=0):
            density = stats.multivariate_normal(p[:4][o], Sigma[o][:, o])
            total += density.logpdf(Z[(seen == o).all(axis=1)][:, o]).sum()
        return -total / len(Z)

    best = optimize.minimize(loss, np.full(9, 0.3))
    history = fill_missing(HOLED, 1, tol=1e-10)[1]["history"]
    assert history[-1] == pytest.approx(-best.fun, abs=1e-7)


def test_units_and_containers_do_not_matter(fill_missing):
    filled, units = fill_missing(HOLED, 1)[0], np.array([1e-9, 1, 1e3, 1e9])
    assert np.allclose(fill_missing((HOLED + 50) * units, 1)[0] / units - 50, filled)
    masked = np.ma.array(FULL, mask=np.isnan(HOLED))
    for given in (pd.DataFrame(HOLED), masked, HOLED.tolist()):
        assert np.allclose(fill_missing(given, 1)[0], filled)
    assert np.array_equal(masked.data, FULL) and np.isnan(HOLED).any()
    assert np.array_equal(filled[~masked.mask], FULL[~masked.mask])


def test_only_the_training_rows_are_learnt_from(fill_missing):
    changed = np.vstack([HOLED[:100], 9 * HOLED[100:] + 9])
    filled = fill_missing(changed, 1, train=slice(100))[0]
    assert np.allclose(filled[:100], fill_missing(HOLED[:100], 1)[0])
    assert np.isfinite(filled).all()


@pytest.mark.parametrize("K", [1, 3])
def test_constant_columns_and_no_noise_are_filled_exactly(fill_missing, K):
    exact = np.outer(FULL[:, 0], [1, 2, 3, -1, 0, 0]) + np.r_[np.zeros(5), 3276.7]
    holed = np.where(np.arange(200)[:, None] % 9 == np.arange(6), np.nan, exact)
    assert np.allclose(fill_missing(holed, K)[0], exact, atol=1e-3)


@pytest.mark.parametrize(
    "X, K, words",
    [
        (HOLED * [1, 1, np.nan, 1], 1, r"Columns \[2\] hold no number"),
        (HOLED + np.inf, 1, "infinity"),
        (HOLED[:, 0], 1, "2-D"),
        (HOLED, 0, "0 < K"),
        (HOLED, 4, "0 < K"),
    ],
)
def test_what_cannot_be_filled_is_refused(fill_missing, X, K, words):
    with pytest.raises(ValueError, match=words):
        fill_missing(X, K)


def test_an_unfinished_fit_is_not_returned(fill_missing):
    with pytest.raises(RuntimeError, match="did not converge"):
        fill_missing(HOLED, 1, max_iter=2)
