"""What a genotype reader hands to a scan."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from seqassoc._arrays import Flags, Floats
from seqassoc.calls import Calls
from seqassoc.errors import UntestableError
from seqassoc.likelihoods import GenotypeLikelihoods

Carriers = tuple[NDArray[Any], NDArray[Any], bool]  # one variant of `Calls`
SiteRow = tuple[str, int, str, str, str, int, int]  # the fields of `Sites` up to `allele`

UNTESTED_ALLELES = frozenset({"<NON_REF>", "<*>", "*", ".", "X", "<X>"})
LIKELIHOOD_FIELDS = ("PL", "GL", "AD")
# A set may hold this many calls or dosages that differ from the usual one, at 12 bytes each, or
# half as many triples of likelihoods.
MAX_VALUES = 200_000_000
TOO_LARGE = "too large: more than 200 million genotypes are not the common homozygote"
# Even with few carriers, more would be slow to read and far past what any test takes.
MAX_SITES = 200_000


@dataclass(frozen=True, slots=True)
class Sites:
    """A table with one row per ALT allele. A missing ID is "."."""

    chrom: NDArray[np.object_]
    pos: NDArray[np.int64]
    id: NDArray[np.object_]
    ref: NDArray[np.object_]
    alt: NDArray[np.object_]
    record: NDArray[np.int64]
    """With `allele`, whatever the reader needs to find the variant again."""
    allele: NDArray[np.int64]
    file: NDArray[np.int64]

    @classmethod
    def from_columns(cls, *columns: Any) -> Self:
        kinds = (object, np.int64, object, object, object, np.int64, np.int64)
        arrays: list[Any] = [np.asarray(c, kind) for c, kind in zip(columns, kinds, strict=True)]
        arrays.append(np.zeros(len(arrays[0]), np.int64))
        return cls(*arrays)

    @classmethod
    def from_rows(cls, rows: Iterable[SiteRow]) -> Self:
        return cls.from_columns(*(list(zip(*rows, strict=True)) or [()] * 7))

    @classmethod
    def concatenate(cls, parts: Sequence["Sites"]) -> Self:
        return cls(*(np.concatenate([getattr(p, name) for p in parts]) for name in cls.__slots__))

    def __len__(self) -> int:
        return len(self.pos)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*[getattr(self, name)[rows] for name in self.__slots__])

    def names(self) -> list[str]:
        rows = zip(self.id, self.chrom, self.pos, self.ref, self.alt, strict=True)
        return [name if name != "." else ":".join(map(str, place)) for name, *place in rows]


class Column(NamedTuple):
    """One variant's genotypes, or why it has none."""

    data: Carriers | GenotypeLikelihoods | None = None
    haploid: Flags | None = None
    known_frequency: float = np.nan
    problem: str | None = None
    is_fault: bool = False
    """Whether the problem spoils the variant's sets, and does not just leave it out."""
    note: tuple[str, int] | None = None
    """Something to count for the log."""


@dataclass
class Block:
    """The genotypes of one set's variants. One with a problem has no carriers, or no reads."""

    genotypes: Calls | GenotypeLikelihoods
    haploid: dict[int, Flags] = field(default_factory=dict)
    """For the variants that have haploid samples, which those are."""
    problems: dict[int, str] = field(default_factory=dict)
    fault: str | None = None
    known_frequencies: Floats | None = None
    notes: Counter[str] = field(default_factory=Counter)

    @classmethod
    def from_columns(cls, columns: Iterable[Column], n_samples: int, field_name: str) -> Self:
        """Stops reading as soon as the set is too large."""
        self = cls(Calls.from_carriers([], n_samples))
        has_likelihoods = field_name in LIKELIHOOD_FIELDS
        parts: list[Any] = []
        frequencies, values = [], 0
        for k, column in enumerate(columns):
            parts.append(column.data or _nothing(n_samples, has_likelihoods))
            frequencies.append(column.known_frequency)
            self._annotate(k, column)
            check_size(k + 1, n_samples, field_name)
            if not has_likelihoods and (values := values + len(parts[-1][0])) > MAX_VALUES:
                raise UntestableError(TOO_LARGE)
        if has_likelihoods and parts:
            self.genotypes = GenotypeLikelihoods.concatenate(parts)
            self.known_frequencies = np.nan_to_num(frequencies)
        else:
            self.genotypes = Calls.from_carriers(parts, n_samples)
        return self

    def _annotate(self, k: int, column: Column) -> None:
        if column.haploid is not None:
            self.haploid[k] = column.haploid
        if column.problem:
            self.problems[k] = column.problem
            self.fault = self.fault or (column.problem if column.is_fault else None)
        if column.note:
            self.notes[column.note[0]] += column.note[1]


def check_size(sites: int, n_samples: int, field_name: str) -> None:
    """The limits that do not depend on the genotypes."""
    if sites > MAX_SITES:
        raise UntestableError(f"too large: more than {MAX_SITES} variants to read")
    if field_name in LIKELIHOOD_FIELDS and 2 * sites * n_samples > MAX_VALUES:
        raise UntestableError("too large: more than 100 million genotype likelihoods")


def _nothing(n_samples: int, has_likelihoods: bool) -> Carriers | GenotypeLikelihoods:
    if has_likelihoods:
        return GenotypeLikelihoods(np.ones((n_samples, 1, 3)))
    return np.empty(0, np.int32), np.empty(0), False
