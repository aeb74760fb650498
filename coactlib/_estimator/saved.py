"""Open a model that an earlier version saved."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

ADDED = {"loadings_", "explained_variance_ratio_", "_covariances", "_sizes"}


class Saved(BaseEstimator):
    """An estimator that says when a model is too old for what is asked of it."""

    def __getattr__(self, name: str) -> Any:
        """Raise for an attribute that the usual search did not find."""
        if name in ADDED and "components_" in vars(self):
            raise AttributeError(
                f"This {type(self).__name__} was saved by an earlier coactlib, which "
                f"did not store {name}. Refit it on its data."
            )
        return object.__getattribute__(self, name)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Say of a search that was saved without the option `outliers` what it did."""
        fitted = {"outliers_": np.empty(0, np.intp)} if "components_" in state else {}
        kept = {"outliers": "keep"} | fitted if hasattr(self, "outliers") else {}
        super().__setstate__(kept | state)
