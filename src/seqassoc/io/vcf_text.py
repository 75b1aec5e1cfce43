"""The records of a VCF text file."""

import re
from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from seqassoc.errors import InputError
from seqassoc.io.lines import byte_lines
from seqassoc.io.records import RecordFile
from seqassoc.io.sample_text import Kind, read_field
from seqassoc.io.tabix import Index

_FIXED_COLUMNS = re.compile(rb"[^\t]*\t[0-9]{1,10}(?:\t[^\t\n]*){7}")
_KINDS = {"Integer": Kind.INTEGERS, "Float": Kind.FLOATS}


class TextRecord:
    def __init__(self, line: bytes, fixed: bytes, file: "TextVcf") -> None:
        self._line, self._start, self._file = line, len(fixed), file
        columns = fixed.decode(errors="replace").split("\t")
        self.CHROM, position, name, self.REF, alts, _, filters, self._info, keys = columns
        self.POS, self.ID = int(position), name
        self.ALT, self.FORMAT = [] if alts == "." else alts.split(","), keys.split(":")
        self.FILTER = filters not in ("PASS", ".")

    def info(self, key: str) -> Any:
        """The numbers of an INFO key, or None."""
        for entry in self._info.split(";"):
            if entry.startswith(f"{key}="):
                try:
                    return [float(text) for text in entry[len(key) + 1 :].split(",")]
                except ValueError:
                    return None
        return None

    def format(self, key: str) -> Any:
        field, file = self.FORMAT.index(key), self._file
        if key == "LGT":
            cells = self._line[self._start :].decode(errors="replace").split()
            self.check()
            return np.array([[*cell.split(":"), *"." * field][field] for cell in cells])
        if (kind := Kind.CALLS if key == "GT" else _KINDS.get(file.types.get(key, ""))) is None:
            return None
        alleles = len(self.ALT) + 1
        usual = {"GT": 2, "AD": alleles, "DS": max(alleles - 1, 1), "DP": 1, "GQ": 1}
        width = usual.get(key, min(alleles * (alleles + 1) // 2, 10))
        values = read_field(self._line, self._start, field, kind, file.n_samples, width)
        if values is None:
            raise self._malformed()
        return values

    def check(self) -> None:
        """That it has every sample."""
        if self._line.rstrip().count(b"\t", self._start) != self._file.n_samples:
            raise self._malformed()

    def _malformed(self) -> InputError:
        place = f"{self.CHROM}:{self.POS}"
        return InputError(f"{self._file.path} is damaged or has a malformed record at {place}")


class TextVcf(RecordFile):
    """`types` are those that the header gives to the FORMAT keys."""

    def __init__(
        self, path: Path, n_samples: int, types: Mapping[str, str], index: Index | None
    ) -> None:
        super().__init__(path, n_samples, index)
        self.types = types

    def records(self, offset: int = 0) -> Generator[TextRecord, None, None]:
        record = None
        with closing(byte_lines(self.path, offset)) as lines:
            for line in lines:
                if line.startswith(b"#") or line.isspace():
                    continue
                if not (fixed := _FIXED_COLUMNS.match(line)):
                    raise self._damaged(record, offset)
                yield (record := TextRecord(line, fixed[0], self))
        if record:
            record.check()  # a file cut within its last line
