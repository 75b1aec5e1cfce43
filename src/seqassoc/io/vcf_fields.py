"""From one VCF record to one Variant per ALT allele."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqassoc.io import multiallelic
from seqassoc.io.calls import find_carriers
from seqassoc.io.contigs import canonical
from seqassoc.io.multiallelic import Flags
from seqassoc.io.variants import Carriers, Variant
from seqassoc.likelihoods import GenotypeLikelihoods

# In the order in which they are preferred when none is asked for.
FIELDS = ("GT", "DS", "PL", "GL", "AD")
LIKELIHOOD_FIELDS = FIELDS[2:]

_UNTESTED_ALLELES = {"<NON_REF>", "<*>", "*", ".", "X", "<X>"}
# The end-of-vector markers of BCF. The integer for "missing" lies just below the first.
_INTEGER_END, _FLOAT_END = -(2**31) + 1, 0x7F800002

Columns = Sequence[Carriers | GenotypeLikelihoods]


def tested_alleles(record: Any) -> list[int]:
    return [k for k, alt in enumerate(record.ALT, 1) if alt not in _UNTESTED_ALLELES]


@dataclass(frozen=True)
class Decoder:
    field: str
    error: float
    frequency_key: str | None = None
    """The INFO key that holds known ALT frequencies."""

    def decode(self, record: Any) -> dict[int, Variant]:
        """By allele number. A fault in the record's values is noted in its variants."""
        alleles, alts = tested_alleles(record), record.ALT
        variants = {
            k: Variant(record.CHROM, record.POS, record.ID, record.REF, alts[k - 1])
            for k in alleles
        }
        if not alleles or self.field not in record.FORMAT:
            return variants
        read: Callable[[Any, list[int]], Columns] = {
            "GT": _calls,
            "DS": _dosages,
            "AD": self._read_counts,
        }.get(self.field, self._likelihoods)
        try:
            for k, column in zip(alleles, read(record, alleles), strict=True):
                if self.frequency_key:
                    variants[k].known_frequency = self._known_frequency(record, k)
                variants[k].data = column
        except ValueError as fault:
            for variant in variants.values():
                variant.fault = f"{self.field} at {variant.chrom}:{variant.pos}: {fault}"
        return variants

    def _known_frequency(self, record: Any, allele: int) -> float:
        values = np.atleast_1d(np.array(record.INFO.get(self.frequency_key), float))
        if len(values) != len(record.ALT) or not 0 <= values[allele - 1] <= 1:
            raise ValueError(f"INFO/{self.frequency_key} is not a frequency for each ALT")
        return float(values[allele - 1])

    def _read_counts(self, record: Any, alleles: list[int]) -> Columns:
        counts, _ = _numbers(record, "AD")
        if np.isnan(counts).all():
            counts = np.zeros((len(counts), len(record.ALT) + 1))
        if counts.shape[1] != len(record.ALT) + 1 or (counts < 0).any():
            raise ValueError("expected a read count for each allele")
        counts, haploid = np.fmax(counts[:, [0, *alleles]], 0), _called_haploid(record)
        if len(alleles) == 1:
            build = GenotypeLikelihoods.from_read_counts
            return [build(counts[:, :1], counts[:, 1:], self.error, haploid=haploid)]
        return multiallelic.split_alleles(multiallelic.score_reads(counts, self.error), haploid)

    def _likelihoods(self, record: Any, alleles: list[int]) -> Columns:
        values, haploid = _by_genotype(record, self.field, [0, *alleles])
        if (unread := _unread(record)) is not None:
            values[unread] = np.nan
        log10 = values * -0.1 if self.field == "PL" else values
        if len(alleles) == 1:
            return [GenotypeLikelihoods.from_log10(log10[:, None], haploid=haploid)]
        # After a merge, genotypes with alleles that a sample's own file lacked have no value.
        log10[np.isnan(log10[:, 0])] = 0
        pairs = np.nan_to_num(log10, nan=-np.inf)[:, _genotype_index(np.arange(len(alleles) + 1))]
        return multiallelic.split_alleles(pairs, haploid)


def _genotype_index(alleles: NDArray[np.intp]) -> NDArray[np.intp]:
    """The place of each pair of alleles in PL or GL."""
    low, high = np.minimum.outer(alleles, alleles), np.maximum.outer(alleles, alleles)
    index: NDArray[np.intp] = high * (high + 1) // 2 + low
    return index


def _numbers(record: Any, field: str) -> tuple[NDArray[Any], Flags | None]:
    """A field's values with NaN for missing, and which places lie past a sample's last value."""
    raw = record.format(field)
    if raw is None or raw.dtype.kind not in "if":
        raise ValueError("the header does not declare it as numbers")
    if raw.min() >= (0 if raw.dtype.kind == "i" else -np.inf):
        return raw, None
    is_integer = raw.dtype.kind == "i"
    past_end = raw.view(np.int32) == (_INTEGER_END if is_integer else _FLOAT_END)
    absent = raw <= _INTEGER_END if is_integer else np.isnan(raw)
    return np.where(absent, np.float32(np.nan), raw), past_end


def _by_genotype(record: Any, field: str, alleles: list[int]) -> tuple[Any, Flags | None]:
    """PL or GL in diploid order over `alleles`, and which samples are haploid."""
    values, past_end = _numbers(record, field)
    values, total = values.astype(float), len(record.ALT) + 1
    diploid_width = total * (total + 1) // 2
    if values.shape[1] == diploid_width and past_end is None and len(alleles) == total:
        return values, None
    lengths = values.shape[1] - (0 if past_end is None else past_end.sum(axis=1))
    lengths = np.broadcast_to(lengths, len(values))
    if not (np.isin(lengths, (total, diploid_width)) | np.isnan(values).all(axis=1)).all():
        raise ValueError(f"expected {diploid_width} values per sample, or {total} if haploid")
    padded = np.full((len(values), diploid_width), np.nan)
    padded[:, : values.shape[1]] = values[:, :diploid_width]
    haploid = lengths == total
    higher, lower = np.array(alleles)[np.array(np.tril_indices(len(alleles)))]
    diploid = padded[:, _genotype_index(np.arange(total))[higher, lower]]
    return np.where(haploid[:, None], padded[:, higher], diploid), haploid


def _unread(record: Any) -> Flags | None:
    """Some callers write a confident 0/0 for a sample with no reads."""
    depths = record.format("DP") if "DP" in record.FORMAT else None
    return None if depths is None or depths.dtype.kind != "i" else depths[:, 0] == 0


def _encoded_calls(record: Any) -> NDArray[np.int32]:
    """GT as 2 (allele + 1) + phase, or 0 if missing: a third of the cost of cyvcf2's own array."""
    calls: NDArray[np.int32] | None = record.format("GT", int)
    if calls is None:
        raise ValueError("the header does not declare GT as a string")
    return calls


def _called_haploid(record: Any) -> Flags | None:
    """DS and AD do not show ploidy, so it is taken from GT where a chromosome can be haploid."""
    if canonical(record.CHROM) not in ("X", "Y", "MT") or "GT" not in record.FORMAT:
        return None
    calls = _encoded_calls(record)
    single: Flags = (calls[:, 0] >= 2) & (calls[:, 1:] == _INTEGER_END).all(axis=1)
    return single


def _calls(record: Any, alleles: list[int]) -> Columns:
    calls = _encoded_calls(record)
    if (unread := _unread(record)) is not None:
        calls[unread & (calls < 4).all(axis=1), 0] = 0
    return [Carriers(*find_carriers(calls, k, len(record.ALT) + 1)) for k in alleles]


def _dosages(record: Any, alleles: list[int]) -> Columns:
    values, _ = _numbers(record, "DS")
    if np.isnan(values).all():
        values = np.full((len(values), len(record.ALT)), np.nan)
    if values.shape[1] != len(record.ALT):
        raise ValueError("expected a dosage for each ALT")
    haploid = _called_haploid(record)
    # Some programs write haploid dosages from 0 to 2 already.
    if haploid is not None and not (values[haploid] > 1.01).any():
        values = values * (1 + haploid[:, None])
    # The margin allows for rounding in the file.
    if ((values < -0.01) | (values > 2.02)).any():
        raise ValueError("a dosage is outside 0 to 2")
    columns = [np.clip(values[:, k - 1], 0, 2) for k in alleles]
    return [Carriers(np.flatnonzero(column), column[column != 0]) for column in columns]
