"""Weighted p-norm distances between rows: (sum(w * |x - y|**p)) ** (1 / p), for 1 <= p <= inf.

The results are those of scipy.spatial.distance with metric="minkowski". Input may be a NumPy
array of any real type and strides, or a SciPy sparse matrix.
"""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seqassoc import _core
from seqassoc._arrays import Floats, canonical_sparse, is_sparse, real_array

__all__ = ["cdist", "cdist_blocks", "pdist", "similarity"]

_BLOCK_VALUES = 1 << 24  # 128 MB


def pdist(
    X: Any,
    p: float = 2,
    w: ArrayLike | None = None,
    *,
    out: Floats | None = None,
    threads: int = 1,
) -> Floats:
    """The distances of all pairs of rows i < j, in SciPy's condensed order."""
    if out is not None or not isinstance(p, int | float):
        _check_unusual(p, out, X, w)
    if type(X) is not np.ndarray and is_sparse(X):
        return _core.sparse_distances(canonical_sparse(X, "X"), None, True, p, w, out, threads)
    return _core.dense_distances(X, None, True, p, w, out, threads)


def cdist(
    XA: Any,
    XB: Any,
    p: float = 2,
    w: ArrayLike | None = None,
    *,
    out: Floats | None = None,
    threads: int = 1,
) -> Floats:
    """The matrix of distances from each row of XA to each row of XB."""
    if out is not None or not isinstance(p, int | float):
        _check_unusual(p, out, XA, XB, w)
    if not (type(XA) is type(XB) is np.ndarray) and (is_sparse(XA) or is_sparse(XB)):
        left, right = _as_sparse(XA, "XA"), _as_sparse(XB, "XB")
        return _core.sparse_distances(left, right, False, p, w, out, threads)
    return _core.dense_distances(XA, XB, False, p, w, out, threads)


def cdist_blocks(
    XA: Any,
    XB: Any = None,
    p: float = 2,
    w: ArrayLike | None = None,
    *,
    block_rows: int | None = None,
    threads: int = 1,
) -> Iterator[tuple[slice, Floats]]:
    """Yields (rows, cdist(XA[rows], XB)) for a result too large to hold. XB defaults to XA.

    Blocks are about 128 MB unless `block_rows` says otherwise.
    """
    left = _as_rows(XA, "XA")
    right = left if XB is None else _as_rows(XB, "XB")
    if block_rows is None:
        block_rows = max(_BLOCK_VALUES // max(right.shape[0], 1), 1)
    if block_rows < 1:
        raise ValueError("block_rows must be at least 1")
    for start in range(0, left.shape[0], block_rows):
        rows = slice(start, min(start + block_rows, left.shape[0]))
        yield rows, cdist(left[rows], right, p, w, threads=threads)


def similarity(
    X: Any,
    p: float = 1,
    w: ArrayLike | None = None,
    *,
    out: Floats | None = None,
    threads: int = 1,
) -> Floats:
    """GGRF's square matrix of similarities: the largest possible distance minus the distance.

    For genotypes from 0 to 2 that is 2 * sum(w) ** (1 / p), which stands on the diagonal.
    """
    rows = _as_rows(X, "X")
    distances = cdist(rows, rows, p, w, out=out, threads=threads)
    extremes = np.repeat([[0.0], [2.0]], rows.shape[1], axis=1)
    np.subtract(pdist(extremes, p, w)[0], distances, out=distances)
    return distances


def _check_unusual(p: Any, out: Any, *inputs: Any) -> None:
    if not isinstance(p, Real):
        raise TypeError(f"p must be a number, not {p!r}")
    arrays = [values for values in inputs if isinstance(values, np.ndarray)]
    if out is not None and any(np.may_share_memory(out, values) for values in arrays):
        raise ValueError("out must not overlap the input")


def _as_rows(values: Any, name: str) -> Any:
    rows = canonical_sparse(values, name) if is_sparse(values) else real_array(values, name)
    if rows.ndim != 2:
        raise ValueError(f"{name} must have 2 dimensions, not {rows.ndim}")
    return rows


def _as_sparse(values: Any, name: str) -> Any:
    from scipy.sparse import csr_array

    return csr_array(_as_rows(values, name), dtype=np.float64)
