"""From one set's variants to its rows of results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from seqassoc.io.sets import VariantSet
from seqassoc.io.variants import Variant, genotype_matrix
from seqassoc.likelihoods import GenotypeLikelihoods
from seqassoc.scanning.traits import Trait
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.association import AssociationTest, combine
from seqassoc.stats.region import Region
from seqassoc.stats.result import Result
from seqassoc.stats.sfpca import SFPCA

RESULT_FIELDS = (
    "n_variants",
    "statistic",
    "df",
    "pvalue",
    "neg_log10_pvalue",
    "pvalue_asymptotic",
    "beta",
    "se",
    "method",
    "status",
)
RESULT_COLUMNS = ("set", "chrom", "start", "end", "trait", "max_maf", "test", "n_samples", "mac")
VARIANT_COLUMNS = ("set", "trait", "max_maf", "variant", "chrom", "pos", "ref", "alt")

Row = tuple[Any, ...]


@dataclass
class Outcome:
    results: list[Row] = field(default_factory=list)
    variants: list[Row] = field(default_factory=list)
    without_field: int = 0


@dataclass(frozen=True)
class SetTester:
    traits: Sequence[Trait]
    tests: dict[str, AssociationTest]
    combined: str | None
    """The label of a row that combines a trait's tests and cut-offs, if one is wanted."""
    cutoffs: Sequence[float | None]
    file_samples: int
    field_name: str
    frequencies: str | None
    """A method of estimation; None for genotypes, or if the variants bring their own."""
    list_variants: bool

    def test(self, variant_set: VariantSet, variants: list[Variant]) -> Outcome:
        usable = [variant for variant in variants if variant.data is not None]
        obstacle = self._obstacle(variants, usable)
        outcome = Outcome(without_field=sum(v.data is None and not v.fault for v in variants))
        place = _place(variant_set, variants)
        spans_contigs = len({variant.chrom for variant in usable}) > 1
        for trait, regions in self._regions([] if obstacle else usable):
            found = []
            for cutoff, region in zip(self.cutoffs, regions, strict=True):
                reason = obstacle
                if not reason and cutoff and region.n_variants == 0:
                    reason = "no polymorphic variants within max_maf"
                results = self._results(Analysis(trait.null, region), reason, spans_contigs)
                found += [(cutoff, label, region.mac, result) for label, result in results]
                if self.list_variants:
                    context = (variant_set.name, trait.name, cutoff)
                    outcome.variants += [(*context, *row) for row in self._fates(variants, region)]
            if self.combined:
                mac = max(region.mac for region in regions)
                found.append((None, self.combined, mac, combine(row[-1] for row in found)))
            for cutoff, label, mac, result in found:
                values = (getattr(result, name, None) for name in RESULT_FIELDS)
                row = (*place, trait.name, cutoff, label, len(trait.samples), mac, *values)
                outcome.results.append(row)
        return outcome

    def _results(
        self, analysis: Analysis, reason: str | None, spans_contigs: bool
    ) -> Iterator[tuple[str, Result]]:
        for label, test in self.tests.items():
            unplaced = spans_contigs and isinstance(test, SFPCA)
            own = "the variants lie on several chromosomes" if unplaced else None
            yield label, _evaluate(test, analysis, reason or own)

    def _obstacle(self, variants: list[Variant], usable: list[Variant]) -> str | None:
        if not variants:
            return "no variants in the genotype file"
        fault = next((variant.fault for variant in variants if variant.fault), None)
        return fault or (None if usable else f"no variant has {self.field_name}")

    def _regions(self, variants: list[Variant]) -> Iterator[tuple[Trait, list[Region]]]:
        """Consecutive traits with the same samples share their regions, one per cut-off."""
        genotypes = genotype_matrix(variants, self.file_samples)
        positions = [variant.pos for variant in variants]
        frequencies: Any = None
        if isinstance(genotypes, GenotypeLikelihoods):
            frequencies = self.frequencies or [variant.known_frequency for variant in variants]
        samples, regions = None, []
        for trait in self.traits:
            if samples is None or not np.array_equal(samples, trait.samples):
                samples, rows = trait.samples, _take(genotypes, trait.samples)
                regions = [Region(rows, positions, frequencies, c or 0.5) for c in self.cutoffs]
            yield trait, regions

    def _fates(self, variants: list[Variant], region: Region) -> Iterator[Row]:
        estimates, kept = enumerate(region.alt_frequency), set(region.kept)
        for variant in variants:
            k, frequency = (-1, np.nan) if variant.data is None else next(estimates, (-1, np.nan))
            if variant.data is None:
                fate = variant.fault or f"no {self.field_name}"
            elif k < 0:
                fate = "another variant of the set is faulty"
            else:
                fate = (
                    "used" if k in kept else "above max_maf" if 0 < frequency < 1 else "monomorphic"
                )
            yield (
                variant.name,
                variant.chrom,
                variant.pos,
                variant.ref,
                variant.alt,
                frequency,
                fate,
            )


def _take(genotypes: Any, samples: Any) -> Any:
    if len(samples) == genotypes.shape[0]:
        return genotypes
    return (
        genotypes.take(samples)
        if isinstance(genotypes, GenotypeLikelihoods)
        else genotypes[samples]
    )


def _evaluate(test: AssociationTest, analysis: Analysis, reason: str | None) -> Result:
    try:
        if not reason:
            return test.evaluate(analysis)
    except MemoryError:
        reason = "out of memory"
    return Result(n_variants=analysis.region.n_variants, status=reason)


def _place(variant_set: VariantSet, variants: list[Variant]) -> Row:
    """The name, and the first and last position, 1-based. A set on several contigs has no span."""
    spans = [(i.chrom, i.start + 1, i.end) for i in variant_set.intervals]
    spans = spans or [(variant.chrom, variant.pos, variant.pos) for variant in variants]
    contigs = list(dict.fromkeys(chrom for chrom, _, _ in spans))
    if len(contigs) != 1:
        return variant_set.name, ",".join(contigs) or None, None, None
    return variant_set.name, contigs[0], min(s[1] for s in spans), max(s[2] for s in spans)


def results_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    rows = [row for outcome in outcomes for row in outcome.results]
    table = pd.DataFrame(rows, columns=[*RESULT_COLUMNS, *RESULT_FIELDS])
    table["method"] = table["method"].mask(table["method"] == "")
    whole = dict.fromkeys(("start", "end"), "Int64")
    return table.astype({**whole, **dict.fromkeys(("max_maf", "df", "beta", "se"), "float64")})


def variants_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    rows = [row for outcome in outcomes for row in outcome.variants]
    table = pd.DataFrame(rows, columns=[*VARIANT_COLUMNS, "alt_frequency", "status"])
    return table.astype({"max_maf": float})
