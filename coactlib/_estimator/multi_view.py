"""What CCA and CoactivatedICA share."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import pinvh
from sklearn import get_config
from sklearn.base import TransformerMixin
from sklearn.utils import check_scalar
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted

from .. import _validation
from .._containers import labelled, row_index
from .._prepare import check_and_whiten
from .._stats import Array, coupling, energy, group_correlations, project
from .._validation import Views, check_choice
from .._whiten import View
from .components import column_covariances, describe, source_signs, subtract
from .saved import Saved

SomeViews = Sequence[ArrayLike | None]
Reduction = float | Sequence[float | None] | None


class MultiView(TransformerMixin, Saved, auto_wrap_output_keys=None):  # type: ignore[call-arg]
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

        Whatever the fit left out stays, and so do the *fitted* means. If a view has
        another offset, the part of the difference that falls on these components is
        taken out with them, so its baseline moves.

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
        back, names = {}, self.get_feature_names_out()
        for i, S in self._check_given(sources).items():
            _validation.check_order(sources[i], names, f"view {i}")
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
        if n_views < 2 or rows < 3:
            raise ValueError("score needs at least 2 views, and at least 3 rows.")
        energies = group_correlations(sources, energy)
        found = coupling(group_correlations(sources), energies)
        return float((found - n_views * (n_views - 1) / (rows - 1)).sum())

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what `transform` and `predict` give: "default" arrays, or frames."""
        if transform is not None:
            check_choice(transform, "transform", ["default", "pandas", "polars"])
            self._sklearn_output_config = {"transform": transform}  # clone keeps it
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the components, which all views share."""
        check_is_fitted(self, "components_")
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{k}" for k in range(self.n_components_)], object)

    def _sources(self, views: SomeViews) -> dict[int, Array]:
        """Return the sources of the views that are given, keyed by their numbers."""
        sources = {}
        for i, X in self._check_given(views).items():
            mean, columns = self.mean_[i], self.feature_names_in_[i]
            _validation.check_columns(views[i], len(mean), columns, f"view {i}")
            sources[i] = project(X, mean, self.components_[i], "C")
        return sources

    def _check_given(self, views: SomeViews) -> dict[int, Array]:
        check_is_fitted(self, "components_")
        if isinstance(views, list | tuple) and len(views) != len(self.mean_):
            expected = f"expected {len(self.mean_)}. Pass None for one that is missing"
            raise ValueError(f"Got {len(views)} views, {expected}.")
        _validation.check_list(views)
        if not (given := {i: X for i, X in enumerate(views) if X is not None}):
            raise ValueError("Every view is None. Give at least one.")
        return _validation.check_given(given)

    def _output(self, results: dict[int, Array], names: Any, views: Any) -> list[Any]:
        """List the results as `set_output` asks, with None for views that have none."""
        config = getattr(self, "_sklearn_output_config", {})
        library = config.get("transform") or get_config()["transform_output"]
        index = next((row_index(X) for X in views if row_index(X) is not None), None)
        return [
            labelled(results[i], library, names[i], index) if i in results else None
            for i in range(len(views))
        ]

    def _whiten(self, views: Views, limit: int, ridges: list[Any]) -> list[View]:
        """Check the views and the shared options, and whiten each view."""
        _validation.check_list(views)
        if self.n_components is not None:
            check_scalar(self.n_components, "n_components", Integral, min_val=1)
        keeps = per_view(self.n_pca, len(views), "n_pca")
        for keep in keeps:
            _validation.check_keep(keep, "n_pca")
        return check_and_whiten(views, keeps, self.n_components, limit, ridges)

    def _store(self, views: list[View], unmixing: list[Array]) -> list[Array]:
        """Store components as they come, and return their sources, each (n_samples, k).

        ``unmixing[i]``, of shape (k, rank_i), maps view i's white coordinates to them.
        """
        pairs = list(zip(views, unmixing, strict=True))
        self.mean_ = [view.mean for view in views]
        self.components_ = [W @ view.filters for view, W in pairs]
        self.mixing_ = [view.mixing @ np.linalg.pinv(W) for view, W in pairs]
        self.feature_names_in_ = [view.columns for view in views]
        sources = [view.rotated(W).white() for view, W in pairs]
        self._covariances = [column_covariances(view, sources) for view in views]
        own = [describe(self._covariances[i][i], v.std) for i, v in enumerate(views)]
        self.loadings_ = [loadings for loadings, _ in own]
        self.explained_variance_ratio_ = [shares for _, shares in own]
        self.correlations_ = group_correlations(sources)
        return sources

    def _signs(self, first_view: View, its_unmixing: Array) -> Array:
        """Return a sign for each view's sources, in an array of shape (n_views, k).

        View 0, whose unmixing is as `_store` took it, is signed by `source_signs`. The
        others are signed to correlate positively with it.
        """
        first = source_signs(first_view.rotated(its_unmixing))
        return first * np.where(self.correlations_[: len(first), 0].T < 0, -1.0, 1.0)

    def _rearrange(self, order: Array, signs: Array) -> None:
        """Keep the components `order`, and multiply them by `signs`, (n_views, k)."""

        def columns(matrices: list[Array]) -> list[Array]:
            return [A[:, order] * s for A, s in zip(matrices, signs, strict=True)]

        self.n_components_ = len(order)
        self.components_ = rearranged(self.components_, order, signs)
        self.mixing_, self.loadings_ = columns(self.mixing_), columns(self.loadings_)
        self._covariances = list(map(columns, self._covariances))
        shares = self.explained_variance_ratio_
        self.explained_variance_ratio_ = [share[order] for share in shares]
        flips = signs.T[:, :, None] * signs.T[:, None]
        self.correlations_ = self.correlations_[order] * flips


def rearranged(filters: list[Array], order: Array, signs: Array) -> list[Array]:
    """Return the rows `order` of each view's filters, times that view's signs."""
    return [W[order] * s[:, None] for W, s in zip(filters, signs, strict=True)]


def per_view(value: Any, n_views: int, option: str) -> list[Any]:
    """Return an option's value for each view, given one for all or one for each."""
    values = list(value) if np.ndim(value) else [value] * n_views
    if len(values) != n_views:
        raise ValueError(f"{option} has {len(values)} entries for {n_views} views.")
    return values
