"""From one set's task to its rows of results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from seqassoc._arrays import Flags, Floats
from seqassoc.errors import UntestableError
from seqassoc.io.genotypes import Genotypes
from seqassoc.io.variants import Block, Sites
from seqassoc.scanning.plan import NOT_IN_MASK, Reasons, Task
from seqassoc.scanning.ploidy import Ploidy
from seqassoc.scanning.rows import RESULT_FIELDS, Outcome, Row
from seqassoc.scanning.selection import Filters, Selection
from seqassoc.scanning.specs import Spec
from seqassoc.scanning.traits import Trait
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.association import combine
from seqassoc.stats.result import Result
from seqassoc.stats.weights import NAMED

# Even with few carriers, more would be slow to read and far past what any test takes.
MAX_SITES = 200_000
ABSENT = "not in the genotype file"


class Choice(NamedTuple):
    mask: str | None
    cutoff: Any
    chosen: Flags
    reasons: Reasons


@dataclass
class LoadedSet:
    """`task` has only the variants that were read, and `unread` the others."""

    task: Task
    sites: Sites
    block: Block
    obstacle: str | None
    unread: Sites
    unread_reasons: list[str] = field(default_factory=list)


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
        loaded, selection = self._load(task), None
        outcome = Outcome(task.number, counts=loaded.block.notes)
        for problem in loaded.block.problems.values():
            if problem == f"no {self.genotypes.field}":
                outcome.counts[f"variants of the sets have {problem} and were left out"] += 1
        for trait in self.traits:
            if selection is None or selection.cohort is not trait.cohort:
                selection = Selection(loaded.block, loaded.sites.pos, trait.cohort, self.filters)
                choices = list(self._choices(loaded, selection))
            head = (*_place(task, loaded), trait.name)
            outcome.results += [
                (*head, *row) for row in self._rows(loaded, selection, choices, trait)
            ]
            self._account(outcome, loaded, selection, choices, trait)
        outcome.counts.update(f"Rows\t{_fate_kind(row[-1])}" for row in outcome.results)
        return outcome

    def _load(self, task: Task) -> LoadedSet:
        nothing, empty = Sites.from_rows([]), Block.from_columns([], self.genotypes.n_samples, "GT")
        loaded = LoadedSet(task, nothing, empty, None, nothing) if task.sites is None else None
        loaded = loaded or _without_left_out(task, empty)
        try:
            if task.sites is None:
                loaded.sites, loaded.block = self.genotypes.query(task.query)
            elif len(loaded.sites) > MAX_SITES:
                raise UntestableError(f"too large: more than {MAX_SITES} variants to read")
            elif len(loaded.sites):
                loaded.block = self.genotypes.read(loaded.sites)
            if self.ploidy:
                self.ploidy.apply(loaded.block, loaded.sites)
        except (UntestableError, MemoryError) as error:
            reason, count = str(error) or "out of memory", len(task.sites or ())
            spoiled = replace(
                task, sites=task.sites or nothing, left_out=np.full(count, reason, object)
            )
            return replace(_without_left_out(spoiled, empty), obstacle=reason)
        loaded.obstacle = self._obstacle(loaded)
        return loaded

    def _obstacle(self, loaded: LoadedSet) -> str | None:
        if len(loaded.sites) + len(loaded.unread) == 0:
            return "no variants in the genotype file"
        lacking = list(loaded.block.problems.values()).count(f"no {self.genotypes.field}")
        if 0 < lacking == len(loaded.sites):
            return f"no variant has {self.genotypes.field}"
        return loaded.block.fault

    def _choices(self, loaded: LoadedSet, selection: Selection) -> Iterator[Choice]:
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
            outcome.counts[f"Variants for {trait.name}\t{_fate_kind(fate)}"] += count
        for choice in choices if self.list_variants else ():
            context = loaded.task.name, trait.name, choice.mask, choice.cutoff
            rows = _variant_rows(loaded, selection.alt_frequency, choice.reasons)
            outcome.variants += [(*context, *row) for row in rows]


class Evaluation:
    """The tests of one set and trait."""

    def __init__(
        self,
        tests: dict[str, Spec],
        loaded: LoadedSet,
        selection: Selection,
        trait: Trait,
        used: Flags,
    ) -> None:
        self._tests, self._loaded, self._selection = tests, loaded, selection
        self._trait, self._used = trait, used
        self._known: dict[bytes, dict[str, Result]] = {}
        self._whole: Analysis | None = None
        self._weights = weights = loaded.task.weights
        if weights is not None and loaded.task.scales_beta:
            self._weights = weights * NAMED["beta"](np.nan_to_num(selection.maf)) ** 0.5

    def results(self, choice: Choice) -> dict[str, Result]:
        if not choice.chosen.any():
            status = self._loaded.obstacle or _why_empty(
                choice.reasons, self._loaded.unread_reasons
            )
            return dict.fromkeys(self._tests, Result(n_variants=0, status=status))
        if (key := choice.chosen.tobytes()) not in self._known:
            self._known[key] = self._run(choice.chosen)
        return self._known[key]

    def _run(self, chosen: Flags) -> dict[str, Result]:
        count, contigs = int(chosen.sum()), set(self._loaded.sites.chrom[chosen])
        try:
            analysis = self._analysis(chosen)
        except UntestableError as error:
            return dict.fromkeys(self._tests, Result(n_variants=count, status=str(error)))
        results = {}
        for label, spec in self._tests.items():
            try:
                if spec.needs_positions and len(contigs) > 1:
                    raise UntestableError("the variants lie on several chromosomes")
                results[label] = spec.weighted(self._weights).evaluate(analysis)
            except (UntestableError, MemoryError) as error:
                reason = "out of memory" if isinstance(error, MemoryError) else str(error)
                results[label] = Result(n_variants=count, status=reason)
        return results

    def _analysis(self, chosen: Flags) -> Analysis:
        if self._whole is None:
            null = self._trait.null(set(self._loaded.sites.chrom[self._used]))
            self._whole = Analysis(null, self._selection.region(self._used))
        if np.array_equal(chosen, self._used):
            return self._whole
        return Analysis(self._whole.null, self._selection.region(chosen), self._whole)

    def case_counts(self) -> Floats | None:
        if self._trait.cases is None:
            return None
        try:
            return self._selection.minor_counts(self._trait.cases, self._used)
        except UntestableError:
            return None


def _without_left_out(task: Task, empty: Block) -> LoadedSet:
    sites, reasons = task.sites, task.left_out
    assert sites is not None
    assert reasons is not None
    if (kept := reasons == "").all():
        return LoadedSet(task, sites, empty, None, sites[:0])

    def take(values: Any) -> Any:
        return None if values is None else values[kept]

    masks = {name: take(flags) for name, flags in task.masks.items()}
    task = replace(
        task, masks=masks, weights=take(task.weights), frequencies=take(task.frequencies)
    )
    return LoadedSet(task, sites[kept], empty, None, sites[~kept], reasons[~kept].tolist())


def _why_empty(reasons: Reasons, others: list[str]) -> str:
    kinds = {*reasons.tolist(), *others}
    if kinds == {NOT_IN_MASK}:
        return "no variants in the mask"
    if "above max_maf" in kinds:
        return "no polymorphic variants within max_maf"
    is_filtered = kinds - {NOT_IN_MASK, "monomorphic"}
    return "no variants pass the filters" if is_filtered else "no polymorphic variants"


def _fate_kind(reason: str) -> str:
    """Without the place that a fault names."""
    return "in a set that could not be read" if ":" in reason else reason or "used"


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
