"""Correlations that mean nothing get a warning, and ordinary tables get none."""

import re
from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, lfilter, sosfilt
from scipy.stats import ortho_group
from sklearn import datasets
from statsmodels.datasets import grunfeld
from statsmodels.multivariate.manova import MANOVA

from coactlib import CCA, PCA, DataWarning
from coactlib.datasets import load_eeg, load_light_curves, load_motion, load_neurons
from tests.estimators import ALL, SEVERAL, each, fit, fit_and_listen, mixture

RNG = np.random.default_rng(0)
ROWS = np.arange(2000)
EVEN_CLOCKS = {
    "seconds": 1.6e9 + ROWS / 256,
    "rounded": ROWS // 10,
    "countdown": -ROWS,
    "jittered": ROWS + RNG.uniform(size=2000),
}
LABELS = {
    "paused": ROWS + 5000 * (ROWS > 700),
    "within trials": ROWS % 100,
    "shuffled": RNG.permutation(2000),
}


def noise(seed=0, rows=500, width=3, n_views=2):
    return list(np.random.default_rng(seed).normal(size=(n_views, rows, width)))


@each(ALL)
def test_the_row_numbers_that_to_csv_writes_are_named(kind):
    files = [StringIO(pd.DataFrame(X).to_csv()) for X in noise()]
    with pytest.raises(DataWarning, match="'Unnamed: 0' of (X|view 0).*index_col=0"):
        fit(kind, *map(pd.read_csv, files))


@each(ALL)
@pytest.mark.parametrize("clock", EVEN_CLOCKS)
def test_a_clock_is_named(kind, clock):
    X, Y = mixture().views
    with pytest.raises(DataWarning, match="Column 4 of (X|view 0) moves evenly"):
        fit(kind, np.c_[X, EVEN_CLOCKS[clock]], Y)


@each(SEVERAL)
@pytest.mark.parametrize("label", LABELS)
def test_a_label_that_two_views_share_is_named(kind, label):
    X, Y, Z = noise(rows=2000, n_views=3)
    views = [np.c_[X, LABELS[label]], Y, np.c_[1000 * LABELS[label] + 3, Z]]
    with pytest.raises(DataWarning, match="3 of view 0 .* column 0 of view 2"):
        kind().fit(views)


@pytest.mark.parametrize("shrinkage", [0, 0.5])
@pytest.mark.parametrize("n_views", [2, 4])
@pytest.mark.parametrize("rows", [[17], [3, 17, 99], list(range(10))])
def test_a_code_for_missing_values_is_named(rows, n_views, shrinkage):
    views = noise(n_views=n_views)
    for X in views[-2:]:
        X[rows] = -999
    words = rf"rests on rows \{rows[:5]} \({len(rows)} in all"
    with pytest.warns(DataWarning, match=words):
        model = CCA(shrinkage=shrinkage).fit(views)
    assert model.correlations_[0, -2, -1] > 0.999  # no row is dropped


def test_the_largest_rows_of_a_real_correlation_are_no_glitch():
    firms = grunfeld.load_pandas().data  # one is far larger than the rest
    assert CCA().fit([firms["invest"], firms["capital"]]).correlations_[0, 0, 1] > 0.6


def test_shared_events_that_last_many_rows_are_no_glitch():
    blinks = 30 * np.tile(np.r_[np.hanning(40), np.zeros(960)], 10)
    views = [X + blinks[:, None] for X in noise(rows=10_000)]
    assert CCA().fit(views).correlations_[0, 0, 1] > 0.9


@pytest.mark.parametrize("shrinkage", [0, 0.3])
@pytest.mark.parametrize("n_views", [2, 3])
def test_a_few_rows_that_lower_a_correlation_are_named(n_views, shrinkage):
    named = 0
    for rng in np.random.default_rng(0).spawn(20):
        views = correlated(rng, 0.8, rows=3000, n_views=n_views)
        clean = CCA(shrinkage=shrinkage).fit(views).correlations_[0, 0, 1]
        rows = np.sort(rng.choice(3000, 5, replace=False))
        views[0][rows] += 50 * views[0].std(axis=0) * rng.normal(size=(5, 6))
        model, said = fit_and_listen(CCA(shrinkage=shrinkage), views)
        harmless = model.correlations_[0, 0, 1] > clean - 0.08 * (n_views - 1)
        named += harmless or f"rests on rows {rows.tolist()}" in said
    assert named >= 19


def correlated(rng, rho, rows=5000, width=6, n_views=2, colour=np.asarray):
    """Return views in which the first sources correlate by `rho`."""
    sources = rng.normal(size=(n_views, rows, width))
    sources[..., 0] = (
        rho**0.5 * rng.normal(size=rows) + (1 - rho) ** 0.5 * sources[..., 0]
    )
    return [colour(S) @ ortho_group.rvs(width, random_state=rng) for S in sources]


def remembering(memory):
    return partial(lfilter, [1], [1, -memory], axis=0)


RHYTHM = partial(
    sosfilt, butter(2, [9.7, 10.3], "bandpass", fs=250, output="sos"), axis=0
)
UNRELATED = {
    "AR(0.99)": ({"colour": remembering(0.99), "rows": 2000}, 0),
    "random walks": ({"colour": remembering(1)}, 0),
    "rhythms": ({"colour": RHYTHM}, 0),
    "few rows": ({"rows": 120, "width": 20}, 0),
    "few rows, four views": ({"rows": 100, "width": 8, "n_views": 4}, 0),
    "wide": ({"rows": 50, "width": 400}, 0.5),
    "wide, fully shrunk": ({"rows": 50, "width": 400}, 1),
}


@pytest.mark.parametrize("options, shrinkage", UNRELATED.values(), ids=UNRELATED)
def test_a_correlation_that_chance_gives_is_named(options, shrinkage):
    silent = 0
    for rng in np.random.default_rng(0).spawn(20):
        views = correlated(rng, 0, **options)
        model, said = fit_and_listen(CCA(1, shrinkage=shrinkage), views)
        large = np.linalg.eigvalsh(model.correlations_[0])[-1] > 1 + 0.4 * (
            len(views) - 1
        )
        silent += large and "out of step" not in said
    assert silent <= 1


def test_what_the_views_reach_out_of_step_is_what_theory_gives_for_noise():
    _, said = fit_and_listen(CCA(1), noise(rows=1000, width=100))
    share = 100 / 999  # the edge of Wachter's law
    reached = float(re.search(r"reach (\S+)", said)[1])
    assert reached == pytest.approx(2 * np.sqrt(share * (1 - share)), abs=0.02)


def test_linnerud_is_within_chance_as_its_p_value_says():
    with pytest.warns(DataWarning, match="is 0.80, but the views reach 0.78"):
        model = CCA().fit(datasets.load_linnerud(return_X_y=True))
    assert model.wilks_test().pvalue[0] > 0.05


@pytest.mark.parametrize(
    "rho, options",
    [
        (0.8, {"colour": remembering(0.99)}),
        (0.6, {"colour": remembering(0.9)}),
        (0.95, {"colour": RHYTHM}),
        (0.95, {"rows": 120, "width": 20}),
        (0.5, {"n_views": 4}),
    ],
)
def test_a_correlation_well_above_chance_is_not(rho, options):
    for rng in np.random.default_rng(0).spawn(20):
        assert CCA().fit(correlated(rng, rho, **options)).correlations_[0, 0, 1] > 0.4


def test_a_strong_correlation_in_few_rows_is_not():
    X, Y = noise(rows=120, width=20)
    Y[:, 0] += 2 * X[:, 0]
    assert CCA().fit([X, Y]).correlations_[0, 0, 1] > 0.85


@pytest.mark.parametrize("memory", [0.9, 0.5, -0.5])
@pytest.mark.filterwarnings("ignore:.*out of step:coactlib.DataWarning")
def test_wilks_says_that_a_time_series_is_not_independent_rows(memory):
    for seed in range(20):
        model = CCA().fit([lfilter([1], [1, -memory], X, axis=0) for X in noise(seed)])
        with pytest.warns(DataWarning, match="not independent.*coupling_test"):
            model.wilks_test()


def test_wilks_is_valid_and_silent_if_one_view_has_independent_rows():
    pvalues = []
    for seed in range(200):
        X, Y = noise(seed)
        model = CCA().fit([lfilter([1], [1, -0.5], X, axis=0), Y])
        pvalues.append(model.wilks_test().pvalue[0])
    assert 0.02 <= np.mean(np.less(pvalues, 0.05)) <= 0.09


def residuals(seed):
    rng = np.random.default_rng(seed)
    design = np.c_[np.ones(100), rng.normal(size=(100, 20))]
    views = rng.normal(size=(2, 100, 3))
    return design, views, [X - design @ np.linalg.lstsq(design, X)[0] for X in views]


@pytest.mark.filterwarnings("ignore:.*out of step:coactlib.DataWarning")
def test_wilks_keeps_its_level_once_told_of_the_covariates():
    models = [CCA().fit(residuals(seed)[2]) for seed in range(400)]
    told, untold = (
        np.mean([model.wilks_test(count).pvalue[0] < 0.05 for model in models])
        for count in (20, 0)
    )
    assert 0.03 <= told <= 0.07 and untold > 0.1


def test_wilks_with_covariates_is_the_manova_of_the_full_model():
    design, (X, Y), views = residuals(0)
    slopes = [("slopes", np.eye(24)[21:])]
    table = MANOVA(X, np.c_[design, Y]).mv_test(slopes)["slopes"]["stat"]
    model = CCA().fit(views)
    expected = table.loc["Wilks' lambda", "Pr > F"]
    assert model.wilks_test(n_covariates=20).pvalue[0] == pytest.approx(expected)
    for wrong in -1, 94:
        with pytest.raises(ValueError, match="n_covariates"):
            model.wilks_test(wrong)


@pytest.mark.parametrize("sort", [False, True])
@pytest.mark.parametrize("name", ["diabetes", "iris", "wine", "digits"])
def test_ordinary_tables_get_no_warning(name, sort):
    table = getattr(datasets, f"load_{name}")().data
    table = table[np.argsort(table[:, 2])] if sort else table
    PCA().fit(table)
    model = CCA().fit(np.array_split(table, 2, axis=1))
    assert model.correlations_[0, 0, 1] > 0.5
    if name == "diabetes" and not sort:  # the others come sorted
        model.wilks_test()


@pytest.mark.parametrize("name", ["iris", "wine"])
def test_a_table_sorted_by_class_gets_no_warning_beside_its_labels(name):
    table, target = getattr(datasets, f"load_{name}")(return_X_y=True)
    assert CCA().fit([table, np.eye(3)[target]]).correlations_[0, 0, 1] > 0.9


RECORDINGS = {
    "eeg": lambda: np.array_split(load_eeg().data, 2, axis=1),
    "stars": lambda: np.array_split(load_light_curves().flux, 2, axis=1),
    "motion": lambda: list(load_motion().data[0]),
    "neurons": lambda: [load_neurons().v1, load_neurons().v2],
}


@pytest.mark.parametrize("name", RECORDINGS)
def test_real_recordings_get_no_warning(name):
    views = RECORDINGS[name]()
    PCA().fit(views[0])
    chance = 2 * np.sqrt(max(X.shape[1] for X in views) / len(views[0]))
    assert abs(CCA().fit(views).correlations_[0, 0, 1]) > chance


def test_a_shared_label_is_named_whatever_the_views_types():
    X, Y = (np.round(100 * V) for V in noise(rows=2000))
    subject = RNG.permutation(100).repeat(20)
    views = [np.c_[X, subject].astype(np.int16), np.c_[subject, Y].astype(np.float32)]
    with pytest.raises(DataWarning, match="3 of view 0 .* column 0 of view 1"):
        CCA().fit(views)
