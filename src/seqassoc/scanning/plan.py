"""Settles which of the files' variants each set has, before any genotypes are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqassoc._arrays import Flags, Floats, Indices
from seqassoc.errors import InputError
from seqassoc.io.contigs import match_contigs
from seqassoc.io.genotype_file import SequentialFile
from seqassoc.io.genotypes import Genotypes
from seqassoc.io.intervals import Interval
from seqassoc.io.masks import Masks
from seqassoc.io.sets import VariantSet
from seqassoc.io.site_index import SiteIndex
from seqassoc.io.text import examples
from seqassoc.io.variant_lists import Annotation
from seqassoc.io.variants import Sites
from seqassoc.log import log

Reasons = NDArray[np.object_]  # why each variant is left out, or "" if it is not
NOT_IN_MASK = "not in the mask"


@dataclass
class Task:
    """All that a worker needs to know of one set. Arrays have a value for each of `sites`."""

    number: int
    name: str
    intervals: Sequence[Interval]
    """As the set file gave them."""
    sites: Sites | None = None
    """None if they are to be found in `query` through the files' indexes."""
    query: Sequence[Interval] = ()
    masks: Mapping[str | None, Flags | None] = field(default_factory=lambda: {None: None})
    left_out: Reasons | None = None
    weights: Floats | None = None
    scales_beta: bool = False
    frequencies: Floats | None = None
    """ALT frequencies from elsewhere for the cut-offs, or NaN."""
    absent: Sequence[str] = ()


class Plan:
    """For intervals in indexed files, which need no list of all sites."""

    def __init__(self, sets: Sequence[VariantSet], available: Iterable[str], source: str) -> None:
        self.sets = sets
        wanted = list(dict.fromkeys(i.chrom for one in sets for i in one.intervals))
        self._contigs = match_contigs(wanted, available := list(available))
        if wanted and not self._contigs:
            raise InputError(
                f"no chromosome of the sets ({examples(wanted)}) is in {source} "
                f"({examples(available)})"
            )
        if absent := [name for name in wanted if name not in self._contigs]:
            log.warning(
                f"{len(absent)} chromosomes of the sets are not in {source} ({examples(absent)})"
            )

    def _matched(self, one: VariantSet) -> list[Interval]:
        names = self._contigs
        return [i._replace(chrom=names[i.chrom]) for i in one.intervals if i.chrom in names]

    def schedule(self, numbers: Iterable[int], genotypes: Genotypes) -> list[int]:
        """The order in which to test these sets, which takes each chromosome in turn."""
        return sorted(numbers, key=lambda number: self.sets[number].intervals[0])

    def task(self, number: int) -> Task:
        one = self.sets[number]
        return Task(number, one.name, one.intervals, query=self._matched(one))


@dataclass
class SiteValues:
    """What the options say of each of the files' sites."""

    left_out: Reasons
    weights: Floats | None = None
    frequencies: Floats | None = None


class ListedPlan(Plan):
    def __init__(
        self,
        sets: Sequence[VariantSet],
        index: SiteIndex,
        genotypes: Genotypes,
        values: SiteValues,
        masks: Masks,
    ) -> None:
        super().__init__(
            sets, dict.fromkeys([*index.by_contig, *genotypes.contigs()]), str(genotypes)
        )
        self._sites, self._values, self._masks = index.sites, values, masks
        # For each set, its rows of the sites, and which of its names found each.
        self._rows: list[Indices] = []
        self._members: list[Indices] = []
        self._absent: list[list[str]] = []
        if sets[0].intervals:
            self._rows = [index.within(self._matched(one)) for one in sets]
        else:
            self._find_names(index, str(genotypes))
        in_sets = np.bincount(np.concatenate(self._rows), minlength=len(index.sites)) > 0
        log.info(f"{genotypes}: {in_sets.sum()} of its {len(index.sites)} variants are in a set")

    def _find_names(self, index: SiteIndex, source: str) -> None:
        names = np.array(list(chain.from_iterable(one.members for one in self.sets)), object)
        found, rows = index.named(names)
        is_absent = np.bincount(found, minlength=len(names)) == 0
        if is_absent.all():
            theirs = examples(index.sites[:4].names())
            raise InputError(
                f"no variant of the sets ({examples(names)}) is in {source} ({theirs})"
            )
        if absent := dict.fromkeys(names[is_absent]):
            log.warning(
                f"{len(absent)} variants of the sets are not in the file ({examples(absent)})"
            )
        start = 0
        for one in self.sets:
            own = slice(start, start + len(one.members))
            pairs = slice(*found.searchsorted((own.start, own.stop)))
            distinct, first = np.unique(rows[pairs], return_index=True)
            self._rows.append(distinct)
            self._members.append(found[pairs][first] - start)
            self._absent.append(names[own][is_absent[own]].tolist())
            start = own.stop

    def schedule(self, numbers: Iterable[int], genotypes: Genotypes) -> list[int]:
        order = sorted(numbers, key=lambda number: self._rows[number][-1:].tolist())
        for j, file in enumerate(genotypes.files):
            if isinstance(file, SequentialFile):
                rows = (self._rows[number] for number in order)
                records, files = self._sites.record, self._sites.file
                file.expect(records[own[files[own] == j]].tolist() for own in rows)
        return order

    def task(self, number: int) -> Task:
        one, rows, values = self.sets[number], self._rows[number], self._values
        task = Task(number, one.name, one.intervals, self._sites[rows])
        task.left_out = values.left_out[rows]
        task.frequencies = None if values.frequencies is None else values.frequencies[rows]
        if one.members:
            task.absent, notes = self._absent[number], list(one.members.values())
            self._annotate(task, [notes[j] for j in self._members[number].tolist()])
            task.scales_beta = one.scales_beta
        if values.weights is not None:
            task.weights, task.scales_beta = values.weights[rows], False
        return task

    def _annotate(self, task: Task, notes: list[Annotation]) -> None:
        labels, domains, weights = zip(*notes, strict=True) if notes else ((), (), ())
        if any(weight is not None for weight in weights):
            task.weights = np.nan_to_num(np.array(weights, float))
        if not self._masks:
            return
        masks: dict[Any, Flags] = {
            name: np.array([label in own for label in labels], bool)
            for name, own in self._masks.items()
        }
        if task.left_out is not None:
            task.left_out[~np.any([*masks.values()], axis=0) & (task.left_out == "")] = NOT_IN_MASK
        for domain in dict.fromkeys(filter(None, domains)):
            inside = np.array(domains, object) == domain
            masks |= {f"{domain}.{name}": masks[name] & inside for name in self._masks}
        task.masks = masks
