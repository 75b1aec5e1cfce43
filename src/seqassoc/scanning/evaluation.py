"""Runs the tests of one set and trait on each choice of its variants."""

from typing import Any, NamedTuple

import numpy as np

from seqassoc._arrays import Flags, Floats
from seqassoc.errors import UntestableError
from seqassoc.scanning.loading import LoadedSet
from seqassoc.scanning.plan import NOT_IN_MASK, Reasons
from seqassoc.scanning.selection import Selection
from seqassoc.scanning.specs import Spec
from seqassoc.scanning.traits import Trait
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.result import Result
from seqassoc.stats.weights import NAMED


class Choice(NamedTuple):
    mask: str | None
    cutoff: Any
    chosen: Flags
    reasons: Reasons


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


def _why_empty(reasons: Reasons, others: list[str]) -> str:
    kinds = {*reasons.tolist(), *others}
    if kinds == {NOT_IN_MASK}:
        return "no variants in the mask"
    if "above max_maf" in kinds:
        return "no polymorphic variants within max_maf"
    is_filtered = kinds - {NOT_IN_MASK, "monomorphic"}
    return "no variants pass the filters" if is_filtered else "no polymorphic variants"
