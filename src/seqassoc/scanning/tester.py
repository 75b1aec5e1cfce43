"""From one set's task to its rows of results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from seqassoc._arrays import Floats
from seqassoc.io.genotypes import Genotypes
from seqassoc.scanning.evaluation import Choice, Evaluation
from seqassoc.scanning.loading import LoadedSet, load
from seqassoc.scanning.plan import NOT_IN_MASK, Reasons, Task
from seqassoc.scanning.ploidy import Ploidy
from seqassoc.scanning.rows import RESULT_FIELDS, Outcome, Row, status_kind
from seqassoc.scanning.selection import Filters, Selection
from seqassoc.scanning.specs import Spec
from seqassoc.scanning.traits import Trait
from seqassoc.stats.association import combine

ABSENT = "not in the genotype file"


@dataclass(frozen=True)
class SetTester:
    genotypes: Genotypes
    ploidy: Ploidy | None
    traits: Sequence[Trait]
    filters: Filters
    cutoffs: Sequence[float | str | None]
    tests: dict[str, Spec]
    combined: str | None
    """The label of a row that combines a trait's tests, masks and cut-offs, if one is wanted."""
    list_variants: bool

    def test(self, task: Task) -> Outcome:
        loaded, selection = load(task, self.genotypes, self.ploidy), None
        outcome = Outcome(task.number, counts=loaded.block.notes)
        for problem in loaded.block.problems.values():
            if problem == f"no {self.genotypes.field}":
                outcome.counts[f"variants of the sets have {problem} and were left out"] += 1
        place = _place(task, loaded)
        for trait in self.traits:
            if selection is None or selection.cohort is not trait.cohort:
                selection = Selection(loaded.block, loaded.sites.pos, trait.cohort, self.filters)
                choices = list(self.choices(loaded, selection))
            outcome.results += [
                (*place, trait.name, *row) for row in self._rows(loaded, selection, choices, trait)
            ]
            self._account(outcome, loaded, selection, choices, trait)
        outcome.counts.update(f"Rows\t{status_kind(row[-1])}" for row in outcome.results)
        return outcome

    def choices(self, loaded: LoadedSet, selection: Selection) -> Iterator[Choice]:
        for mask, flags in loaded.task.masks.items():
            for cutoff in self.cutoffs:
                reasons = selection.reasons.copy()
                if loaded.block.fault:
                    reasons[reasons == ""] = "another variant of the set is faulty"
                if flags is not None:
                    reasons[~flags] = NOT_IN_MASK
                beyond = ~selection.within(cutoff, loaded.task.frequencies)
                reasons[beyond & (reasons == "")] = "above max_maf"
                yield Choice(mask, selection.label(cutoff), reasons == "", reasons)

    def _rows(
        self, loaded: LoadedSet, selection: Selection, choices: list[Choice], trait: Trait
    ) -> Iterator[Row]:
        """From the mask on. Choices with the same variants share their results."""
        used = np.any([choice.chosen for choice in choices], axis=0)
        evaluation = Evaluation(self.tests, loaded, selection, trait, used)
        found = [
            (choice.mask, choice.cutoff, label, choice.chosen, result)
            for choice in choices
            for label, result in evaluation.results(choice).items()
        ]
        if self.combined:
            found.append((None, None, self.combined, used, combine(row[-1] for row in found)))
        in_cases = evaluation.case_counts()
        for mask, cutoff, label, chosen, result in found:
            mac = selection.mac[chosen].sum()
            cases = np.nan if in_cases is None else in_cases[chosen].sum()
            values = (getattr(result, name, None) for name in RESULT_FIELDS)
            yield mask, cutoff, label, trait.cohort.members.size, mac, cases, mac - cases, *values

    def _account(
        self,
        outcome: Outcome,
        loaded: LoadedSet,
        selection: Selection,
        choices: list[Choice],
        trait: Trait,
    ) -> None:
        """Counts the variants by their best fate, and lists them if that is wanted."""
        best = choices[0].reasons
        for choice in choices[1:]:
            best = np.where(choice.chosen | (best == NOT_IN_MASK), choice.reasons, best)
        fates = Counter(
            [*best.tolist(), *loaded.unread_reasons, *[ABSENT] * len(loaded.task.absent)]
        )
        for fate, count in fates.items():
            outcome.counts[f"Variants for {trait.name}\t{status_kind(fate) or 'used'}"] += count
        for choice in choices if self.list_variants else ():
            context = loaded.task.name, trait.name, choice.mask, choice.cutoff
            rows = _variant_rows(loaded, selection.alt_frequency, choice.reasons)
            outcome.variants += [(*context, *row) for row in rows]


def _variant_rows(loaded: LoadedSet, frequencies: Floats, reasons: Reasons) -> Iterator[Row]:
    unknown = np.full(len(loaded.unread), np.nan)
    for sites, values, fates in (
        (loaded.sites, frequencies, [reason or "used" for reason in reasons]),
        (loaded.unread, unknown, loaded.unread_reasons),
    ):
        columns = sites.names(), sites.chrom, sites.pos.tolist(), sites.ref, sites.alt
        yield from zip(*columns, values.tolist(), fates, strict=True)
    yield from ((name, None, None, None, None, None, ABSENT) for name in loaded.task.absent)


def _place(task: Task, loaded: LoadedSet) -> Row:
    """The name, and the first and last position, 1-based. A set on several contigs has no span."""
    sites = task.sites or loaded.sites
    chroms, starts, ends = sites.chrom.tolist(), sites.pos.tolist(), sites.pos.tolist()
    if task.intervals:
        chroms, starts, ends = zip(*((c, a + 1, b) for c, a, b in task.intervals), strict=True)
    if len(contigs := dict.fromkeys(chroms)) != 1:
        return task.name, ",".join(contigs) or None, None, None
    return task.name, chroms[0], min(starts), max(ends)
