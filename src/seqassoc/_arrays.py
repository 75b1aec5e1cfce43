"""Checks of array arguments, with errors that name the argument."""

import sys
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqassoc.errors import check_choice

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def real_array(values: Any, name: str) -> NDArray[Any]:
    """A NumPy array of real numbers, in their own type. Masked and pandas NA values become NaN."""
    try:
        if "numpy.ma" in sys.modules and np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        array = np.asarray(values)
        if array.dtype.kind == "O" and is_pandas(values):
            array = values.astype(float).to_numpy()
        elif array.dtype.kind == "O" and values is not None:
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must hold real numbers in a regular shape: {error}") from None
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def float_array(values: Any, name: str) -> Floats:
    return real_array(values, name).astype(np.float64, copy=False)


def finite_array(values: Any, name: str) -> Floats:
    array = float_array(values, name)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has missing or infinite values")
    return array


def one_of(value: Any, name: str, choices: Collection[str]) -> str:
    check_choice(name, value, choices)
    return str(value)


# A library that is not loaded cannot have made the object, so neither check imports one.
def is_pandas(values: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.Series | pandas.DataFrame)


def is_sparse(values: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(values))


def canonical_sparse(matrix: Any, name: str, formats: Collection[str] = ("csr",)) -> Any:
    """A SciPy matrix in one of the compressed formats, with sorted indices and no duplicates."""
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have 2 dimensions, not {matrix.ndim}")
    # SciPy's own conversions trust the indices, which a caller can edit.
    try:
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        elif matrix.format == "coo":
            matrix = type(matrix)((matrix.data, matrix.coords), shape=matrix.shape)
    except ValueError as error:
        raise ValueError(f"{name} is not a valid sparse matrix: {error}") from None
    if matrix.format not in formats:
        matrix = matrix.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix
