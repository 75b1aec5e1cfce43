"""Spreads jobs over the cores of this machine.

Much of a job is short NumPy calls that hold the GIL, so threads gain little. Workers are forked
where that is safe, and then share this process's data.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits
from tqdm import tqdm

Work = Callable[[Any], Any]


class Pool(NamedTuple):
    submit: Callable[[Any], Callable[[], Any]]
    """Starts a job, and returns what waits for its result."""
    size: int

    def in_order(self, jobs: Iterable[Any], ahead: int) -> Iterator[tuple[Any, Any]]:
        """Each job and its result, with up to `ahead` more per worker under way."""
        pending: deque[tuple[Any, Callable[[], Any]]] = deque()
        for job in jobs:
            pending.append((job, self.submit(job)))
            if len(pending) > ahead * self.size:
                job, wait = pending.popleft()
                yield job, wait()
        yield from ((job, wait()) for job, wait in pending)


class Progress(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # its thread would stay, and rule out forking


def core_count() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def local_pool(work: Work, size: int) -> AbstractContextManager[Pool]:
    return (_no_pool if size <= 1 else _processes if _may_fork() else _threads)(work, size)


def run_all(
    work: Work, jobs: Sequence[Any], threads: int | None = None, unit: str = "job"
) -> Generator[Any, None, None]:
    """The results in order, with a progress bar on a terminal."""
    with threadpool_limits(1), local_pool(work, min(threads or core_count(), len(jobs))) as pool:
        results = (result for _, result in pool.in_order(jobs, 4))
        yield from Progress(results, total=len(jobs), unit=unit, disable=None)


def _may_fork() -> bool:
    """Another thread could hold a lock at that moment, which no one would free in the child."""
    is_alone = threading.active_count() == 1
    return sys.platform == "linux" and is_alone and not multiprocessing.current_process().daemon


@contextmanager
def _no_pool(work: Work, size: int) -> Iterator[Pool]:
    yield Pool(lambda job: partial(work, job), 0)


@contextmanager
def _threads(work: Work, size: int) -> Iterator[Pool]:
    pool = ThreadPoolExecutor(size)
    try:
        yield Pool(lambda job: pool.submit(work, job).result, size)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _processes(work: Work, size: int) -> Iterator[Pool]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("fork"), _start_child, (work,))
    try:
        yield Pool(lambda job: pool.submit(_work_in_child, job).result, size)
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


def _work_in_child(job: Any) -> Any:
    return _child_work[0](job)
