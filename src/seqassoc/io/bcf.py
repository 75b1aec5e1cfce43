"""The records of a BCF file.

cyvcf2 unpacks the calls one at a time, which takes longer than all the rest of a scan.
"""

import struct
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqassoc.io.lines import byte_stream
from seqassoc.io.records import RecordFile
from seqassoc.io.tabix import Index
from seqassoc.io.vcf_values import INTEGER_END

_LENGTHS = struct.Struct("<II")
# The contig and the position, then the counts of INFO keys, alleles, and samples with FORMAT keys.
_FIXED = struct.Struct("<ii8xHHI")
_TYPES = {0: "i1", 1: "i1", 2: "<i2", 3: "<i4", 5: "<f4", 7: "S1"}
_DTYPES = {code: np.dtype(name) for code, name in _TYPES.items()}
_LONG = 15  # as a count, it says that the real one follows
_PASS = 0


class _Values:
    """Reads typed values one after another. Damage raises ValueError or LookupError."""

    def __init__(self, data: bytes, place: int) -> None:
        self._data, self.place = data, place

    def _type(self) -> tuple[np.dtype[Any], int]:
        count, code = divmod(self._data[self.place], 16)
        self.place += 1
        return _DTYPES[code], self.number() if count == _LONG else count

    def _take(self, size: int) -> bytes:
        start, self.place = self.place, self.place + size
        if self.place > len(self._data):
            raise ValueError
        return self._data[start : self.place]

    def number(self) -> int:
        """A key or a count."""
        width = {0x11: 1, 0x12: 2, 0x13: 4}[self._take(1)[0]]
        return int.from_bytes(self._take(width), "little")

    def text(self) -> str:
        return self._take(self._type()[1]).rstrip(b"\0").decode(errors="replace")

    def array(self, rows: int = 1) -> NDArray[Any]:
        dtype, count = self._type()
        values = np.frombuffer(self._data, dtype, rows * count, self.place)
        self.place += values.nbytes
        return values.reshape(rows, count)


class BcfRecord:
    def __init__(self, data: bytes, shared: int, file: "Bcf") -> None:
        contig, position, keys, alleles, counts = _FIXED.unpack_from(data)
        fields, samples = divmod(counts, 2**24)
        self.CHROM, self.POS = file.contigs[contig], position + 1
        values = _Values(data, _FIXED.size)
        self.ID, self.REF, *self.ALT = [values.text() for _ in range(1 + alleles)]
        self.FILTER = any(code != _PASS for code in values.array()[0].tolist())
        self._info = {file.keys[values.number()]: values.array() for _ in range(keys)}
        if values.place != shared or samples != file.n_samples:
            raise ValueError
        self._fields = {file.keys[values.number()]: values.array(samples) for _ in range(fields)}
        if values.place != len(data):
            raise ValueError
        self.FORMAT = self._fields.keys()

    def info(self, key: str) -> Any:
        """The numbers of an INFO key, or None."""
        values = self._info.get(key)
        return None if values is None or values.dtype.kind == "S" else values[0].tolist()

    def format(self, key: str) -> Any:
        """Samples x values in 32 bits, or one text per sample."""
        values = self._fields[key]
        if values.dtype.kind == "S":
            return np.array(
                [row.tobytes().rstrip(b"\0").decode(errors="replace") for row in values]
            )
        if values.itemsize == 4:
            return values.copy()
        wide, missing = values.astype(np.int32), -(2 ** (8 * values.itemsize - 1))
        if values.min(initial=0) <= missing + 1:
            wide[values == missing], wide[values == missing + 1] = INTEGER_END - 1, INTEGER_END
        return wide


class Bcf(RecordFile):
    """`contigs` and `keys` are the header's dictionaries."""

    def __init__(
        self,
        path: Path,
        n_samples: int,
        contigs: Mapping[int, str],
        keys: Mapping[int, str],
        index: Index | None,
    ) -> None:
        super().__init__(path, n_samples, index)
        self.contigs, self.keys = contigs, keys
        self._numbers = {name: str(number) for number, name in contigs.items()}

    def _index_key(self, chrom: str) -> str:
        return self._numbers.get(chrom, "")

    def records(self, offset: int = 0) -> Generator[BcfRecord, None, None]:
        record = None
        with byte_stream(self.path, offset) as stream:
            try:
                if not offset:
                    stream.read(int.from_bytes(stream.read(9)[5:], "little"))
                while lengths := stream.read(_LENGTHS.size):
                    shared, own = _LENGTHS.unpack(lengths)
                    yield (record := BcfRecord(stream.read(shared + own), shared, self))
            except (ValueError, LookupError, struct.error, MemoryError):
                raise self._damaged(record, offset) from None
