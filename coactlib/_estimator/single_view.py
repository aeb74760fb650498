"""What the estimators of one view share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._containers import column_names
from .._diagnose.rank import mostly_rounding
from .._prepare import check_and_whiten
from .._stats import Array, project
from .._validation import check_columns, check_keep, check_order, check_view
from .._whiten import View
from .components import describe, source_signs, subtract
from .saved import Saved


class SingleView(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Saved):
    """A linear map of one data set: ``sources = (X - mean_) @ components_.T``."""

    n_components: float | None

    def transform(self, X: ArrayLike) -> Array:
        """Map data to components.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_components)
        """
        return self._sources(X)

    def remove(self, X: ArrayLike, components: ArrayLike) -> Any:
        """Subtract some components from the data, and keep everything else.

        Whatever a reduction by PCA left out of the fit stays, and so does the *fitted*
        mean. If `X` has another offset, the part of the difference that falls on these
        components is taken out with them, so its baseline moves.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        components : int, list of int, or one bool for each component
            The components to take out, counting from 0.

        Returns
        -------
        array-like of shape (n_samples, n_features)
            A float64 copy, in the container and with the labels that `X` came in.
        """
        return subtract(X, self._sources(X), self.mixing_, components)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Map components back to the columns of the data.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_components)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self, "components_")
        sources = check_view(X)
        check_order(X, self.get_feature_names_out(), "X")
        return sources @ self.mixing_.T + self.mean_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _sources(self, X: Any) -> Array:
        check_is_fitted(self, "components_")
        if column_names(X) is not None:  # before its values: a wrong column may be NaN
            validate_data(self, X, reset=False, skip_check_array=True)
            check_columns(X, self.n_features_in_, self._columns, "X")
        array = check_view(X)
        if column_names(X) is None:
            validate_data(self, array, reset=False, skip_check_array=True)
        return project(array, self.mean_, self.components_, "C")

    def _whiten(self, X: Any, keep: float | None, limit: int) -> list[View]:
        """Check `X`, and whiten it as a list of one view, reduced to `keep` by PCA."""
        check_keep(self.n_components, "n_components")
        return check_and_whiten([X], [keep], self.n_components, limit, [0])

    def _store_sorted(self, X: Any, view: View, rotation: Array, key: Array) -> Array:
        """Store the sources that a search found, by descending `key`; return the order.

        Any that only read rounding noise come last.
        """
        order = np.lexsort([-key, mostly_rounding(rotation, view)])
        self._store(X, view.rotated(rotation[order]))
        return order

    def _store(self, X: Any, view: View) -> None:
        """Store the view's white coordinates as the components; `X` is the input."""
        validate_data(self, X, skip_check_array=True)
        self._columns = view.columns  # scikit-learn keeps only names that are text
        signs = source_signs(view)
        self.mean_, self.n_components_ = view.mean, view.rank
        self.components_ = view.filters * signs[:, None]
        self.mixing_ = mixing = view.mixing * signs
        # The sources are white, so mixing_ holds their covariances with the columns.
        self.loadings_, self.explained_variance_ratio_ = describe(mixing, view.std)
