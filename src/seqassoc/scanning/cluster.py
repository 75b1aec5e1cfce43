"""Runs sets on Dask workers, which must see the genotype files under the same paths."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from seqassoc.errors import InputError
from seqassoc.pools import Pool
from seqassoc.scanning.plan import Plan, Task
from seqassoc.scanning.tester import SetTester
from seqassoc.scanning.workers import Batch

try:
    import distributed
except ImportError:
    raise InputError("a scheduler needs Dask; install seqassoc with the extra [dask]") from None

# A cluster from a batch queue may have no workers yet.
_LEAST_SIZE = 16


class _TesterPlugin(distributed.WorkerPlugin):
    """Unlike scattered data, a plugin reaches workers that join later or replace dead ones."""

    def __init__(self, tester: SetTester) -> None:
        self.tester = tester

    def setup(self, worker: Any) -> None:
        self._limits = threadpool_limits(1)

    def teardown(self, worker: Any) -> None:
        self._limits.restore_original_limits()


def _test(name: str, tasks: "_Opaque") -> list[bytes]:
    plugin: Any = distributed.get_worker().plugins[name]
    return [plugin.tester.test(task).line() for task in tasks]


@contextmanager
def cluster_pool(tester: SetTester, plan: Plan, scheduler: Any) -> Iterator[Pool]:
    """`scheduler` is an address or a client."""
    name, futures = f"seqassoc-{uuid.uuid4().hex}", set[Any]()

    def submit(batch: Batch) -> Callable[[], list[bytes]]:
        tasks = _Opaque([plan.task(number) for number in batch])
        futures.add(future := client.submit(_test, name, tasks, key=f"{name}-{batch[0]}"))

        def wait() -> list[bytes]:
            lines: list[bytes] = future.result()
            futures.remove(future)
            future.release()
            return lines

        return wait

    with ExitStack() as stack:
        client: Any = scheduler
        if isinstance(scheduler, str):
            connect: Any = distributed.Client
            client = stack.enter_context(connect(scheduler, set_as_default=False))
        client.register_plugin(_TesterPlugin(tester), name)
        stack.callback(client.unregister_worker_plugin, name)
        stack.callback(lambda: client.cancel(list(futures)))
        try:
            yield Pool(submit, max(sum(client.nthreads().values()), _LEAST_SIZE))
        except distributed.KilledWorker:
            raise OSError(
                "the same sets killed several workers, perhaps for want of memory"
            ) from None


class _Opaque:
    """Keeps Dask from searching the tasks for keys of its own."""

    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = tasks

    def __iter__(self) -> Iterator[Task]:
        return iter(self._tasks)
