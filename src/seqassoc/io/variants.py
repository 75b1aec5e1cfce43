"""What a genotype reader hands to a scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from seqassoc.likelihoods import GenotypeLikelihoods


class Carriers(NamedTuple):
    """The samples whose ALT count is not 0, and those counts, with NaN for a missing call."""

    samples: NDArray[np.intp]
    counts: NDArray[np.floating]


@dataclass(slots=True)
class Variant:
    """One ALT allele of a record."""

    chrom: str
    pos: int
    id: str | None
    ref: str
    alt: str
    data: Carriers | GenotypeLikelihoods | None = None
    """None if the record lacks the field, or is faulty."""
    fault: str | None = None
    known_frequency: float = np.nan

    @property
    def name(self) -> str:
        return self.id or f"{self.chrom}:{self.pos}:{self.ref}:{self.alt}"


def genotype_matrix(variants: Sequence[Variant], samples: int) -> Any:
    """The variants' data side by side: a sparse matrix, or likelihoods."""
    columns: list[Any] = [variant.data for variant in variants]
    if not columns:
        return sparse.csc_array((samples, 0))
    if isinstance(columns[0], GenotypeLikelihoods):
        return GenotypeLikelihoods.concatenate(columns)
    rows, counts = zip(*columns, strict=True)
    starts = np.cumsum([0, *map(len, rows)])
    parts = np.concatenate(counts), np.concatenate(rows), starts
    return sparse.csc_array(parts, shape=(samples, len(columns)))
