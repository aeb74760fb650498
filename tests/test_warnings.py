"""A warning points at the user's line, and the process's filters never change."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from coactlib import CCA, ICA, SOBI, CoactivatedICA, coupling_test, stability
from tests.estimators import ALL, each, fit, mixture

X, Y = mixture().views
CLOCKED = np.c_[X, np.arange(len(X))]
NOISE = np.random.default_rng(0).normal(size=(2, 2000, 3))
CALLS = {
    "fit": lambda: ICA().fit(NOISE[0]),
    "fit_transform": lambda: SOBI().fit_transform(NOISE[0]),
    "pipeline": lambda: make_pipeline(ICA(), "passthrough").fit(NOISE[0]),
    "glitch": lambda: ICA().fit(np.r_[X, [[1e3, -1e3, 1e3, 1e3]]]),
    "convergence": lambda: CoactivatedICA(max_iter=1).fit([X, Y]),
    "wilks_test": lambda: CCA().fit(list(NOISE.cumsum(axis=1))).wilks_test(),
    "coupling_test": lambda: coupling_test(CoactivatedICA(), list(NOISE)),
    "stability": lambda: stability(ICA(), NOISE[0], n_splits=1),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_warning_points_at_the_callers_line(call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    places = {(warning.filename, warning.lineno) for warning in caught}
    assert places == {(__file__, call.__code__.co_firstlineno)}


@each(ALL)
def test_so_does_that_of_every_estimator(kind):
    with warnings.catch_warnings(record=True, action="always") as caught:
        fit(kind, CLOCKED, Y)
    assert {warning.filename for warning in caught} == {fit.__code__.co_filename}


@pytest.mark.parametrize("table", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("function", [stability, coupling_test])
def test_threads_change_no_filter_and_hide_no_warning(function, table):
    views = list(map(table, NOISE))
    with warnings.catch_warnings(record=True, action="always") as caught:
        model, before = CoactivatedICA().fit(views), list(warnings.filters)
        del caught[:]

        def work(_):
            function(model, views)  # its own fits are hidden, and warn of nothing
            ICA().fit(views[0])

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(12)))
        assert warnings.filters == before
    assert sum("arbitrary" in str(warning.message) for warning in caught) == 12
