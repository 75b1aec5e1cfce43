"""Sets of variants, from whichever format a file has."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby, islice, takewhile
from pathlib import Path
from typing import Any

from seqassoc.errors import InputError
from seqassoc.io import gene_models, intervals
from seqassoc.io.contigs import canonical
from seqassoc.io.intervals import Interval, merge
from seqassoc.io.text import (
    GLANCE_LINES,
    Row,
    decimal,
    examples,
    read_rows,
    split_lines,
    suggestion,
)
from seqassoc.io.variant_lists import (
    SAIGE_KEYS,
    Annotation,
    Members,
    VariantLists,
    annotation_fields,
    comma_fields,
)
from seqassoc.log import log

FORMATS = {
    "bed": "BED columns (chrom, start, end, name) with 0 <= start <= end",
    "setid": "a set name and one variant ID",
    "regenie": "a set name, a chromosome, a position and variant IDs",
    "saige": "a set's var line, then its anno and weight lines of the same length",
    "gmmat": "a set name, chrom, pos, ref, alt and a weight from 0 up",
    "rvtests": "a set name and ranges such as 1:100-200,1:300-400",
    "refflat": "the 11 columns of refFlat",
    "gtf": "the 9 tab-separated columns of GTF, with a gene_id",
    "gff3": "the 9 tab-separated columns of GFF3",
}
FEATURES = ("gene", "exon", "cds")
# regenie's category for the variants of a set that have no annotation.
UNANNOTATED = "NULL"
_VARIANT_COLUMN = "(snp|variant|rs)_?(id)?|id"
# By format, how many of its columns a header must name, and their names.
_HEADERS = {
    "bed": (3, ("chr(om(osome)?)?|contig", "(chrom)?start", "(chrom)?(end|stop)", "name|gene|set")),
    "setid": (2, ("(set|gene)_?(id)?", _VARIANT_COLUMN)),
}
_VALUE_COLUMNS = ("weight", "frequency", "af", "aaf", "alt_freqs")
_CHROMOSOME = re.compile(r"[1-9][0-9]?|X|Y|XY|MT|PAR[12]")
_SAIGE_VARIANT = re.compile(r".+:[0-9]+_.+/.+")


@dataclass(frozen=True)
class VariantSet:
    """Has either intervals, which do not overlap, or named variants."""

    name: str
    intervals: tuple[Interval, ...] = ()
    members: Members = field(default_factory=dict)
    scales_beta: bool = False
    """Whether its weights multiply the Beta(1, 25) weights, and do not replace them."""


def read_sets(path: Path, kind: str | None = None, feature: str = "gene") -> list[VariantSet]:
    """Rows of one name form one set."""
    rows: Iterator[Row] = (
        row for row in split_lines(path) if row[1][0].split(" ")[0] not in ("track", "browser")
    )
    named_kind, rows = _below_header(rows)
    if not (first := list(islice(rows, 100))):
        raise InputError(f"{path} lists no sets")
    kind = (kind or named_kind or _recognise([fields for _, fields in first])).lower()
    if kind not in FORMATS:
        raise InputError(f"there is no format {kind!r} for sets; {suggestion(kind, FORMATS)}")
    if feature != "gene" and kind not in ("refflat", "gtf", "gff3"):
        raise InputError(f"feature applies to GTF, GFF3 and refFlat files, not to {path}")
    sets = _read(partial(_parse_each, path, chain(first, rows), FORMATS[kind]), kind, feature)
    if not sets:
        raise InputError(f"{path}, read as {kind}, has no {feature} with a gene's ID")
    log.info(f"{path}: {len(sets)} sets, read as {kind}")
    return sets


def _below_header(rows: Iterator[Row]) -> tuple[str | None, Iterator[Row]]:
    """The format that any header names, and the rows below it with their columns in its order."""
    first = list(islice(rows, GLANCE_LINES))
    for j, (_, names) in enumerate(first, 1):
        for kind, (needed, patterns) in _HEADERS.items():
            if len(places := _places(names, patterns)) >= needed:
                return kind, _in_order(chain(first[j:], rows), places)
    return None, chain(first, rows)


def _places(names: list[str], patterns: Sequence[str]) -> list[int]:
    """Where a header has each of these columns, up to the first that it lacks."""
    found = (
        next((j for j, name in enumerate(names[:20]) if re.fullmatch(f"#?({one})", name, re.I)), -1)
        for one in patterns
    )
    return list(takewhile(lambda place: place >= 0, found))


def _in_order(rows: Iterator[Row], places: list[int]) -> Iterator[Row]:
    if places == list(range(len(places))):
        return rows
    return (
        (number, [fields[j] if j < len(fields) else "" for j in places]) for number, fields in rows
    )


def _recognise(rows: list[list[str]]) -> str:
    first = rows[0]
    if len(first) >= 9 and first[6] in tuple("+-.?") and first[3].isdigit():
        return "gtf" if gene_models.is_gtf(first[8]) else "gff3"
    if len(first) == 11 and first[3] in ("+", "-") and not first[1].isdigit():
        return "refflat"
    if len(first) > 1 and (first[1] in SAIGE_KEYS or _SAIGE_VARIANT.fullmatch(first[1])):
        return "saige"
    if len(first) == 2 and intervals.RANGE.match(first[1]):
        return "rvtests"
    if len(first) == 2 and len(comma_fields(first)) < 4:
        return "setid"
    if len(first) == 6 and all(re.fullmatch("[ACGTN]+", allele.upper()) for allele in first[3:5]):
        return "gmmat"
    return "regenie" if 2 * sum(map(_starts_like_set_list, rows)) > len(rows) else "bed"


def _starts_like_set_list(fields: list[str]) -> bool:
    """A BED row has its chromosome first, and a position second."""
    fields = comma_fields(fields)
    if len(fields) < 4 or _CHROMOSOME.fullmatch(canonical(fields[0])):
        return False
    return not fields[1].isdigit() or bool(_CHROMOSOME.fullmatch(fields[1]))


def _parse_each(
    path: Path, rows: Iterable[Row], expected: str, parse: Callable[[list[str]], Any]
) -> list[Any]:
    """What `parse` returns for each row, other than None."""
    results = []
    for number, fields in rows:
        try:
            if (result := parse(fields)) is not None:
                results.append(result)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        except (ValueError, IndexError):
            shown = " ".join(fields)[:60]
            raise InputError(f"{path}, line {number}: expected {expected}, not {shown!r}") from None
    return results


def _read(each: Callable[[Any], list[Any]], kind: str, feature: str) -> list[VariantSet]:
    if kind in ("bed", "rvtests"):
        pieces = _group(each(intervals.bed_row if kind == "bed" else intervals.rvtests_row))
        return [VariantSet(name, merged) for name, merged in pieces]
    if kind == "refflat":
        return list(_genes(each(partial(intervals.refflat_row, feature=feature)), False))
    if kind == "gtf":
        return list(_genes(each(partial(gene_models.gtf_row, feature=feature)), feature == "gene"))
    if kind == "gff3":
        each((models := gene_models.Gff3(feature)).add)
        return list(_genes(models.genes(), feature == "gene"))
    each(getattr(lists := VariantLists(), kind))
    return [VariantSet(name, (), members, kind == "gmmat") for name, members in lists.sets.items()]


def _group(pieces: Iterable[gene_models.Pieces]) -> Iterator[tuple[str, tuple[Interval, ...]]]:
    by_name: dict[str, list[Interval]] = {}
    for name, some in pieces:
        by_name.setdefault(name, []).extend(some)
    return ((name, merge(own)) for name, own in by_name.items() if own)


def _genes(pieces: Iterable[gene_models.Pieces], end_to_end: bool) -> Iterator[VariantSet]:
    """A gene on several contigs is a set on each, named GENE:contig."""
    for name, merged in _group(pieces):
        copies = {chrom: list(own) for chrom, own in groupby(merged, lambda one: one.chrom)}
        for chrom, own in copies.items():
            spans = merge(own, intervals.MAX_POSITION if end_to_end else 0)
            yield VariantSet(name if len(copies) == 1 else f"{name}:{chrom}", spans)


def annotate(
    sets: list[VariantSet] | None, path: Path, weights_column: int | None
) -> list[VariantSet]:
    """Adds regenie's annotations. Without `sets`, they make the sets too."""
    rows, lists = split_lines(path), VariantLists()
    first = list(islice(rows, 1))
    width = max(len(annotation_fields(first[0][1])), 3) if first else 3
    if weights_column is not None and not 4 <= weights_column <= width:
        raise InputError(f"{path} has {width} columns, so its weights are not in {weights_column}")
    expected = f"{width} columns that start with a variant, a set and a category"
    expected += f", with a weight from 0 up in column {weights_column}" if weights_column else ""
    parse = partial(lists.annotation, weights_column=weights_column, width=width)
    _parse_each(path, chain(first, rows), expected, parse)
    if sets is None and lists.sets:
        return [VariantSet(name, members=members) for name, members in lists.sets.items()]
    if sets and sets[0].intervals:
        raise InputError("annotations go with sets that name their variants, or with no sets")
    if not sets or not any(one.name in lists.sets for one in sets):
        ours = examples(one.name for one in sets or [])
        raise InputError(f"no set of {path} ({examples(lists.sets)}) is among the sets ({ours})")
    other = Annotation(UNANNOTATED, weight=0.0 if weights_column else None)
    annotated = [
        replace(one, members={v: lists.sets.get(one.name, {}).get(v, other) for v in one.members})
        for one in sets
    ]
    counts = Counter(note is other for one in annotated for note in one.members.values())
    log.info(f"{path}: {counts[False]} variants of the sets are annotated, and {counts[True]} not")
    return annotated


def read_values(path: Path, what: str, most: float) -> dict[str, float]:
    """`variant value` rows, or PLINK 2's table of frequencies."""
    table = read_rows(path, _VALUE_COLUMNS)
    header = table.iloc[0].tolist()
    if len(places := _places(header, (_VARIANT_COLUMN, "|".join(_VALUE_COLUMNS)))) == 2:
        table = table.iloc[1:, places]
    if "ALT_FREQS" in header:
        table = table[~table.iloc[:, -1].str.contains(",")]

    def parse(fields: list[str]) -> tuple[str, float]:
        if not 0 <= (value := decimal(fields[1])) <= most:
            raise ValueError
        return fields[0], value

    rows = zip(table.index, table.to_numpy().tolist(), strict=True)
    return dict(_parse_each(path, rows, f"a variant and {what}", parse))
