"""Reads everything but the genotypes, and makes a scan's plan and its tester."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from seqassoc._arrays import Floats, Indices
from seqassoc.calls import Calls
from seqassoc.errors import InputError, UntestableError
from seqassoc.io.genotypes import Genotypes, genotype_paths, open_file
from seqassoc.io.masks import read_masks
from seqassoc.io.predictions import Predictions, read_prediction_list
from seqassoc.io.sample_table import SampleTable
from seqassoc.io.sets import VariantSet, annotate, read_sets, read_values
from seqassoc.io.site_index import SiteIndex
from seqassoc.io.text import examples, split_lines, suggestion
from seqassoc.io.variants import LIKELIHOOD_FIELDS
from seqassoc.likelihoods import FREQUENCY_METHODS
from seqassoc.log import log
from seqassoc.scanning import traits
from seqassoc.scanning.options import Options, file_names, items
from seqassoc.scanning.plan import ListedPlan, Plan, SiteValues
from seqassoc.scanning.ploidy import Ploidy
from seqassoc.scanning.selection import Filters
from seqassoc.scanning.specs import combined_label, parse_specs
from seqassoc.scanning.tables import Tables
from seqassoc.scanning.tester import SetTester

_NEED_ALL_SITES = ("window", "extract", "exclude", "condition", "weights", "frequency_file")


def open_genotypes(options: Options) -> Genotypes:
    method, key = options.frequencies, None
    if method and method.startswith("INFO/"):
        key = method.removeprefix("INFO/")
    elif method and method not in FREQUENCY_METHODS:
        raise InputError(f"frequencies must be mle, called or INFO/KEY, not {method!r}")
    decoding = {"error": options.error, "frequency_key": key, "pass_only": options.pass_only}
    paths = genotype_paths(file_names(options.geno))
    genotypes = Genotypes([open_file(path, options.field, **decoding) for path in paths])
    if method and genotypes.field not in LIKELIHOOD_FIELDS:
        raise InputError(f"frequencies apply to the fields PL, GL and AD, not to {genotypes.field}")
    return genotypes


def input_files(options: Options, genotypes: Genotypes) -> dict[str, list[Path]]:
    """By option."""
    inputs = {"geno": genotypes.paths(), **{name: [path] for name, path in options.files().items()}}
    if path := options.path("predictions"):
        inputs["predictions"] += filter(Path.exists, read_prediction_list(path).values())
    return inputs


class Inputs:
    def __init__(self, options: Options, genotypes: Genotypes) -> None:
        self._options, self._genotypes = options, genotypes
        self._samples = genotypes.samples(options.path("samples"))
        log.info(f"{genotypes}: {len(self._samples)} samples, field {genotypes.field}")

    @cached_property
    def _index(self) -> SiteIndex:
        knows_ref = all(file.knows_ref for file in self._genotypes.files)
        return SiteIndex(self._genotypes.sites(), knows_ref)

    def plan(self) -> Plan:
        options, genotypes, sets = self._options, self._genotypes, self._sets()
        masks = {}
        if options.masks:
            labels = {note.label for one in sets for note in one.members.values() if note.label}
            masks = read_masks(options.list_file("masks") or items(options.masks), labels)
        needs_sites = sets[0].members or any(getattr(options, name) for name in _NEED_ALL_SITES)
        if genotypes.can_query and not needs_sites:
            # htslib adds an index's contigs to the header, so an indexed file has no others.
            return Plan(sets, genotypes.contigs(), str(genotypes))
        return ListedPlan(sets, self._index, genotypes, self._site_values(), masks)

    def _sets(self) -> list[VariantSet]:
        options, sets = self._options, None
        if options.window:
            windows = self._index.windows(options.window, options.step or options.window)
            sets = [VariantSet(f"{w.chrom}:{w.start + 1}-{w.end}", (w,)) for w in windows]
        if path := options.path("sets"):
            sets = read_sets(path, options.sets_format, options.feature)
        if path := options.path("annotations"):
            sets = annotate(sets, path, options.weights_col)
        if sets and (path := options.path("extract_sets")):
            names, known = set(_first_column(path)), examples(one.name for one in sets)
            if not (sets := [one for one in sets if one.name in names]):
                raise InputError(
                    f"no set of {path} ({examples(names)}) is among the sets ({known})"
                )
            log.info(f"{path}: {len(sets)} of its {len(names)} sets are kept")
        if not sets:
            raise InputError(f"{self._genotypes} has no variants")
        return sets

    def _rows_of(self, names: Sequence[str], source: object) -> tuple[Indices, Indices]:
        found, rows = self._index.named(names)
        log.info(f"{source}: {len(np.unique(found))} of its {len(names)} variants are genotyped")
        if names and len(found) == 0:
            theirs = examples(self._index.sites[:4].names())
            raise InputError(
                f"no variant of {source} ({examples(names)}) is in {self._genotypes} ({theirs})"
            )
        return found, rows

    def _by_site(self, option: str, what: str, most: float) -> Floats | None:
        if not (path := self._options.path(option)):
            return None
        values, result = read_values(path, what, most), np.full(len(self._index.sites), np.nan)
        found, rows = self._rows_of(list(values), path)
        result[rows] = np.array(list(values.values()))[found]
        return result

    def _site_values(self) -> SiteValues:
        options, reasons = self._options, np.full(len(self._index.sites), "", object)
        if path := options.path("extract"):
            reasons[:] = "not extracted"
            reasons[self._rows_of(_first_column(path), path)[1]] = ""
        weights = self._by_site("weights", "a weight from 0 up", 1e100)
        if weights is not None:
            reasons[np.isnan(weights) & (reasons == "")] = "no weight"
        if path := options.path("exclude"):
            # A list for the whole genome may have nothing on this chromosome.
            rows = self._index.named(names := _first_column(path))[1]
            report = log.info if len(rows) else log.warning
            report(f"{path}: {len(np.unique(rows))} of its {len(names)} variants are genotyped")
            reasons[rows] = "excluded"
        reasons[self._conditioned] = "conditioned on"
        return SiteValues(reasons, weights, self._by_site("frequency_file", "a frequency", 1))

    @cached_property
    def _conditioned(self) -> Indices:
        path = self._options.list_file("condition")
        if not (names := _first_column(path) if path else items(self._options.condition)):
            return np.empty(0, np.intp)
        found, rows = self._index.named(names)
        if absent := [name for j, name in enumerate(names) if j not in found]:
            raise InputError(f"cannot condition on {examples(absent)}: not in {self._genotypes}")
        return np.unique(rows)

    def _condition_dosages(self) -> pd.DataFrame:
        if len(self._conditioned) == 0:
            return pd.DataFrame()
        sites = self._index.sites[self._conditioned]
        try:
            block = self._genotypes.read(sites)
        except UntestableError as reason:
            raise InputError(f"cannot condition on those variants: {reason}") from None
        finally:
            self._genotypes.close()
        for k, problem in block.problems.items():
            raise InputError(f"cannot condition on {sites.names()[k]!r}: {problem}")
        genotypes = block.genotypes
        dosages = genotypes.toarray() if isinstance(genotypes, Calls) else genotypes.dosages()
        return pd.DataFrame(dosages, columns=sites.names())

    def tester(self) -> SetTester:
        options, tests = self._options, items(self._options.tests)
        specs, cutoffs = parse_specs(tests), options.cutoffs()
        fitted = self._traits()
        male, build = self._samples.male, options.build and str(options.build)
        is_known = (options.frequencies or "").startswith("INFO/")
        method = None if is_known else options.frequencies or "mle"
        return SetTester(
            genotypes=self._genotypes,
            ploidy=None if male is None else Ploidy(male, build or None),
            traits=fitted,
            filters=Filters(options.min_mac, options.max_missing, method),
            cutoffs=cutoffs,
            tests=specs,
            combined=combined_label(tests),
            list_variants=bool(options.variants_out),
        )

    def _tables(self) -> Tables:
        options = self._options
        pheno = options.path("pheno") or self._genotypes.files[0].sample_file
        if pheno is None:
            raise InputError("give the traits with --pheno")
        names, columns = items(options.trait), items(options.covar_cols)
        table = SampleTable(pheno, self._samples, names, "PHENO", options.in_order)
        own = None
        if path := options.path("covar"):
            own = SampleTable(path, self._samples, columns, "COVAR", options.in_order)
        return Tables(table, own, names, columns, items(options.categorical))

    def _traits(self) -> list[traits.Trait]:
        options, tables, total = self._options, self._tables(), len(self._samples)
        if options.sex:
            self._samples = replace(self._samples, male=tables.males(options.sex, total))
        values = tables.values
        if len(values) < total:
            log.warning(f"{total - len(values)} genotyped samples are not in {tables.source}")
        for name in ("keep", "remove"):
            if path := options.path(name):
                values = values[self._samples.listed_in(path)[values.index] == (name == "keep")]
                log.info(f"{path}: {len(values)} samples are left")
        model = traits.Model(
            tables.covariates, self._condition_dosages(), options.rank_normalise, tables.is_plink
        )
        predictions = [self._predictions(str(name)) for name in values.columns]
        return traits.fit_traits(values, items(options.family), model, predictions, total)

    def _predictions(self, trait: str) -> Predictions | None:
        if not (path := self._options.path("predictions")):
            return None
        if trait not in (files := read_prediction_list(path)):
            raise InputError(f"{path} has no trait {trait!r}; {suggestion(trait, files)}")
        return Predictions.open(files[trait], self._samples)


def _first_column(path: Path) -> list[str]:
    return list(dict.fromkeys(fields[0] for _, fields in split_lines(path)))
