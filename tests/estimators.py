"""Run one test on estimators of one view and of several."""

import warnings

import pytest

from coactlib import CCA, ICA, PCA, SOBI, CoactivatedICA, Whitening
from coactlib.datasets import make_coactivated

SINGLE = [PCA, Whitening, ICA, SOBI]
SEVERAL = [CCA, CoactivatedICA]
ALL = SINGLE + SEVERAL
ORDER_FREE = [kind for kind in ALL if kind is not SOBI]  # the rows may be shuffled
SEARCHING = [ICA, CoactivatedICA]
UNIT_FREE = [ICA, *SEVERAL]


# These tests' rows are independent, of which SOBI rightly warns.
timeless = pytest.mark.filterwarnings("ignore:.*autocorrelations too like")


def each(kinds):
    cases = [pytest.param(k, marks=[timeless] if k is SOBI else []) for k in kinds]
    return pytest.mark.parametrize("kind", cases, ids=lambda kind: kind.__name__)


def mixture(**options):
    """Two views of Laplace sources that ICA and CCA can both identify."""
    defaults = {"n_views": 2, "correlations": [0.9, 0.7, 0.5, 0.3], "condition": 3}
    return make_coactivated(2000, sources="laplace", **defaults | options)


def fit(kind, X, partner):
    """Return the model, the sources of X, and X rebuilt from them."""
    model = kind()
    sources = model.fit_transform(X if kind in SINGLE else [X, partner])
    back = model.inverse_transform(sources)
    return (model, sources, back) if kind in SINGLE else (model, sources[0], back[0])


def fit_and_listen(model, data):
    """Return the fitted model, and the text of all its warnings."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.fit(data)
    return model, " ".join(str(warning.message) for warning in caught)
