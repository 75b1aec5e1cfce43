"""Sets of variants, from BED intervals or a SetID list."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from seqassoc.errors import InputError
from seqassoc.io.text import read_lines

MAX_POSITION = 2**31 - 1


class Interval(NamedTuple):
    """0-based and half-open, so it holds the VCF positions with start < POS <= end."""

    chrom: str
    start: int
    end: int


@dataclass(frozen=True)
class VariantSet:
    """Has either intervals, which do not overlap, or variant IDs."""

    name: str
    intervals: tuple[Interval, ...] = ()
    ids: tuple[str, ...] = ()


Row = tuple[int, list[str]]  # line number and fields


def read_sets(path: Path) -> list[VariantSet]:
    """Two columns are a SetID list, and three or more a BED file. Rows of one name form one set."""
    rows = list(_rows(read_lines(path)))
    if rows and [name.casefold().removeprefix("chrom") for name in rows[0][1][1:3]] == _HEADER:
        del rows[0]
    if not rows:
        raise InputError(f"{path} lists no sets")
    return _read_set_ids(path, rows) if len(rows[0][1]) == 2 else _read_bed(path, rows)


_HEADER = ["start", "end"]


def _rows(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#") and line.split(None, 1)[0] not in ("track", "browser"):
            fields = line.split("\t") if "\t" in line else line.split()
            yield number, [field.strip().strip('"') for field in fields]


def _read_set_ids(path: Path, rows: list[Row]) -> list[VariantSet]:
    members: dict[str, dict[str, None]] = {}
    for number, fields in rows:
        if len(fields) != 2:
            raise InputError(f"{path}, line {number}: expected a set name and one variant ID")
        members.setdefault(fields[0], {})[fields[1]] = None
    return [VariantSet(name, ids=tuple(ids)) for name, ids in members.items()]


def _read_bed(path: Path, rows: list[Row]) -> list[VariantSet]:
    members: dict[str, list[Interval]] = {}
    for number, fields in rows:
        try:
            intervals = _intervals(fields)
        except (ValueError, IndexError):
            raise InputError(
                f"{path}, line {number}: expected BED columns (chrom, start, end, name) with "
                f"0 <= start <= end, separated by tabs or spaces, not {' '.join(fields)[:60]!r}"
            ) from None
        is_named = len(fields) > 3 and fields[3] not in ("", ".")
        name = fields[3] if is_named else f"{fields[0]}:{int(fields[1]) + 1}-{fields[2]}"
        members.setdefault(name, []).extend(intervals)
    return [VariantSet(name, intervals=merge(intervals)) for name, intervals in members.items()]


def _intervals(fields: list[str]) -> list[Interval]:
    whole = Interval(fields[0], int(fields[1]), int(fields[2]))
    if not 0 <= whole.start <= whole.end <= MAX_POSITION:
        raise ValueError
    # Only BED12 has a count of blocks followed by two lists of that length.
    lists = [field.rstrip(",").split(",") for field in fields[10:12]]
    if len(lists) < 2 or any(str(len(values)) != fields[9] for values in lists):
        return [whole]
    sizes, starts = ([int(value) for value in values] for values in lists)
    return [
        Interval(whole.chrom, whole.start + start, whole.start + start + size)
        for start, size in zip(starts, sizes, strict=True)
    ]


def merge(intervals: Iterable[Interval], gap: int = 0) -> tuple[Interval, ...]:
    """Sorted, with those that lie within `gap` of each other joined."""
    merged: list[Interval] = []
    for interval in sorted(intervals):
        last = merged[-1] if merged else None
        if last and last.chrom == interval.chrom and interval.start <= last.end + gap:
            merged[-1] = last._replace(end=max(last.end, interval.end))
        else:
            merged.append(interval)
    return tuple(merged)
