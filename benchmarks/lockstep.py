"""Two runs of the suite that wait at each benchmark, so that their calls can take turns.

A busy machine slows whatever runs at that moment, so only calls that are close in time compare.
"""

import os
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

import numpy as np

from benchmarks.measuring import peak_memory, seconds

_CHANNEL, _WANTED = "SEQASSOC_LOCKSTEP", "SEQASSOC_LOCKSTEP_NAMES"
# A turn lasts at least the first, and a benchmark's turns together about the second.
TURN_SECONDS, ROUND_SECONDS, MOST_TURNS = 0.01, 0.2, 8


def is_serving():
    return _CHANNEL in os.environ


def is_wanted(name):
    return _WANTED not in os.environ or name in os.environ[_WANTED].split("\n")


def serve(name, call):
    """In the suite. It is sent a number of repeats to time, 0 for memory, or None to go on."""
    with Connection(os.dup(int(os.environ[_CHANNEL]))) as channel:
        channel.send(name)
        while (repeats := channel.recv()) is not None:
            channel.send(seconds(call, repeats) if repeats else peak_memory(call))


class Side:
    """A run of the suite on the package in `source`. `name` is where it waits, until it ends."""

    def __init__(self, source, root, names, options, log):
        self._channel, theirs = Pipe()
        environment = {**os.environ, "PYTHONPATH": str(source)}
        environment |= {_CHANNEL: str(theirs.fileno()), _WANTED: "\n".join(names)}
        # An older package may lack what one file of benchmarks imports.
        command = [sys.executable, "-m", "pytest", "benchmarks", "--continue-on-collection-errors"]
        command += ["-q", "--benchmark-disable", *options]
        with theirs, log.open("w") as file:
            self.process = subprocess.Popen(
                command,
                cwd=root,
                env=environment,
                pass_fds=[theirs.fileno()],
                stdout=file,
                stderr=file,
            )
        self.log = log
        self._wait()

    def _wait(self):
        self.name = None
        with suppress(EOFError, OSError):
            self.name = self._channel.recv()

    def ask(self, repeats):
        """Raises LookupError if the benchmark failed, and this side has gone on."""
        self.name, asked = None, self.name
        with suppress(EOFError, OSError):
            self._channel.send(repeats)
            if not isinstance(reply := self._channel.recv(), str):
                self.name = asked
                return reply
            self.name = reply
        raise LookupError(asked)

    def advance(self):
        with suppress(OSError):
            self._channel.send(None)
        self._wait()


def take_turns(sides):
    """Each side's seconds in a typical pair of turns, and then its bytes, in the order given."""
    pairs = [[side.ask(1) for side in sides]]
    if max(pairs[0]) < ROUND_SECONDS:
        # The first call pays for what is loaded on first use.
        warm = min(side.ask(1) for side in sides)
        repeats = int(np.ceil(TURN_SECONDS / warm))
        turns = int(np.clip(ROUND_SECONDS / (2 * warm * repeats), 2, MOST_TURNS))
        orders = [1 if turn % 2 else -1 for turn in range(turns)]
        pairs = [[side.ask(repeats) for side in sides[::order]][::order] for order in orders]
    first, second = np.array(pairs).T
    times = np.median(first) * np.array([1, np.median(second / first)])
    return times, np.array([side.ask(0) for side in sides])


def collect(source, root, arguments):
    """The names of our benchmarks, in the order in which they run."""
    command = [sys.executable, "-m", "pytest", "-q", "--collect-only", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(source), _CHANNEL: ""}
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    return [line for line in done.stdout.splitlines() if "::" in line and not done.returncode]
