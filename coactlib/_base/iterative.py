"""What the iterative estimators share: options, progress and convergence."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar
from tqdm import tqdm

from .._solve.quasi_newton import Watcher
from .views import Array


def check_choice(value: Any, option: str, choices: Sequence[str]) -> None:
    """Raise unless `value` is one of the `choices`."""
    if value not in choices:
        raise ValueError(f"{option} must be one of {list(choices)}; got {value!r}.")


def check_stopping(max_iter: int, tol: float) -> None:
    """Raise unless the solver can stop."""
    check_scalar(max_iter, "max_iter", Integral, min_val=1)
    if not check_scalar(tol, "tol", Real) > 0:
        raise ValueError(f"tol must be positive; got {tol}.")


def warn_unconverged(estimator: Any) -> None:
    """Say why a fit did not converge, if it did not."""
    if estimator.converged_:
        return
    advice = "Raise max_iter, or reduce the data by PCA."
    if estimator.n_iter_ < estimator.max_iter:
        advice = "Rounding errors hide any further gain: raise tol."
    elif getattr(estimator, "solver", "quasi-newton") != "quasi-newton":
        advice = "Raise max_iter, or use solver='quasi-newton'."
    warnings.warn(
        f"{type(estimator).__name__} did not reach tol={estimator.tol:g} in "
        f"{estimator.n_iter_} iterations. {advice}",
        ConvergenceWarning,
        stacklevel=3,
    )


@contextmanager
def progress(estimator: Any) -> Iterator[Watcher]:
    """Count the solver's steps in a progress bar, if `estimator.verbose` says so."""
    verbose = estimator.verbose
    if not (_someone_is_watching() if verbose is None else verbose):
        yield lambda gradient: None
        return
    name, delay = type(estimator).__name__, 0 if verbose else 2
    with tqdm(desc=name, unit=" steps", delay=delay, leave=False) as bar:

        def watch(gradient: Array) -> None:
            largest = abs(gradient).max(initial=0)
            bar.set_postfix(gradient=f"{largest:.0e}", refresh=False)
            bar.update()

        yield watch


def _someone_is_watching() -> bool:
    """Tell a terminal or a live notebook from a log file or an unattended run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):  # only a person can answer input()
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr is not None and sys.stderr.isatty()
