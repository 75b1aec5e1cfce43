"""The genes of GTF and GFF3 files."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from seqassoc.io.intervals import Interval, interval

# GTF leaves the stop codon out of its CDS rows.
_TYPES = {"exon": ("exon",), "cds": ("cds", "stop_codon")}
_GENE_ID = re.compile(r'(?:^|;)\s*gene_id\s+"?([^";]+)')

Pieces = tuple[str, list[Interval]]


def is_gtf(attributes: str) -> bool:
    return bool(_GENE_ID.search(attributes))


def _span(fields: list[str]) -> Interval:
    return interval(fields[0], int(fields[3]) - 1, int(fields[4]))


def _is_wanted(kind: str, feature: str) -> bool:
    return feature == "gene" or kind.lower() in _TYPES[feature]


def gtf_row(fields: list[str], feature: str) -> Pieces:
    """`gene` rows are optional, so for whole genes every row counts."""
    if not (match := _GENE_ID.search(fields[8])):
        raise ValueError
    return match[1], [_span(fields)] if _is_wanted(fields[2], feature) else []


class Gff3:
    """Collects rows in any order, and then follows each one's parents up to its genes."""

    def __init__(self, feature: str) -> None:
        self._feature = feature
        self._parents: dict[str, list[str]] = {}
        self._genes: set[str] = set()
        self._pieces: list[tuple[list[str], Interval]] = []

    def add(self, fields: list[str]) -> None:
        pairs = (pair.strip().partition("=") for pair in fields[8].split(";"))
        attributes = {key: value for key, _, value in pairs}
        name, kind, span = attributes.get("ID"), fields[2].lower(), _span(fields)
        parents = attributes["Parent"].split(",") if "Parent" in attributes else []
        if name and kind.endswith("gene"):
            self._genes.add(name)
        elif name and parents:
            self._parents[name] = parents
        if _is_wanted(kind, self._feature) and (
            owners := [name] if name in self._genes else parents
        ):
            self._pieces.append((owners, span._replace(chrom=unquote(span.chrom))))

    def _roots(self, names: list[str]) -> Iterator[str]:
        seen, pending = set(names), list(names)
        while pending:
            if (name := pending.pop()) not in self._parents:
                yield name
            pending += [parent for parent in self._parents.get(name, ()) if parent not in seen]
            seen.update(pending)

    def genes(self) -> Iterator[Pieces]:
        """A file without gene rows is grouped by whatever stands at the top."""
        for owners, span in self._pieces:
            for root in self._roots(owners):
                if root in self._genes or not self._genes:
                    yield unquote(root).removeprefix("gene:"), [span]
