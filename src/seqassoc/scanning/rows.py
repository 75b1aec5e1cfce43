"""The columns of a scan's two tables, and one set's rows in the form in which they are stored."""

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

Row = tuple[Any, ...]

_FIELD_TYPES = {
    "n_variants": "int64",
    **dict.fromkeys(("statistic", "df", "pvalue", "neg_log10_pvalue"), "float64"),
    **dict.fromkeys(("pvalue_asymptotic", "beta", "se"), "float64"),
    **dict.fromkeys(("method", "status"), None),
}
RESULT_FIELDS = tuple(_FIELD_TYPES)
RESULTS = {
    **{"set": None, "chrom": None, "start": "Int64", "end": "Int64"},
    **{"trait": None, "mask": None, "max_maf": "float64", "test": None, "n_samples": "int64"},
    **dict.fromkeys(("mac", "mac_cases", "mac_controls"), "float64"),
    **_FIELD_TYPES,
}
VARIANTS = {
    **{"set": None, "trait": None, "mask": None, "max_maf": "float64"},
    **{"variant": None, "chrom": None, "pos": "Int64", "ref": None, "alt": None},
    **{"alt_frequency": "float64", "status": None},
}
TABLES = {"results": RESULTS, "variants": VARIANTS}
PARTS = (*TABLES, "counts")


@dataclass
class Outcome:
    number: int
    results: list[Row] = field(default_factory=list)
    variants: list[Row] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def line(self) -> bytes:
        """A checksum, the set's number, and each part as JSON, which keeps every digit."""
        parts = (json.dumps(getattr(self, part), default=lambda x: x.item()) for part in PARTS)
        body = "\t".join([str(self.number), *parts]).encode() + b"\n"
        return b"%08x\t%s" % (zlib.crc32(body), body)


def number_of(line: bytes) -> int | None:
    """None unless the line is whole."""
    is_whole = len(line) > 9 and line[:9] == b"%08x\t" % zlib.crc32(line[9:])
    return int(line[9 : line.index(b"\t", 9)]) if is_whole else None


def part_of(line: bytes, part: str) -> Any:
    return json.loads(line.split(b"\t")[2 + PARTS.index(part)])


def table(rows: Sequence[Row], part: str) -> pd.DataFrame:
    return _typed(pd.DataFrame(rows, columns=list(TABLES[part])), part)


def read_results(path: Path, *, is_shard: bool = False) -> pd.DataFrame:
    """A table that a scan wrote."""
    text = pd.read_csv(path, sep="\t", dtype=object, na_filter=False, skiprows=int(is_shard))
    text = text.iloc[: -1 if is_shard else None].replace(r"^'(?=[-+=@])", "", regex=True)
    return _typed(text.mask((text == "NA") & (text.columns != "set")), "results")


def _typed(frame: pd.DataFrame, part: str) -> pd.DataFrame:
    kinds = TABLES[part]
    for name in (name for name, kind in kinds.items() if kind is None):
        frame[name] = frame[name].astype(str).mask(frame[name].isna() | (frame[name] == ""))
    return frame.astype({name: kind for name, kind in kinds.items() if kind})
