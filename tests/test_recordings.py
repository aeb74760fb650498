"""On real recordings, the default finds about what the better simple method does."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from benchmarks import recordings
from benchmarks.recordings import RECORDINGS
from coactlib import CCA, CoactivatedICA

# Real recordings hold glitches and near-Gaussian components, which rightly warn.
pytestmark = pytest.mark.filterwarnings("ignore::coactlib.DataWarning")


@pytest.mark.parametrize("name", RECORDINGS)
def test_held_out_score_is_near_the_better_of_cca_and_ica(name):
    split = RECORDINGS[name]()
    better = max(recordings.by_cca(split), recordings.by_ica(split))
    assert recordings.by_default(split) >= 0.85 * better


def test_the_baselines_are_scored_as_an_estimator_is():
    split = RECORDINGS["Player 2"]()._replace(n_components=3)
    whole = CoactivatedICA(outliers="keep").fit(split.train)
    kept = CoactivatedICA(3, outliers="keep").fit(split.train)
    found = recordings.held_out(whole.components_, split)
    assert found == pytest.approx(kept.score(split.test))


def test_matching_finds_the_partners_of_the_narrowest_view():
    rng = np.random.default_rng(0)
    sources, mixing = rng.laplace(size=(500, 4)), ortho_group.rvs(4, random_state=rng)
    views = [sources @ mixing, sources[:, [2, 0]]]
    wide, narrow = recordings.matched([mixing, np.eye(2)], views)
    assert (wide == mixing[[2, 0]]).all() and (narrow == np.eye(2)).all()


def test_exchange_rates_are_coactivated_but_not_correlated():
    train, test, _ = RECORDINGS["Exchange rates, two days"]()
    model = CoactivatedICA().fit(train)
    today, tomorrow = model.transform(test)
    assert abs(np.corrcoef(today.T, tomorrow.T).diagonal(12)).max() < 0.1
    energies = np.log1p(np.hstack([today, tomorrow]) ** 2)
    between = np.corrcoef(energies.T)[:12, 12:]
    assert between.diagonal().mean() > 2 * between[~np.eye(12, dtype=bool)].mean()
    assert 2.5 < np.median(model.nu_) < 4
    assert model.score(test) > 2 * CCA().fit(train).score(test)

    # Each component is paired with itself: both filters read the same from one day.
    same_day = model.transform([test[0], test[0]])
    assert abs(np.corrcoef(*same_day, rowvar=False).diagonal(12)).min() > 0.9
