"""Feeds each parser and kernel random input for a while, and lists the seeds that fail."""

import logging
import multiprocessing
import signal
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from tests.fuzzing import files, kernels

HANG_SECONDS = 60


def work(name, seed, seconds, failures):
    """In a process of its own, so that the parent can name a seed that kills it."""
    logging.disable()
    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        target = kernels.TARGETS.get(name) or files.prepare(Path(folder))[name]
        seen, end = set(), time.process_time() + seconds
        while True:
            signal.alarm(HANG_SECONDS)
            try:
                target(np.random.default_rng(seed.value))
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (kind := (type(error), place.filename, place.lineno)) not in seen:
                    click.echo(
                        f"{name} {seed.value}: {error!r:.200} at {place.name}:{place.lineno}"
                    )
                seen.add(kind)
                failures.value += 1
            seed.value += 1
            if time.process_time() > end:
                return


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--seconds", default=10.0, show_default=True, help="For each; 0 runs one seed.")
@click.option("--seed", "first", default=0, help="The first one.")
def main(names, seconds, first):
    with tempfile.TemporaryDirectory() as folder:
        names = names or [*files.prepare(Path(folder)), *kernels.TARGETS]
    context = multiprocessing.get_context("fork")
    seed, failures = context.Value("q", lock=False), context.Value("q", lock=False)
    for name in names:
        seed.value = first
        (child := context.Process(target=work, args=(name, seed, seconds, failures))).start()
        child.join()
        failures.value += child.exitcode != 0
        ending = f", then exit code {child.exitcode} at seed {seed.value}" * bool(child.exitcode)
        click.echo(f"{name}: {seed.value - first} inputs{ending}")
    click.echo(f"{failures.value} failures")
    sys.exit(failures.value > 0)


if __name__ == "__main__":
    main()
