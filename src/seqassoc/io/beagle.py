"""Beagle files, as ANGSD writes them: a marker, two alleles, and three numbers per sample."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from seqassoc.errors import InputError
from seqassoc.io.bgzf import check_bgzf_end
from seqassoc.io.carriers import from_dosages
from seqassoc.io.genotype_file import Record, SequentialFile
from seqassoc.io.lines import byte_lines
from seqassoc.io.numbers import read_numbers
from seqassoc.io.samples import Samples
from seqassoc.io.variants import Column, SiteRow, Sites
from seqassoc.likelihoods import GenotypeLikelihoods

_MARKER_AND_ALLELES = re.compile(rb"\s*(?:\S+\s+){3}")
_BASES = {"0": "A", "1": "C", "2": "G", "3": "T"}


def _numbers_start(line: bytes) -> int:
    match = _MARKER_AND_ALLELES.match(line)
    return match.end() if match else 0


class BeagleFile(SequentialFile):
    def __init__(self, path: Path, field: str | None) -> None:
        super().__init__(path)
        check_bgzf_end(self.path)
        if field is None:
            raise InputError(
                f"{path} does not say what its numbers are: give --field GL for likelihoods "
                "(ANGSD's -doGlf 2), or --field GP for posterior probabilities"
            )
        self.field = self._choose_field(field, ["GL", "GP"])
        self.n_samples = len(self._header_names())

    def _lines(self) -> Generator[tuple[int, bytes], None, None]:
        with closing(byte_lines(self.path)) as lines:
            yield from (pair for pair in enumerate(lines, 1) if not pair[1].isspace())

    def _header_names(self) -> list[str]:
        with closing(self._lines()) as lines:
            names = next(lines, (0, b""))[1].decode(errors="replace").split()[3:]
        if not names or not names[::3] == names[1::3] == names[2::3]:
            raise InputError(
                f"{self.path} must start with marker, allele1, allele2, and each sample three times"
            )
        return names[::3]

    def samples(self) -> Samples:
        return Samples(self.path, np.array(self._header_names(), object))

    def _body(self) -> Iterator[tuple[int, bytes]]:
        with closing(self._lines()) as lines:
            next(lines)
            yield from lines

    def sites(self) -> Sites:
        rows = []
        for record, (number, line) in enumerate(self._body()):
            rows.append(self._site(record, number, line))
        if rows:
            self._decode(number, line)  # a file cut within its last line
        return Sites.from_rows(rows)

    def _site(self, record: int, number: int, line: bytes) -> SiteRow:
        try:
            marker, first, second = (
                field.decode() for field in line[: _numbers_start(line)].split()
            )
            chrom, _, pos = marker.rpartition("_" if "_" in marker else ":")
            if not chrom or not 0 <= int(pos) < 2**31:
                raise ValueError
        except ValueError:
            raise InputError(
                f"{self.path}, line {number}: expected a marker such as chr1_100, and two alleles"
            ) from None
        return (
            chrom,
            int(pos),
            marker,
            _BASES.get(first, first),
            _BASES.get(second, second),
            record,
            1,
        )

    def _records(self) -> Generator[Record, None, None]:
        return (partial(self._decode, number, line) for number, line in self._body())

    def _decode(self, number: int, line: bytes) -> dict[int, Column]:
        try:
            values = read_numbers(line, _numbers_start(line))
            if len(values) != 3 * self.n_samples:
                raise ValueError(f"expected {3 * self.n_samples} numbers, not {len(values)}")
            triples = values.reshape(-1, 3)
            if self.field == "GL":
                return {1: Column(GenotypeLikelihoods(triples[:, None]))}
            if not 0 <= values.min() <= values.max() < np.inf:
                raise ValueError("probabilities must be finite and not negative")
        except ValueError as error:
            raise InputError(f"{self.path}, line {number}: {error}") from None
        none, one, two = triples.T
        totals = np.where((none == one) & (one == two), np.nan, none + one + two)
        return {1: Column(from_dosages((one + 2 * two) / totals))}
