"""Finds each set's variants in a VCF or BCF file.

With an index and intervals, each set is read by the thread that tests it. Otherwise a quick pass
over the sites settles which records each set has, and a second pass hands on every set as its last
record goes by. That needs neither an index nor sorted records.
"""

import logging
import re
import threading
import warnings
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from seqassoc.errors import InputError
from seqassoc.io.contigs import canonical, match_contigs
from seqassoc.io.sets import VariantSet, merge
from seqassoc.io.text import examples
from seqassoc.io.variants import Variant
from seqassoc.io.vcf_fields import Decoder, tested_alleles
from seqassoc.io.vcf_file import VcfFile

log = logging.getLogger("seqassoc")

Task = tuple[int, Callable[[], list[Variant]]]  # a set's number, and how to get its variants
Member = tuple[int, int]  # a record's number, and an allele's; 0 stands for every ALT

# An index locates records only to within a window of this size.
_INDEX_WINDOW = 16_384
_COORDINATES = re.compile(r"(.+):(\d+)(?::(.+):(.+)|_(.+)/(.+))")


@contextmanager
def set_tasks(path: Path, sets: Sequence[VariantSet], decoder: Decoder) -> Iterator[Iterator[Task]]:
    """One task per set, in no particular order. They may run in any thread, inside the block."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "no intervals found")
        file = stack.enter_context(closing(VcfFile(path)))
        contigs = match_contigs(_contigs_of(sets), file.declared("CONTIG"))
        # htslib adds an index's contigs to the header, so an indexed file has no others.
        if contigs and file.has_index():
            reader = _IndexedReader(path, decoder, contigs, stack)
            yield ((number, partial(reader.read, one)) for number, one in enumerate(sets))
        else:
            with closing(VcfFile(path, sites_only=True)) as sites:
                find = _find_by_id if sets[0].ids else _find_by_interval
                members = find(sites, sets)
            yield _stream(file, members, decoder)


def _contigs_of(sets: Sequence[VariantSet]) -> list[str]:
    return list(dict.fromkeys(interval.chrom for one in sets for interval in one.intervals))


class _IndexedReader:
    def __init__(
        self, path: Path, decoder: Decoder, contigs: dict[str, str], cleanup: ExitStack
    ) -> None:
        self._path, self._decoder, self._contigs, self._cleanup = path, decoder, contigs, cleanup
        self._local = threading.local()

    def read(self, variant_set: VariantSet) -> list[Variant]:
        if not hasattr(self._local, "file"):
            self._local.file = self._cleanup.enter_context(closing(VcfFile(self._path)))
        present = (i for i in variant_set.intervals if i.chrom in self._contigs)
        intervals = merge(i._replace(chrom=self._contigs[i.chrom]) for i in present)
        variants: list[Variant] = []
        # A position is inside if an odd number of edges lie before it.
        edges = [(i.chrom, edge) for i in intervals for edge in (i.start, i.end)]
        for span in merge(intervals, _INDEX_WINDOW):
            for record in self._local.file.query(span):
                if bisect_right(edges, (span.chrom, record.POS - 1)) % 2:
                    variants += self._decoder.decode(record).values()
        return variants


def _find_by_interval(sites: VcfFile, sets: Sequence[VariantSet]) -> list[list[Member]]:
    seen: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
    for number, record in enumerate(sites.records()):
        seen[record.CHROM].extend((record.POS, number))
    wanted = _contigs_of(sets)
    contigs = match_contigs(wanted, [*seen, *sites.declared("CONTIG")])
    if not contigs:
        raise InputError(
            f"no chromosome of the sets ({examples(wanted)}) is in {sites.path} ({examples(seen)})"
        )
    by_position = {}
    for name in wanted:
        pairs = np.array(seen[contigs.get(name, name)], np.int64).reshape(-1, 2)
        by_position[name] = pairs[pairs[:, 0].argsort(kind="stable")].T.copy()

    def members(variant_set: VariantSet) -> Iterator[Member]:
        for chrom, start, end in variant_set.intervals:
            positions, numbers = by_position[chrom]
            first, last = positions.searchsorted((start, end), side="right")
            yield from ((number, 0) for number in numbers[first:last].tolist())

    return [list(dict.fromkeys(members(variant_set))) for variant_set in sets]


def _find_by_id(sites: VcfFile, sets: Sequence[VariantSet]) -> list[list[Member]]:
    """An ID is matched as it stands, and failing that as chr:pos:ref:alt or chr:pos_ref/alt."""
    named: dict[str, list[Member]] = {name: [] for one in sets for name in one.ids}
    located: dict[Any, list[Member]] = {key: [] for key in map(_coordinates, named) if key}
    file_examples = []
    for number, record in enumerate(sites.records()):
        alleles, alts = tested_alleles(record), record.ALT
        for name in {record.ID, *(record.ID or "").split(";")} & named.keys():
            # At a site with several ALTs, an ID that spells one of them means that one.
            spelled = [k for k in alleles if (_coordinates(name) or "_")[-1] == alts[k - 1]]
            named[name] += [(number, k) for k in spelled or alleles]
        for k in alleles if located else ():
            key = (canonical(record.CHROM), record.POS, record.REF, alts[k - 1])
            located.get(key, []).append((number, k))
        if number < 4:
            file_examples.append(record.ID or f"{record.CHROM}:{record.POS}")

    found = {name: hits or located.get(_coordinates(name), []) for name, hits in named.items()}
    absent = [name for name, hits in found.items() if not hits]
    if len(absent) == len(found):
        raise InputError(
            f"no variant of the sets ({examples(absent)}) is in {sites.path} "
            f"({examples(file_examples)})"
        )
    if absent:
        log.warning(f"{len(absent)} variants of the sets are not in the file ({examples(absent)})")
    return [sorted({member for name in one.ids for member in found[name]}) for one in sets]


def _coordinates(name: str) -> tuple[str, int, str, str] | None:
    match = _COORDINATES.fullmatch(name)
    if match is None:
        return None
    return canonical(match[1]), int(match[2]), match[3] or match[5], match[4] or match[6]


def _stream(file: VcfFile, members: list[list[Member]], decoder: Decoder) -> Iterator[Task]:
    completed_by: defaultdict[int, list[int]] = defaultdict(list)
    needed_until: dict[int, int] = {}
    for number, own in enumerate(members):
        last = max(own, default=(-1, 0))[0]
        completed_by[last].append(number)
        needed_until.update({record: max(needed_until.get(record, 0), last) for record, _ in own})
    yield from ((number, list) for number in completed_by.pop(-1, []))

    held: dict[int, dict[int, Variant]] = {}
    for current, record in enumerate(file.records() if completed_by else ()):
        if current in needed_until:
            held[current] = decoder.decode(record)
        complete = completed_by.pop(current, [])
        for number in complete:
            variants = [
                variant
                for used, allele in members[number]
                for k, variant in held[used].items()
                if allele in (0, k)
            ]
            yield number, variants.copy
        for used in {used for number in complete for used, _ in members[number]}:
            if needed_until[used] == current:
                del held[used]
        if not completed_by:
            return
    if completed_by:
        raise InputError(f"{file.path} changed while it was being read")
