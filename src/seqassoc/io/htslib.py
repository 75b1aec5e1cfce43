"""The header of a VCF or BCF file, as htslib reads it."""

from contextlib import closing
from pathlib import Path

import cyvcf2

from seqassoc.errors import InputError

# htslib would print lines of its own before the one that names a damaged file.
cyvcf2.cyvcf2.set_htslib_log_level(0)


class VcfHeader:
    """With an index, htslib adds the contigs that only the records name."""

    def __init__(self, path: Path) -> None:
        try:
            # An absolute path cannot be mistaken for a URL or for standard input.
            with closing(cyvcf2.VCF(path.absolute())) as file:
                self.samples: list[str] = list(file.samples)
                lines = [line.info(extra=True) for line in file.header_iter()]
        except Exception:  # cyvcf2 raises nothing narrower
            raise InputError(f"{path} is not a VCF or BCF file with a valid header") from None
        self._lines = [line for line in lines if "ID" in line and b"IDX" in line]

    def numbered(self, *kinds: str) -> dict[int, str]:
        """The IDs of CONTIG, FORMAT or INFO lines, by their numbers in BCF records."""
        return {int(one[b"IDX"]): one["ID"] for one in self._lines if one["HeaderType"] in kinds}

    def format_types(self) -> dict[str, str]:
        return {x["ID"]: x.get("Type", "") for x in self._lines if x["HeaderType"] == "FORMAT"}
