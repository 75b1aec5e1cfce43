"""From one VCF record to one column of genotypes per ALT allele."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqassoc._arrays import Flags, Floats
from seqassoc.errors import InputError
from seqassoc.io import multiallelic, vcf_values
from seqassoc.io.carriers import from_bcf, from_dosages
from seqassoc.io.variants import LIKELIHOOD_FIELDS, UNTESTED_ALLELES, Column
from seqassoc.likelihoods import DEFAULT_ERROR, GenotypeLikelihoods

# In the order in which they are preferred when none is asked for.
FIELDS = ("GT", "DS", "GP", *LIKELIHOOD_FIELDS)
FROM_QUALITY = "reference calls had GQ but no likelihoods, and were given 0, GQ and 2 GQ as PL"
# The largest PL that bcftools writes.
_RULED_OUT = 255


def declared_fields(keys: Collection[str]) -> list[str]:
    # htslib reads GT whether or not the header declares it.
    return [name for name in FIELDS if name in keys or f"L{name}" in keys] or ["GT"]


def tested_alleles(record: Any) -> list[int]:
    return [k for k, alt in enumerate(record.ALT, 1) if alt not in UNTESTED_ALLELES]


@dataclass(frozen=True)
class Decoder:
    field: str
    error: float = DEFAULT_ERROR
    frequency_key: str | None = None
    """The INFO key that holds known ALT frequencies."""
    pass_only: bool = False

    def decode(self, record: Any) -> dict[int, Column]:
        """By allele number. A fault in the record's values is noted in its columns."""
        alleles = tested_alleles(record)
        if not alleles or not vcf_values.has_field(record, self.field):
            return dict.fromkeys(alleles, Column(problem=f"no {self.field}"))
        if self.pass_only and record.FILTER:
            return dict.fromkeys(alleles, Column(problem="failed FILTER"))
        readers = {"GT": _calls, "DS": _dosages, "GP": _posteriors, "AD": self._read_counts}
        try:
            read = readers.get(self.field, self._likelihoods)
            columns = dict(zip(alleles, read(record, alleles), strict=True))
            for k in alleles if self.frequency_key else ():
                columns[k] = columns[k]._replace(known_frequency=self._known_frequency(record, k))
        except InputError:
            raise
        except ValueError as fault:
            problem = f"{self.field} at {record.CHROM}:{record.POS}: {fault}"
            return dict.fromkeys(alleles, Column(problem=problem, is_fault=True))
        return columns

    def _known_frequency(self, record: Any, allele: int) -> float:
        values = np.atleast_1d(np.array(record.info(self.frequency_key), float))
        if len(values) != len(record.ALT) or not 0 <= values[allele - 1] <= 1:
            raise ValueError(f"INFO/{self.frequency_key} is not a frequency for each ALT")
        return float(values[allele - 1])

    def _read_counts(self, record: Any, alleles: list[int]) -> list[Column]:
        counts = vcf_values.by_allele(record, "AD", [0, *alleles])
        haploid = vcf_values.haploid_calls(record)
        if len(alleles) == 1:
            build = GenotypeLikelihoods.from_read_counts
            split = [build(counts[:, :1], counts[:, 1:], self.error, haploid=haploid)]
        else:
            split = multiallelic.split_alleles(
                multiallelic.score_reads(counts, self.error), haploid
            )
        return [Column(likelihoods, haploid) for likelihoods in split]

    def _likelihoods(self, record: Any, alleles: list[int]) -> list[Column]:
        scale = -0.1 if self.field == "PL" else 1
        ruled_out = -0.1 * _RULED_OUT / scale
        log10, haploid = vcf_values.by_genotype(record, self.field, [0, *alleles], ruled_out)
        log10 *= scale
        filled = _fill_from_quality(record, log10, len(alleles) + 1)
        if (unread := _unread(record)) is not None:
            log10[unread] = np.nan
        haploid = haploid if haploid is not None and haploid.any() else None
        if len(alleles) == 1:
            split = [GenotypeLikelihoods.from_log10(log10[:, None], haploid=haploid)]
        else:
            # After a merge, genotypes with alleles that a sample's own file lacked have no value.
            log10[np.isnan(log10[:, 0])] = 0
            each = np.arange(len(alleles) + 1)
            places = vcf_values.genotype_index(each[:, None], each)
            split = multiallelic.split_alleles(
                np.nan_to_num(log10, nan=-np.inf)[:, places], haploid
            )
        note = (FROM_QUALITY, filled) if filled else None
        return [Column(likelihoods, haploid, note=note) for likelihoods in split]


def _fill_from_quality(record: Any, log10: Floats, alleles: int) -> int:
    """For samples from reference blocks, which have no likelihood of any ALT. Counts them."""
    if "GQ" not in record.FORMAT or not vcf_values.has_field(record, "GT"):
        return 0
    lacking = np.isnan(log10[:, 0])
    if not {"PL", "GL"} & set(record.FORMAT):
        lacking |= np.isclose(log10[:, 1:], -0.1 * _RULED_OUT).all(axis=1)
    if not lacking.any() or (quality := vcf_values.integers(record, "GQ")) is None:
        return 0
    calls = vcf_values.encoded_calls(record)
    lacking &= (quality > 0) & (calls[:, 0] >> 1 == 1) & (calls[:, -1] < 4)
    alts = (np.array(np.tril_indices(alleles)) > 0).sum(axis=0)
    log10[lacking] = -0.1 * np.outer(quality[lacking], alts)
    return int(lacking.sum())


def _unread(record: Any) -> Flags | None:
    """Some callers write a confident 0/0 for a sample with no reads."""
    depths = vcf_values.integers(record, "DP")
    return None if depths is None else depths == 0


def _calls(record: Any, alleles: list[int]) -> list[Column]:
    calls = vcf_values.encoded_calls(record)
    if (unread := _unread(record)) is not None:
        samples = np.flatnonzero(unread)
        calls[samples[(calls[samples] < 4).all(axis=1)], 0] = 0
    haploid = vcf_values.haploid_calls(record, calls)
    return [Column(from_bcf(calls, k, len(record.ALT) + 1), haploid) for k in alleles]


def _dosages(record: Any, alleles: list[int]) -> list[Column]:
    values, _ = vcf_values.numbers(record, "DS")
    if np.isnan(values).all():
        values = np.full((len(values), len(record.ALT)), np.nan)
    if values.shape[1] != len(record.ALT):
        raise ValueError("expected a dosage for each ALT")
    haploid = vcf_values.haploid_calls(record)
    # Some programs write haploid dosages from 0 to 2 already.
    if haploid is not None and not (values[haploid] > 1.01).any():
        values = values * (1 + haploid[:, None])
    # The margin allows for rounding in the file.
    if ((values < -0.01) | (values > 2.02)).any():
        raise ValueError("a dosage is outside 0 to 2")
    return [Column(from_dosages(np.clip(values[:, k - 1], 0.0, 2.0)), haploid) for k in alleles]


def _posteriors(record: Any, alleles: list[int]) -> list[Column]:
    """GP is phred-scaled in the 4.2 specification, but from 0 to 1 in most files."""
    total = len(record.ALT) + 1
    values, haploid = vcf_values.by_genotype(record, "GP", list(range(total)), np.inf)
    if (values < 0).any():
        raise ValueError("a probability is negative")
    given = np.isfinite(values)
    if haploid is not None:
        given[haploid] &= np.equal(*np.tril_indices(total))
    sums = np.where(given, values, 0).sum(axis=1)
    # No phred-scaled posteriors add up to about 1, and all zeros mean no data on either scale.
    chances = np.where(given, values if (sums < 1.1).all() else 10 ** (-0.1 * values), 0)
    unknown = np.isnan(values[:, 0]) | ((sums == 0) & (given.sum(axis=1) > 1))
    chances[(given.sum(axis=1) == 1) & ~unknown, 0] = 1
    totals = np.where(unknown, np.nan, np.maximum(chances.sum(axis=1), 1e-300))
    copies = (multiallelic.expected_copies(chances, total, k, None) / totals for k in alleles)
    return [Column(from_dosages(dosages), haploid) for dosages in copies]
