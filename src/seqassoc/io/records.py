"""What the readers of VCF text and of BCF share."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from seqassoc.errors import InputError
from seqassoc.io.intervals import Interval
from seqassoc.io.tabix import Index


class RecordFile(ABC):
    """A record has CHROM, POS, ID, REF, ALT, FILTER and FORMAT, and `info` and `format` by key.

    Each reading opens the file for itself.
    """

    def __init__(self, path: Path, n_samples: int, index: Index | None) -> None:
        self.path, self.n_samples, self._index = path, n_samples, index

    @abstractmethod
    def records(self, offset: int = 0) -> Generator[Any, None, None]: ...

    def _index_key(self, chrom: str) -> str:
        return chrom

    def _damaged(self, last: Any, offset: int) -> InputError:
        where = f" after {last.CHROM}:{last.POS}" if last else ""
        cause = "or its index is damaged, or it" if offset else "is damaged or"
        return InputError(f"{self.path} {cause} has a malformed record{where}")

    def offset(self, chrom: str, start: int) -> int | None:
        return self._index.offset(self._index_key(chrom), start) if self._index else None


class Cursor:
    """Queries for one thread.

    An index leads only to within 16 kb, which may be thousands of records. So a query that lies a
    little past the last one reads on from where that ended.
    """

    def __init__(self, file: RecordFile) -> None:
        self._file = file
        self._records: Generator[Any, None, None] | None = None
        self._current: Any = None
        self._passed = 0
        """No record of the current one's contig that came before it lies past this position."""

    def query(self, interval: Interval) -> Iterator[Any]:
        """The records whose POS lies in the interval."""
        if not (offset := self._file.offset(interval.chrom, interval.start)):
            return
        if self._records is None or not self._is_near(interval, offset):
            self.close()
            self._records, self._passed = self._file.records(offset), interval.start
            self._current = next(self._records, None)
        while (record := self._current) and interval.chrom == record.CHROM:
            if interval.end < record.POS:
                return
            if interval.start < record.POS:
                yield record
            self._current, self._passed = next(self._records, None), max(record.POS, self._passed)
        self._current = None

    def _is_near(self, interval: Interval, offset: int) -> bool:
        record = self._current
        if record is None or interval.chrom != record.CHROM or interval.start < self._passed:
            return False
        return offset <= (self._file.offset(interval.chrom, record.POS) or 0)

    def close(self) -> None:
        if self._records:
            self._records.close()
        self._records = self._current = None
