"""The options of a scan as they were given, and the checks of their values."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from seqassoc.errors import InputError, check_choice, check_range
from seqassoc.io.sets import FEATURES
from seqassoc.likelihoods import DEFAULT_ERROR
from seqassoc.scanning.ploidy import PSEUDOAUTOSOMAL

PathLike = str | os.PathLike[str]
Names = str | Sequence[str]

SINGLETON = "singleton"
FILE_OPTIONS = (
    *("sets", "pheno", "covar", "samples", "keep", "remove", "annotations", "weights"),
    *("frequency_file", "extract", "exclude", "extract_sets", "predictions"),
)
# These change how a scan runs, and nothing in its results.
RUN_OPTIONS = ("threads", "scheduler", "out", "resume", "force", "progress")


@dataclass(frozen=True)
class Options:
    """Those of `seqassoc scan`. A list may be a sequence or comma-separated text."""

    geno: PathLike | Sequence[PathLike]
    sets: PathLike | None = None
    pheno: PathLike | None = None
    trait: Names | None = None

    field: str | None = None
    frequencies: str | None = None
    error: float = DEFAULT_ERROR
    samples: PathLike | None = None
    sex: str | None = None
    build: int | str | None = None

    sets_format: str | None = None
    feature: str = "gene"
    window: int | None = None
    step: int | None = None
    annotations: PathLike | None = None
    masks: PathLike | Names | None = None
    weights: PathLike | None = None
    weights_col: int | None = None

    max_maf: float | str | Sequence[float | str] | None = None
    frequency_file: PathLike | None = None
    min_mac: float = 0
    max_missing: float = 1
    pass_only: bool = False
    extract: PathLike | None = None
    exclude: PathLike | None = None
    extract_sets: PathLike | None = None
    keep: PathLike | None = None
    remove: PathLike | None = None

    family: Names | None = None
    covar: PathLike | None = None
    covar_cols: Names | None = None
    categorical: Names | None = None
    in_order: bool = False
    rank_normalise: bool = False
    condition: PathLike | Names | None = None
    predictions: PathLike | None = None
    tests: Names = "skato,sfpca,combined"

    out: PathLike | None = None
    variants_out: PathLike | None = None
    threads: int | None = None
    shard: str | None = None
    scheduler: Any = None
    resume: bool = False
    force: bool = False
    progress: bool | None = None

    def __post_init__(self) -> None:
        for name in ("threads", "window", "step", "weights_col"):
            if (value := getattr(self, name)) is not None:
                check_range(name, value, 1, 2**31 - 1, whole=True)
        for name, most in (("error", 0.499), ("max_missing", 1), ("min_mac", 2**32)):
            check_range(name, getattr(self, name), 0, most)
        for name, choices in (("feature", FEATURES), ("build", tuple(PSEUDOAUTOSOMAL))):
            if (value := getattr(self, name)) is not None:
                check_choice(name, str(value), choices)
        for name, needed in (("step", "window"), ("weights_col", "annotations"), ("resume", "out")):
            if getattr(self, name) and not getattr(self, needed):
                raise InputError(f"{name} needs {needed}")
        if bool(self.sets or self.annotations) == bool(self.window):
            raise InputError("give either sets (or annotations alone), or a window size")

    def given(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        values = ((f.name, getattr(self, f.name), f.default) for f in fields(self))
        return {name: value for name, value, usual in values if repr(value) != repr(usual)}

    def path(self, name: str) -> Path | None:
        return None if (value := getattr(self, name)) is None else Path(value)

    def list_file(self, name: str) -> Path | None:
        """For the options that take either a file or a list."""
        value = getattr(self, name)
        is_file = isinstance(value, str) and os.path.isfile(value)
        return Path(value) if is_file or isinstance(value, os.PathLike) else None

    def files(self) -> dict[str, Path]:
        """The inputs other than the genotypes, by option."""
        paths = {name: self.path(name) for name in FILE_OPTIONS}
        paths |= {name: self.list_file(name) for name in ("masks", "condition")}
        return {name: path for name, path in paths.items() if path}

    def cutoffs(self) -> list[float | str | None]:
        try:
            values = [x if x == SINGLETON else float(x) for x in items(self.max_maf)]
        except ValueError:
            values = [-1]
        if not all(isinstance(value, str) or 0 < value <= 0.5 for value in values):
            raise InputError(
                f"max_maf must be above 0 and at most 0.5, or {SINGLETON}, not {self.max_maf!r}"
            )
        return [*dict.fromkeys(values)] or [None]

    def shard_numbers(self) -> tuple[int, int] | None:
        if self.shard is None:
            return None
        match = re.fullmatch(r"([0-9]+)/([0-9]+)", str(self.shard))
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"shard must be I/N with I from 1 to N, not {self.shard!r}")
        return int(match[1]), int(match[2])


def items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [] if value is None else list(value) if isinstance(value, Iterable) else [value]


def file_names(geno: PathLike | Sequence[PathLike]) -> list[str]:
    return [os.fspath(name) for name in ([geno] if isinstance(geno, str) else items(geno))]
