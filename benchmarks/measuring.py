"""Time and peak memory of a call or of a command. Both need Linux's /proc to be at their best."""

import ctypes
import gc
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

# A child's peak includes its parent's size at the fork, so a small process stands between.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
sys.exit(status != 0)
"""


class Command:
    """Calling it runs it, and gives what `answer` makes of its files."""

    def __init__(self, *words, answer=lambda: None):
        self.words, self.answer, self.peak = list(map(str, words)), answer, np.nan

    def __call__(self):
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *self.words]
        done = subprocess.run(launch, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        self.peak = int(done.stderr.split()[-1])
        return self.answer


def answer_of(result):
    """A command's is read outside the timing."""
    return result() if callable(result) else result


def clock():
    """Seconds, less those in which this thread had to wait for a core."""
    with suppress(OSError):
        waited = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
        return time.perf_counter() - waited / 1e9
    return time.perf_counter()


def seconds(call, repeats=1):
    start = clock()
    for _ in range(repeats):
        call()
    return max(clock() - start, 1e-9) / repeats


def _status(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def peak_memory(call):
    """In bytes: a command's whole, once it has run, or what a call adds, C++ buffers included."""
    if isinstance(call, Command):
        return call.peak
    try:
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    except (OSError, AttributeError):
        return np.nan
    before = _status("VmRSS")
    call()
    return max(_status("VmHWM") - before, 0)
