"""Matches the samples of labelled input to those of the trait."""

from typing import Any

from seqassoc._arrays import is_pandas
from seqassoc.likelihoods import GenotypeLikelihoods


def labels_of(values: Any) -> Any:
    """The pandas index of the samples, or None."""
    return values.index if is_pandas(values) or isinstance(values, GenotypeLikelihoods) else None


def align(values: Any, index: Any, name: str) -> Any:
    """The rows of `values` in the order of `index`. Unlabelled input is taken as it stands."""
    labels = labels_of(values)
    if labels is None or index is None or labels.equals(index):
        return values
    if not labels.is_unique:
        repeated = labels[labels.duplicated()][0]
        raise ValueError(f"{name} cannot be aligned to y: its index repeats {repeated!r}")
    rows = labels.get_indexer(index)
    if (rows < 0).any():
        raise ValueError(
            f"{name} cannot be aligned to y: its index lacks {index[rows < 0][0]!r}; "
            "pass an array to match samples by position"
        )
    return values.take(rows)
