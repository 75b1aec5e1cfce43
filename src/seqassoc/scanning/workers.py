"""Spreads sets over the cores of this machine, or over a Dask cluster.

A set takes a millisecond or two, much of it in short NumPy calls that hold the GIL, so threads gain
little. Workers are forked where that is safe, and then share the null models with this process.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from seqassoc.scanning.plan import Plan
from seqassoc.scanning.tester import SetTester

Batch = Sequence[int]
Work = Callable[[Batch], list[bytes]]

# Enough sets to hide the cost of handing them over, and few enough to share out evenly.
_LARGEST_BATCH, _BATCHES_AHEAD = 16, 32


class Pool(NamedTuple):
    submit: Callable[[Batch], Callable[[], list[bytes]]]
    """Starts a batch, and returns what waits for its lines."""
    size: int


def finished_batches(
    tester: SetTester, plan: Plan, numbers: Sequence[int], threads: int, scheduler: Any
) -> Generator[tuple[Batch, list[bytes]], None, None]:
    """In the order of `numbers`, whichever worker is first."""
    # Once glibc has freed a block this large, it reuses smaller ones and stops mapping them anew.
    np.empty(30 * 2**20, np.uint8)
    with _pool(tester, plan, min(threads, len(numbers)), scheduler) as pool:
        pending: deque[tuple[Batch, Callable[[], list[bytes]]]] = deque()
        for batch in _batches(numbers, pool.size):
            pending.append((batch, pool.submit(batch)))
            if len(pending) > _BATCHES_AHEAD * pool.size:
                batch, wait = pending.popleft()
                yield batch, wait()
        yield from ((batch, wait()) for batch, wait in pending)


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

    return (_no_pool if size <= 1 else _processes if _may_fork() else _threads)(work, size)


def _may_fork() -> bool:
    """Another thread could hold a lock at that moment, which no one would free in the child."""
    is_alone = threading.active_count() == 1
    return sys.platform == "linux" and is_alone and not multiprocessing.current_process().daemon


@contextmanager
def _no_pool(work: Work, size: int) -> Iterator[Pool]:
    yield Pool(lambda batch: partial(work, batch), 0)


@contextmanager
def _threads(work: Work, size: int) -> Iterator[Pool]:
    pool = ThreadPoolExecutor(size)
    try:
        yield Pool(lambda batch: pool.submit(work, batch).result, size)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _processes(work: Work, size: int) -> Iterator[Pool]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("fork"), _start_child, (work,))
    try:
        yield Pool(lambda batch: pool.submit(_work_in_child, batch).result, size)
    except BrokenProcessPool:
        raise OSError(
            "a worker was killed, perhaps for want of memory; try fewer threads"
        ) from None
    except BaseException:
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        raise
    finally:
        pool.shutdown()


_child_work: list[Work] = []  # stays empty in the parent


def _start_child(work: Work) -> None:
    _child_work.append(work)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_in_child(batch: Batch) -> list[bytes]:
    return _child_work[0](batch)
