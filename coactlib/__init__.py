"""PCA, ICA, CCA and coactivated features across many data sets.

Each estimator has a file of its own, and its `fit` is the place to start reading. The
private code lies in layers, and a file imports only from the layers below its own:

    _estimator/                 what the estimators share, for one view and for many
    _prepare.py  _nulls/        the first steps of every fit; coupling_test's parts
    _diagnose/                  what the data cannot support
    _solve/                     the search: white arrays in, rotations out
    _whiten.py   _validation.py the whitener; checks of the input
    _stats.py    _containers.py small statistics; pandas, polars and xarray
    _threads.py                 several cores
"""

from ._validation import DataWarning
from .cca import CCA
from .coactivated import CoactivatedICA
from .ica import ICA
from .pca import PCA
from .significance import coupling_test
from .sobi import SOBI
from .stability import stability
from .whitening import Whitening

__version__ = "0.3.0"

__all__ = [
    "CCA",
    "ICA",
    "PCA",
    "SOBI",
    "CoactivatedICA",
    "DataWarning",
    "Whitening",
    "coupling_test",
    "stability",
]
