"""Reads the genotypes of one set."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from seqassoc.calls import Calls
from seqassoc.errors import UntestableError
from seqassoc.io.genotypes import Genotypes
from seqassoc.io.variants import Block, Sites
from seqassoc.scanning.plan import Task
from seqassoc.scanning.ploidy import Ploidy

_NO_SITES = Sites.from_rows([])


@dataclass
class LoadedSet:
    """`task` has only the variants that were read, and `unread` the others."""

    task: Task
    sites: Sites
    block: Block
    obstacle: str | None
    unread: Sites
    unread_reasons: list[str] = field(default_factory=list)


def load(task: Task, genotypes: Genotypes, ploidy: Ploidy | None) -> LoadedSet:
    empty = Block(_no_calls(genotypes.n_samples))
    loaded = _without_left_out(task, empty)
    try:
        if task.sites is None:
            loaded.sites, loaded.block = genotypes.query(task.query)
        elif len(loaded.sites):
            loaded.block = genotypes.read(loaded.sites)
        if ploidy:
            ploidy.apply(loaded.block, loaded.sites)
    except (UntestableError, MemoryError) as error:
        reason = str(error) if isinstance(error, UntestableError) else "out of memory"
        spoiled = replace(task, left_out=np.full(len(task.sites or ()), reason, object))
        return replace(_without_left_out(spoiled, empty), obstacle=reason)
    loaded.obstacle = _obstacle(loaded, genotypes.field)
    return loaded


@cache
def _no_calls(n_samples: int) -> Calls:
    return Calls.from_carriers([], n_samples)


def _obstacle(loaded: LoadedSet, field_name: str) -> str | None:
    if len(loaded.sites) + len(loaded.unread) == 0:
        return "no variants in the genotype file"
    if 0 < list(loaded.block.problems.values()).count(f"no {field_name}") == len(loaded.sites):
        return f"no variant has {field_name}"
    return loaded.block.fault


def _without_left_out(task: Task, empty: Block) -> LoadedSet:
    sites, reasons = task.sites or _NO_SITES, task.left_out
    if reasons is None or (kept := reasons == "").all():
        return LoadedSet(task, sites, empty, None, _NO_SITES)

    def take(values: Any) -> Any:
        return None if values is None else values[kept]

    masks = {name: take(flags) for name, flags in task.masks.items()}
    task = replace(
        task, masks=masks, weights=take(task.weights), frequencies=take(task.frequencies)
    )
    return LoadedSet(task, sites[kept], empty, None, sites[~kept], reasons[~kept].tolist())
