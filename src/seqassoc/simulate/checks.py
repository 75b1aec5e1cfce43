"""The limits of the options that `simulate` and `power` share."""

from collections.abc import Iterable

from seqassoc.errors import check_range

DEEPEST = 200


def check_sequencing(depths: Iterable[float | None], error: float) -> None:
    check_range("error", error, 1e-6, 0.499)
    for depth in depths:
        if depth is not None:
            check_range("depth", depth, 0.001, DEEPEST)


def check_run(effect: float | None, cases: float, seed: int, threads: int | None) -> None:
    check_range("effect", effect or 0, 0, 10)
    check_range("cases", cases, 1e-4, 0.9999)
    check_range("seed", seed, 0, 2**63, whole=True)
    check_range("threads", 1 if threads is None else threads, 1, 2**31, whole=True)
