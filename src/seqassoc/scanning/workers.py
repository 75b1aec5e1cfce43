"""Hands batches of sets to the cores of this machine, or to a Dask cluster."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from seqassoc.pools import Pool, local_pool
from seqassoc.scanning.plan import Plan
from seqassoc.scanning.tester import SetTester

Batch = Sequence[int]

# Enough sets to hide the cost of handing them over, and few enough to share out evenly.
_LARGEST_BATCH, _BATCHES_AHEAD = 16, 32


def finished_batches(
    tester: SetTester, plan: Plan, numbers: Sequence[int], threads: int, scheduler: Any
) -> Generator[tuple[Batch, list[bytes]], None, None]:
    """In the order of `numbers`, whichever worker is first."""
    # Once glibc has freed a block this large, it reuses smaller ones and stops mapping them anew.
    np.empty(30 * 2**20, np.uint8)
    with _pool(tester, plan, min(threads, len(numbers)), scheduler) as pool:
        yield from pool.in_order(_batches(numbers, pool.size), _BATCHES_AHEAD)


def _batches(numbers: Sequence[int], workers: int) -> Iterator[Batch]:
    """They shrink toward the end, so that the workers finish together."""
    start = 0
    while start < len(numbers):
        size = (
            1 if workers == 0 else min((len(numbers) - start) // (8 * workers) + 1, _LARGEST_BATCH)
        )
        yield numbers[start : start + size]
        start += size


def _pool(tester: SetTester, plan: Plan, size: int, scheduler: Any) -> AbstractContextManager[Pool]:
    if scheduler is not None:
        from seqassoc.scanning.cluster import cluster_pool

        return cluster_pool(tester, plan, scheduler)

    def work(batch: Batch) -> list[bytes]:
        return [tester.test(plan.task(number)).line() for number in batch]

    return local_pool(work, size)
