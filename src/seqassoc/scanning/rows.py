"""The columns of a scan's two tables, and one set's rows in the form in which they are stored."""

import json
import math
import os
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from seqassoc.errors import InputError
from seqassoc.io.output import from_spreadsheet
from seqassoc.io.text import GLANCE_LINES, examples, parse_table, read_text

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
_RANGES = {"pvalue": (0, 1), "pvalue_asymptotic": (0, 1), "neg_log10_pvalue": (0, 1e300)}
_encode = json.JSONEncoder(check_circular=False, default=lambda x: x.item()).encode


@dataclass
class Outcome:
    number: int
    results: list[Row] = field(default_factory=list)
    variants: list[Row] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def line(self) -> bytes:
        """A checksum, the set's number, and each part as JSON, which keeps every digit."""
        parts = (_encode(getattr(self, part)) for part in PARTS)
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


def status_kind(status: str) -> str:
    """Without the place that a fault names."""
    return "in a set that could not be read" if ":" in status else status


def read_results(path: str | os.PathLike[str]) -> pd.DataFrame:
    """The table that a scan wrote, with names as they were and `NA` as missing."""
    return parse_results(read_text(Path(path)), Path(path))


def parse_results(text: str, path: Path) -> pd.DataFrame:
    if text.startswith("# seqassoc shard"):
        raise InputError(f"{path} is one shard of a scan; join them all with seqassoc merge")
    lines = text.split("\n", GLANCE_LINES)[:GLANCE_LINES]
    top = next((j for j, line in enumerate(lines) if "n_variants" in line.casefold()), 0)
    separator = next((mark for mark in "\t;," if mark in lines[top]), " ")
    cells = parse_table(text, path, separator, dtype=object, na_filter=False, skiprows=top)
    cells = cells.iloc[1:].set_axis([name.strip().casefold() for name in cells.iloc[0]], axis=1)
    check_columns(cells.columns, path)
    cells = cells.loc[(cells != "").any(axis=1), list(RESULTS)]
    if (short := cells.status == "").any():
        raise InputError(f"{path}, line {short.idxmax()}: the row is cut short")
    for name, kind in RESULTS.items():
        cells[name] = _numbers(cells[name], kind, path) if kind else _names(cells[name])
    return _typed(cells, "results").reset_index(drop=True)


def check_columns(columns: pd.Index, source: object) -> None:
    if wrong := [name for name in RESULTS if list(columns).count(name) != 1]:
        raise InputError(
            f"{source} is not the results of a scan: it needs one column each of {examples(wrong)}"
        )


def _names(cells: pd.Series) -> pd.Series:
    names = cells.map({cell: from_spreadsheet(cell.strip()) for cell in cells.unique()})
    return names if cells.name in ("set", "trait") else names.mask(names == "NA")


def _numbers(cells: pd.Series, kind: str, path: Path) -> pd.Series:
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    is_missing = cells.isin(("NA", ""))
    if kind == "float64":
        # A spreadsheet may have written decimal commas.
        others = cells[numbers.isna() & ~is_missing].str.replace(",", ".")
        numbers[others.index] = pd.to_numeric(others, errors="coerce")
        is_right = numbers.between(*_RANGES.get(str(cells.name), (-math.inf, math.inf)))
    else:
        is_right = (numbers % 1 == 0) & (numbers.abs() < 2**53)
    if kind != "int64":
        is_right |= is_missing
    if not is_right.all():
        line = cells.index[~is_right][0]
        raise InputError(f"{path}, line {line}: {cells[line]!r} cannot be {cells.name!r}")
    return numbers


def _typed(frame: pd.DataFrame, part: str) -> pd.DataFrame:
    kinds = TABLES[part]
    for name in (name for name, kind in kinds.items() if kind is None):
        frame[name] = frame[name].astype(str).mask(frame[name].isna() | (frame[name] == ""))
    return frame.astype({name: kind for name, kind in kinds.items() if kind})
