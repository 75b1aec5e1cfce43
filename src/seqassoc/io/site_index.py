"""Finds variants among a cohort's sites, by place or by name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqassoc._arrays import Indices
from seqassoc.io.contigs import canonical
from seqassoc.io.intervals import Interval
from seqassoc.io.variants import Sites

_COORDINATES = re.compile(r"(.+):([0-9]{1,10})(?::(.+):(.+)|_(.+)/(.+))")


class SiteIndex:
    """`knows_ref` is false for formats whose two alleles may be in either order."""

    def __init__(self, sites: Sites, knows_ref: bool) -> None:
        self.sites, self._knows_ref = sites, knows_ref

    @cached_property
    def by_contig(self) -> dict[str, tuple[Indices, Indices]]:
        """Each contig's positions in rising order, and their rows."""
        codes, names = pd.factorize(self.sites.chrom)
        order = np.lexsort((self.sites.pos, codes))
        parts = np.split(order, np.cumsum(np.bincount(codes))[:-1])
        return {
            name: (self.sites.pos[rows], rows) for name, rows in zip(names, parts, strict=False)
        }

    def within(self, intervals: Iterable[Interval]) -> Indices:
        """In the files' order."""
        parts = [np.empty(0, np.intp)]
        for chrom, start, end in intervals:
            if chrom in self.by_contig:
                positions, rows = self.by_contig[chrom]
                parts.append(rows[slice(*positions.searchsorted((start, end), side="right"))])
        return np.unique(np.concatenate(parts))

    def windows(self, size: int, step: int) -> Iterator[Interval]:
        """Those that hold a variant, on a grid from the start of each contig."""
        for chrom, (positions, _) in self.by_contig.items():
            firsts, lasts = (
                np.maximum((positions - size - 1) // step + 1, 0),
                (positions - 1) // step,
            )
            firsts[1:] = np.maximum(firsts[1:], lasts[:-1] + 1)
            new = firsts <= lasts
            for first, last in zip(firsts[new].tolist(), lasts[new].tolist(), strict=True):
                yield from (
                    Interval(chrom, j * step, j * step + size) for j in range(first, last + 1)
                )

    def named(self, names: Sequence[str] | NDArray[np.object_]) -> tuple[Indices, Indices]:
        """Pairs of a name's number and a row, sorted by the first.

        A name is matched as an ID, and failing that as chr:pos:ref:alt or chr:pos_ref/alt.
        """
        codes, distinct = pd.factorize(np.asarray(names, object))
        found, rows = self._by_id(pd.Index(distinct, dtype=object))
        absent = np.flatnonzero(np.bincount(found, minlength=len(distinct)) == 0).tolist()
        pairs = [(code, row) for code in absent for row in self._by_coordinates(distinct[code])]
        more = np.array(pairs, np.intp).reshape(-1, 2)
        hits = pd.DataFrame({"code": np.r_[found, more[:, 0]], "row": np.r_[rows, more[:, 1]]})
        joined = pd.DataFrame({"code": codes, "name": np.arange(len(codes))}).merge(hits)
        return joined["name"].to_numpy(), joined["row"].to_numpy()

    @cached_property
    def _ids(self) -> tuple[pd.Index, Indices]:
        """With each of the IDs that a semicolon joins."""
        ids, rows = self.sites.id, np.flatnonzero(self.sites.id != ".")
        joined = [row for row in rows.tolist() if ";" in ids[row]]
        parts = [(part, row) for row in joined for part in ids[row].split(";")]
        names = np.concatenate([ids[rows], np.array([part for part, _ in parts], object)])
        return pd.Index(names, dtype=object), np.r_[rows, [row for _, row in parts]].astype(np.intp)

    def _by_id(self, names: pd.Index) -> tuple[Indices, Indices]:
        ids, rows = self._ids
        codes = names.get_indexer(ids)
        codes, rows = codes[codes >= 0], rows[codes >= 0]
        # At a site with several ALTs, an ID that spells one of them means that one.
        shared = np.flatnonzero(np.bincount(codes, minlength=1)[codes] > 1)
        spellings = (_COORDINATES.fullmatch(name) for name in names[codes[shared]])
        alts = np.array([match and (match[4] or match[6]) for match in spellings], object)
        spelled = alts == self.sites.alt[rows[shared]]
        others = shared[~spelled & np.isin(codes[shared], codes[shared[spelled]])]
        return np.delete(codes, others), np.delete(rows, others)

    @cached_property
    def _by_canonical(self) -> dict[str, list[str]]:
        contigs: dict[str, list[str]] = {}
        for name in self.by_contig:
            contigs.setdefault(canonical(name), []).append(name)
        return contigs

    def _by_coordinates(self, name: str) -> list[int]:
        if (match := _COORDINATES.fullmatch(name)) is None:
            return []
        pos, ref, alt = int(match[2]), match[3] or match[5], match[4] or match[6]
        found: dict[tuple[str, str], list[int]] = {}
        for chrom in self._by_canonical.get(canonical(match[1]), ()):
            positions, rows = self.by_contig[chrom]
            for row in rows[positions.searchsorted(pos) : positions.searchsorted(pos + 1)].tolist():
                found.setdefault((self.sites.ref[row], self.sites.alt[row]), []).append(row)
        # Swapping the alleles of an indel would make it another variant.
        may_swap = not self._knows_ref and len(ref) == len(alt)
        return found.get((ref, alt)) or found.get((alt, ref), []) * may_swap
