"""Whether one side is worse than the other, from a few rounds of both."""

from typing import NamedTuple

import numpy as np
from scipy import stats

TOLERATED, CONFIDENCE = 1.2, 0.99
# Memory comes in pages of up to this size, so it is added to both sides.
MEMORY_GRAIN = 2**21
# A few rounds may agree by luck, so their logarithms count as spreading at least this much.
LEAST_SPREAD = 0.005


class Ratio(NamedTuple):
    base: float
    work: float
    value: float
    low: float
    high: float

    @property
    def is_worse(self):
        return self.value > TOLERATED and self.low > 1

    @property
    def is_open(self):
        return self.low <= TOLERATED <= self.high

    def __str__(self):
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def ratio(pairs, grain=0):
    """With Yuen's trimmed interval, so that one disturbed round in five does no harm."""
    logs = np.sort(np.diff(np.log(pairs + grain)).ravel())
    cut = len(logs) // 5
    kept = logs[cut : len(logs) - cut]
    spread = max(logs.clip(kept[0], kept[-1]).std(ddof=1), LEAST_SPREAD)
    error = spread * np.sqrt((len(logs) - 1) / (len(kept) * (len(kept) - 1)))
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, len(kept) - 1) * error
    return Ratio(*np.median(pairs, axis=0), *np.exp(kept.mean() + np.array([0, -margin, margin])))


class Verdict(NamedTuple):
    seconds: Ratio
    memory: Ratio
    rounds: int

    @property
    def is_worse(self):
        return self.seconds.is_worse or self.memory.is_worse

    @property
    def is_open(self):
        return self.seconds.is_open or self.memory.is_open

    def figures(self):
        return {"seconds": self.seconds._asdict(), "memory": self.memory._asdict()}


def judge(rounds):
    """`rounds` x (seconds, bytes) x (base, work)."""
    times, memory = np.array(rounds, float).transpose(1, 0, 2)
    return Verdict(ratio(times), ratio(memory, MEMORY_GRAIN), len(rounds))


def table(found):
    lines = [f"{'Seconds':>9}  {'Over BASE (99%)':21} {'MB':>7}  {'Over BASE (99%)':21} Rounds"]
    for name, verdict in found.items():
        short = name.partition("::")[2].replace("seqassoc-", "").replace("[seqassoc]", "")
        if verdict is None:
            lines.append(f"{'not compared: BASE cannot run it':>69}  {short}")
            continue
        times, memory, rounds = verdict
        marks = "  SLOWER" * bool(times.is_worse) + "  LARGER" * bool(memory.is_worse)
        figures = f"{times.work:9.3g}  {times!s:21} {memory.work / 1e6:7.1f}  {memory!s:21}"
        lines.append(f"{figures} {rounds:6}  {short}{marks}")
    return "\n".join(lines)
