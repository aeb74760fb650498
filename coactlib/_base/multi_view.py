"""What CCA and CoactivatedICA share."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import pinvh
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_scalar
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted

from .._diagnose.clocks import warn_clocks
from .._whiten import Whitener, check_keep, whiten
from .components import describe, subtract, with_sources
from .containers import column_names, labelled, row_index
from .dependence import correlations, dependence
from .limits import MAX_STACKED, check_rank, check_size
from .saved import Saved
from .views import (
    Array,
    Views,
    check_columns,
    check_given,
    check_list,
    check_order,
    check_views,
    precision,
)

SomeViews = Sequence[ArrayLike | None]
Reduction = float | Sequence[float | None] | None


class MultiView(TransformerMixin, BaseEstimator, Saved, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """One linear map for each of several views with the same rows."""

    n_components: int | None
    n_pca: Reduction

    # Tell scikit-learn that these arguments are the data, not metadata.
    __metadata_request__fit = {"views": UNUSED}
    __metadata_request__transform = {"views": UNUSED}
    __metadata_request__predict = {"views": UNUSED}
    __metadata_request__score = {"views": UNUSED}
    __metadata_request__inverse_transform = {"sources": UNUSED}

    def transform(self, views: SomeViews) -> list[Any]:
        """Map each view to its sources.

        Parameters
        ----------
        views : list of array-like of shape (n_samples, n_features_i)
            With None for a view that is missing.

        Returns
        -------
        list of ndarray of shape (n_samples, n_components)
            Column k of every entry belongs to component k. A missing view gives None.
        """
        sources = self._sources(views)
        return self._output(sources, [self.get_feature_names_out()] * len(views), views)

    def predict(self, views: SomeViews) -> list[Any]:
        """Predict the missing views, by least squares from the given views' sources.

        The regression is that of the fitted rows. It is linear, so sources that are
        coactivated but uncorrelated predict nothing.

        Parameters
        ----------
        views : list of array-like of shape (n_samples, n_features_i)
            With None for each view to predict.

        Returns
        -------
        list of ndarray of shape (n_samples, n_features_i)
            The predictions in the places of the missing views, and None in the others.
        """
        sources = self._sources(views)
        if len(sources) == len(views):
            raise ValueError("Pass None for each view to predict, as in [X, None].")
        cross = [np.hstack([row[i] for i in sources]) for row in self._covariances]
        among = np.vstack([self.components_[i] @ cross[i] for i in sources])
        # Sources that repeat one another to within rounding count once.
        weighted = np.hstack(list(sources.values())) @ pinvh(among, rtol=1e-9)
        missing = [i for i in range(len(views)) if i not in sources]
        predictions = {i: weighted @ cross[i].T + self.mean_[i] for i in missing}
        return self._output(predictions, self.feature_names_in_, views)

    def remove(self, views: SomeViews, components: ArrayLike) -> list[Any]:
        """Subtract some components from each view, and keep everything else.

        The means stay, and so does whatever the fit left out.

        Parameters
        ----------
        views : list of array-like of shape (n_samples, n_features_i)
            With None for a view that is missing.
        components : int, list of int, or one bool for each component
            The components to take out, counting from 0.

        Returns
        -------
        list of array-like of shape (n_samples, n_features_i)
            Float64 copies, in the containers and with the labels that they came in.
        """
        cleaned = {
            i: subtract(views[i], S, self.mixing_[i], components)
            for i, S in self._sources(views).items()
        }
        return [cleaned.get(i) for i in range(len(views))]

    def fit_transform(self, views: Views, y: None = None) -> list[Array]:
        """Fit to the views and return their sources, as `transform` does."""
        return self.fit(views, y).transform(views)

    def inverse_transform(self, sources: SomeViews) -> list[Any]:
        """Map sources back to the columns of each view.

        Parameters
        ----------
        sources : list of array-like of shape (n_samples, n_components)
            With None for a view that is missing.

        Returns
        -------
        list of ndarray of shape (n_samples, n_features_i)
            The part of each view that these sources explain.
        """
        back = {}
        for i, S in self._check_given(sources).items():
            check_order(sources[i], self.get_feature_names_out(), f"view {i}")
            back[i] = S @ self.mixing_[i].T + self.mean_[i]
        return [back.get(i) for i in range(len(sources))]

    def score(self, views: Views, y: None = None) -> float:
        """Measure the dependence between the views' sources on held-out rows.

        Parameters
        ----------
        views : list of array-like of shape (n_samples, n_features_i)
        y : ignored

        Returns
        -------
        float
            Squared correlation plus squared energy correlation, summed over the
            components and the pairs of views, less what chance would give. Higher is
            better, and components that hold only noise add nothing on average.
        """
        sources = list(self._sources(views).values())
        rows, n_views = len(sources[0]), len(sources)
        if n_views < 2:
            raise ValueError("score needs at least 2 views that are not None.")
        if rows < 3:
            raise ValueError(f"score needs at least 3 rows, got {rows}.")
        found = dependence(*correlations(sources))
        return float((found - n_views * (n_views - 1) / (rows - 1)).sum())

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what `transform` and `predict` give: "default" arrays, or frames."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ValueError(
                f"transform must be 'default', 'pandas' or 'polars': {transform!r}."
            )
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # clone keeps it
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the components, which all views share."""
        check_is_fitted(self, "components_")
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{k}" for k in range(self.n_components_)], object)

    def _sources(self, views: SomeViews) -> dict[int, Array]:
        """Return the sources of the views that are given, keyed by their numbers."""
        sources = {}
        for i, X in self._check_given(views).items():
            mean = self.mean_[i]
            check_columns(views[i], len(mean), self.feature_names_in_[i], f"view {i}")
            sources[i] = (X - mean) @ self.components_[i].T
        return sources

    def _check_given(self, views: SomeViews) -> dict[int, Array]:
        check_is_fitted(self, "components_")
        if isinstance(views, list | tuple) and len(views) != len(self.mean_):
            raise ValueError(
                f"Got {len(views)} views, expected {len(self.mean_)}. Pass None for "
                "one that is missing."
            )
        check_list(views)
        if not (given := {i: X for i, X in enumerate(views) if X is not None}):
            raise ValueError("Every view is None. Give at least one.")
        return check_given(given)

    def _output(
        self, results: dict[int, Array], names: list[Any], views: SomeViews
    ) -> list[Any]:
        """List the results as `set_output` asks, with None for views that have none."""
        config = getattr(self, "_sklearn_output_config", {})
        library = config.get("transform") or get_config()["transform_output"]
        index = next((row_index(X) for X in views if row_index(X) is not None), None)
        return [
            labelled(results[i], library, names[i], index) if i in results else None
            for i in range(len(views))
        ]

    def _whiten(
        self,
        views: Views,
        limit: int,
        for_each: Callable[..., Any] = map,
        rows: Any = slice(None),
    ) -> tuple[list[Array], list[Whitener]]:
        """Check the views and the shared options; return the `rows` and whiteners."""
        check_list(views)
        if self.n_components is not None:
            check_scalar(self.n_components, "n_components", Integral, min_val=1)
        keeps = per_view(self.n_pca, len(views), "n_pca")
        names = [f"view {i}" for i in range(len(views))]
        for X, keep, name in zip(views, keeps, names, strict=True):
            check_keep(keep, "n_pca")
            check_size(X, keep, limit, "n_pca", name)
        arrays = [X[rows] for X in check_views(views)]
        whiteners = list(for_each(whiten, arrays, map(precision, views), keeps, names))
        ranks = [whitener.rank for whitener in whiteners]
        check_rank(max(ranks), limit, "n_pca", names[np.argmax(ranks)])
        check_rank(sum(ranks), MAX_STACKED, "n_pca", "The stack of all views")
        if (self.n_components or 0) > min(ranks):
            raise ValueError(
                f"n_components={self.n_components} is more than the rank of "
                f"{names[np.argmin(ranks)]}, which is {min(ranks)}"
                f"{'' if self.n_pca is None else ' after n_pca'}."
            )
        warn_clocks(views, arrays, names, for_each)
        return arrays, whiteners

    def _store(
        self,
        views: Views,
        arrays: list[Array],
        whiteners: list[Whitener],
        components: list[Array],
        mixing: list[Array],
        correlations: Array,
        for_each: Callable[..., Any] = map,
    ) -> None:
        """Set the shared attributes; `arrays` holds the rows that were fitted."""
        self.mean_ = [whitener.mean for whitener in whiteners]
        self.components_, self.mixing_ = components, mixing
        self.correlations_, self.n_components_ = correlations, len(correlations)
        self.feature_names_in_ = [column_names(X) for X in views]
        self._covariances = with_sources(
            arrays, self.mean_, components, mixing, for_each
        )
        own = [
            describe(self._covariances[i][i], w.std) for i, w in enumerate(whiteners)
        ]
        self.loadings_ = [loadings for loadings, _ in own]
        self.explained_variance_ratio_ = [shares for _, shares in own]


def per_view(value: Any, n_views: int, option: str) -> list[Any]:
    """Return an option's value for each view, given one for all or one for each."""
    values = list(value) if np.ndim(value) else [value] * n_views
    if len(values) != n_views:
        raise ValueError(f"{option} has {len(values)} entries for {n_views} views.")
    return values
