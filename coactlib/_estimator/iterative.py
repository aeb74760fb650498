"""What the iterative estimators share: options, progress and convergence."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real

from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar
from tqdm import tqdm

from .._solve.lbfgs import Settings
from .._stats import Array
from .._validation import check_choice, warn


class Iterative:
    """An estimator that searches for its sources step by step."""

    outliers: str
    max_iter: int
    tol: float
    verbose: bool | None

    @contextmanager
    def _settings(self) -> Iterator[Settings]:
        """Check the options that every search has, and yield them for a solver.

        They come with a progress bar, if `verbose` says so.
        """
        check_choice(self.outliers, "outliers", ["auto", "keep"])
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        if not check_scalar(self.tol, "tol", Real) > 0:
            raise ValueError(f"tol must be positive; got {self.tol}.")

        if not (_someone_is_watching() if self.verbose is None else self.verbose):
            yield Settings(self.tol, self.max_iter)
            return

        def watch(gradient: Array) -> None:
            bar.set_postfix_str(f"gradient={abs(gradient).max(initial=0):.0e}", False)
            bar.update()

        name, delay = type(self).__name__, 0 if self.verbose else 2
        with tqdm(desc=name, unit=" steps", delay=delay, leave=False) as bar:
            yield Settings(self.tol, self.max_iter, watch)

    def _store_convergence(self, n_iter: int, converged: bool) -> None:
        """Record how the search ended, and warn if it did not converge."""
        self.n_iter_, self.converged_ = n_iter, converged
        if converged:
            return
        advice = "Raise max_iter, or reduce the data by PCA."
        if n_iter < self.max_iter:
            advice = "Rounding errors hide any further gain: raise tol."
        elif getattr(self, "solver", "quasi-newton") != "quasi-newton":
            advice = "Raise max_iter, or use solver='quasi-newton'."
        failure = f"did not reach tol={self.tol:g} in {n_iter} iterations"
        warn(f"{type(self).__name__} {failure}. {advice}", ConvergenceWarning)


def _someone_is_watching() -> bool:
    """Tell a terminal or a live notebook from a log file or an unattended run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):  # only a person can answer input()
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr is not None and sys.stderr.isatty()
