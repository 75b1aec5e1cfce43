"""Stretches of chromosomes, and the files that list them: BED, rvtests and refFlat."""

import re
from collections.abc import Iterable
from typing import NamedTuple

MAX_POSITION = 2**31 - 1
RANGE = re.compile(r"([^,]+):([0-9]+)-([0-9]+)")


class Interval(NamedTuple):
    """0-based and half-open, so it holds the VCF positions with start < POS <= end."""

    chrom: str
    start: int
    end: int


def interval(chrom: str, start: int, end: int) -> Interval:
    if not 0 <= start <= end <= MAX_POSITION:
        raise ValueError
    return Interval(chrom, start, end)


def merge(intervals: Iterable[Interval], gap: int = 0) -> tuple[Interval, ...]:
    """Sorted, with those that lie within `gap` of each other joined."""
    merged: list[Interval] = []
    for one in sorted(intervals):
        last = merged[-1] if merged else None
        if last and last.chrom == one.chrom and one.start <= last.end + gap:
            merged[-1] = last._replace(end=max(last.end, one.end))
        else:
            merged.append(one)
    return tuple(merged)


def _numbers(field: str) -> list[int]:
    return [int(value) for value in field.rstrip(",").split(",")]


def bed_row(fields: list[str]) -> tuple[str, list[Interval]]:
    whole = interval(fields[0], int(fields[1]), int(fields[2]))
    is_named = len(fields) > 3 and fields[3] not in ("", ".")
    name = fields[3] if is_named else f"{whole.chrom}:{whole.start + 1}-{whole.end}"
    # Only BED12 has a count of blocks followed by two lists of that length.
    counts = {str(field.rstrip(",").count(",") + 1) for field in fields[10:12]}
    if len(fields) < 12 or counts != {fields[9]}:
        return name, [whole]
    blocks = zip(_numbers(fields[11]), _numbers(fields[10]), strict=True)
    return name, [interval(whole.chrom, whole.start + a, whole.start + a + n) for a, n in blocks]


def rvtests_row(fields: list[str]) -> tuple[str, list[Interval]]:
    name, ranges = fields
    matches = [RANGE.fullmatch(text) for text in ranges.rstrip(",").split(",")]
    if not all(matches):
        raise ValueError
    return name, [interval(m[1], max(int(m[2]) - 1, 0), int(m[3])) for m in matches if m]


def refflat_row(fields: list[str], feature: str) -> tuple[str, list[Interval]]:
    name, _, chrom, _, start, end, first_coding, last_coding, _, exon_starts, exon_ends = fields
    spans = [(int(start), int(end))]
    if feature != "gene":
        spans = list(zip(_numbers(exon_starts), _numbers(exon_ends), strict=True))
    if feature == "cds":
        clipped = ((max(a, int(first_coding)), min(b, int(last_coding))) for a, b in spans)
        spans = [(a, b) for a, b in clipped if a < b]
    return name, [interval(chrom, *span) for span in spans]
