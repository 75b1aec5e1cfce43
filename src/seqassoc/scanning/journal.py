"""The finished sets of a scan, on disk, from which it can be resumed and its tables are made."""

import errno
import fcntl
import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import pandas as pd

from seqassoc.errors import InputError
from seqassoc.io.output import writing
from seqassoc.scanning import rows

_ROWS_AT_ONCE = 50_000


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.partial")


class Journal:
    """A line that says what is being run, then a line per set. Without a path it is temporary."""

    def __init__(self, path: Path | None, identity: dict[str, str], resume: bool) -> None:
        self._path = path
        self._file: IO[bytes] = path.open("a+b") if path else tempfile.TemporaryFile()  # noqa: SIM115
        self.offsets: dict[int, int] = {}
        """Of each finished set's line."""
        try:
            self._lock()
            self._start(identity, resume)
        except BaseException:
            self.close()
            raise

    def _lock(self) -> None:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Other errors come from cluster file systems that have no locks.
            if error.errno in (errno.EACCES, errno.EAGAIN):
                raise InputError(f"another scan is writing {self._path}") from None

    def _start(self, identity: dict[str, str], resume: bool) -> None:
        self._file.seek(0)
        header, self._end = self._file.readline() if resume else b"", 0
        if header.endswith(b"\n"):
            self._check(header, identity)
            self._end = len(header)
            for line in self._file:
                if (number := rows.number_of(line)) is None:
                    break
                self.offsets[number], self._end = self._end, self._end + len(line)
        self._file.truncate(self._end)
        if self._end == 0:
            self._write(json.dumps(identity).encode() + b"\n")

    def _check(self, header: bytes, identity: dict[str, str]) -> None:
        try:
            earlier = dict(json.loads(header))
        except (ValueError, TypeError):
            raise InputError(
                f"{self._path} is not from a scan; use --force to start anew"
            ) from None
        if changed := [key for key in identity | earlier if identity.get(key) != earlier.get(key)]:
            raise InputError(
                f"cannot resume: {self._path} is from a run with another {', '.join(changed)}; "
                "use --force instead to start anew"
            )

    def _write(self, data: bytes) -> None:
        with writing(self._path or Path(tempfile.gettempdir())):
            self._file.seek(self._end)
            self._file.write(data)
            self._file.flush()
        self._end += len(data)

    def add(self, numbers: Sequence[int], lines: Sequence[bytes]) -> None:
        offset = self._end
        self._write(b"".join(lines))
        for number, line in zip(numbers, lines, strict=True):
            self.offsets[number], offset = offset, offset + len(line)

    def _lines(self) -> Iterator[bytes]:
        for number in sorted(self.offsets):
            self._file.seek(self.offsets[number])
            yield self._file.readline()

    def tables(self, part: str) -> Iterator[pd.DataFrame]:
        """In pieces, of which there is at least one, and in the order of the sets."""
        some: list[rows.Row] = []
        for line in self._lines():
            if len(some) >= _ROWS_AT_ONCE:
                yield rows.table(some, part)
                some = []
            some += rows.part_of(line, part)
        yield rows.table(some, part)

    def counts(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for line in self._lines():
            total.update(rows.part_of(line, "counts"))
        return total

    def close(self) -> None:
        # What could not be written is written again on closing, and its error is already raised.
        with suppress(OSError):
            self._file.close()

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
