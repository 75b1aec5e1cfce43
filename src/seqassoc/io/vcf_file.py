"""A VCF or BCF file, read through htslib, that ends with an error if it is damaged."""

import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import cyvcf2

from seqassoc.errors import InputError
from seqassoc.io.sets import Interval

log = logging.getLogger("seqassoc")

# From the SAM specification, section 4.1: a block's header, and the empty block that ends a file.
_BGZF_START = bytes.fromhex("1f8b0804")
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


class VcfFile:
    """One handle, for one thread at a time."""

    def __init__(self, path: Path, *, sites_only: bool = False) -> None:
        self.path = path
        _check_complete(path)
        try:
            # An absolute path cannot be mistaken for a URL or for standard input.
            self._vcf = cyvcf2.VCF(path.absolute(), samples=[] if sites_only else None)
        except Exception:  # cyvcf2 raises nothing narrower
            raise InputError(f"{path} is not a VCF or BCF file with a valid header") from None

    def close(self) -> None:
        self._vcf.close()

    @property
    def samples(self) -> list[str]:
        return list(self._vcf.samples)

    def declared(self, kind: str) -> list[str]:
        """The IDs of the header's FORMAT, INFO or CONTIG lines."""
        return [line["ID"] for line in self._vcf.header_iter() if line["HeaderType"] == kind]

    def has_index(self) -> bool:
        suffixes = (".csi",) if self.path.suffix == ".bcf" else (".csi", ".tbi")
        indexes = [index for s in suffixes if (index := Path(f"{self.path}{s}")).is_file()]
        if any(int(index.stat().st_mtime) < int(self.path.stat().st_mtime) for index in indexes):
            log.warning(f"{self.path} is newer than its index, so the whole file is read")
            return False
        return bool(indexes) and self.path.suffix in (".bcf", ".gz", ".bgz")

    def records(self) -> Iterator[Any]:
        """From the current place to the end of the file."""
        record = None
        try:
            for record in self._vcf:
                yield record
        except Exception:
            where = "" if record is None else f" after {record.CHROM}:{record.POS}"
            raise InputError(f"{self.path} is damaged or has a malformed record{where}") from None

    def query(self, interval: Interval) -> Iterator[Any]:
        """The records whose POS lies in the interval.

        cyvcf2's own queries take a read error for the end of the region, so the index only finds
        the first record. Reading on from there reports errors.
        """
        if interval.start == interval.end:
            return
        try:
            first = next(self._vcf(f"{interval.chrom}:{interval.start + 1}-{interval.end}"), None)
        except Exception:
            raise InputError(f"the index of {self.path} cannot be used; make it again") from None
        if first is None:
            next(self.records(), None)  # htslib remembers a read error, and this raises it
            return
        for record in chain([first], self.records()):
            if interval.chrom != record.CHROM or interval.end < record.POS:
                return
            if interval.start < record.POS:
                yield record


def _check_complete(path: Path) -> None:
    """A BGZF file cut at the end of a block would otherwise pass for a shorter one."""
    if not path.is_file():
        raise InputError(f"cannot read {path}: no such file")
    with path.open("rb") as file:
        start = file.read(14)
        file.seek(max(path.stat().st_size - len(_BGZF_END), 0))
        if start.startswith(_BGZF_START) and start.endswith(b"BC") and file.read() != _BGZF_END:
            raise InputError(f"{path} is truncated: it lacks the BGZF end-of-file marker")
