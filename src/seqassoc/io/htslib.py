"""A handle on a VCF or BCF file that ends with an error if the file is damaged."""

import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import cyvcf2

from seqassoc.errors import InputError
from seqassoc.io.intervals import Interval

# A region without records is nothing to warn of. A filter around each query would not be safe in
# threads.
_EMPTY_REGION = "no intervals found for"

# htslib would print lines of its own before the one that names a damaged file.
cyvcf2.cyvcf2.set_htslib_log_level(0)


class VcfHandle:
    """For one thread at a time."""

    def __init__(self, path: Path, *, sites_only: bool = False) -> None:
        self.path = path
        warnings.filterwarnings("ignore", _EMPTY_REGION)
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

    def format_types(self) -> dict[str, str]:
        lines = (line for line in self._vcf.header_iter() if line["HeaderType"] == "FORMAT")
        return {line["ID"]: line.info().get("Type", "") for line in lines}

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
