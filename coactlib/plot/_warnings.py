"""Warnings as a page of the book shows them."""

import textwrap
import warnings

from sklearn.exceptions import ConvergenceWarning

from coactlib import DataWarning

_WIDTH = 88  # characters, which fit the book's column


def print_warnings() -> None:
    """Print every later warning as a paragraph, with no file name or line number.

    The library's warnings are printed each time that they occur, unless a filter
    that you add afterwards ignores them. The book's notebooks call this, so that a
    warning reads the same on every computer.

    Examples
    --------
    >>> import warnings
    >>> from coactlib import DataWarning, plot
    >>> with warnings.catch_warnings():
    ...     plot.print_warnings()
    ...     warnings.warn("Too few rows.", DataWarning)
    DataWarning: Too few rows.
    """
    for category in (DataWarning, ConvergenceWarning):
        warnings.simplefilter("always", category)
    warnings.showwarning = _print


def _print(
    message: Warning | str, category: type[Warning], *_: object, **__: object
) -> None:
    print(textwrap.fill(f"{category.__name__}: {message}", _WIDTH))
