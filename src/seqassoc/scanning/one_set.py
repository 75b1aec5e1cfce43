"""`seqassoc.read_set`: one set and trait of a scan, as the arrays that the tests take."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqassoc.calls import Calls
from seqassoc.errors import InputError, UntestableError
from seqassoc.io.text import suggestion
from seqassoc.likelihoods import GenotypeLikelihoods
from seqassoc.scanning.inputs import Inputs, open_genotypes
from seqassoc.scanning.loading import load
from seqassoc.scanning.options import Options, PathLike
from seqassoc.scanning.plan import Task
from seqassoc.scanning.selection import Selection
from seqassoc.scanning.tester import SetTester
from seqassoc.stats.null_model import NullModel


class SetData(NamedTuple):
    null: NullModel
    genotypes: Any
    """Samples x variants: an array of ALT counts, or `GenotypeLikelihoods`."""
    positions: NDArray[np.int64]
    variants: list[str]


def read_set(
    name: str,
    geno: PathLike | Sequence[PathLike],
    sets: PathLike | None = None,
    pheno: PathLike | None = None,
    trait: str | None = None,
    **options: Any,
) -> SetData:
    """With the options of `scan`. It has the variants that any mask and cut-off would test."""
    checked = Options(geno, sets, pheno, trait, **options)
    with closing(open_genotypes(checked)) as genotypes:
        inputs = Inputs(checked, genotypes)
        tester, plan = inputs.tester(), inputs.plan()
        if len(tester.traits) != 1:
            raise InputError("trait must name one column")
        if name not in (names := [one.name for one in plan.sets]):
            raise InputError(f"there is no set {name!r}; {suggestion(name, names)}")
        try:
            return _read(tester, plan.task(names.index(name)))
        except UntestableError as reason:
            raise InputError(f"set {name!r}: {reason}") from None


def _read(tester: SetTester, task: Task) -> SetData:
    loaded, (trait,) = load(task, tester.genotypes, tester.ploidy), tester.traits
    selection = Selection(loaded.block, loaded.sites.pos, trait.cohort, tester.filters)
    used = np.any([choice.chosen for choice in tester.choices(loaded, selection)], axis=0)
    if not used.any():
        raise UntestableError(loaded.obstacle or "no polymorphic variants pass the filters")
    held, sites, cohort = loaded.block.genotypes, loaded.sites[used], trait.cohort
    genotypes = (
        held.take(cohort.place, len(cohort.samples), used).toarray()[:, used]
        if isinstance(held, Calls)
        else GenotypeLikelihoods(held.values[np.ix_(cohort.samples, used)])
    )
    return SetData(trait.null(set(sites.chrom)), genotypes, sites.pos, sites.names())
