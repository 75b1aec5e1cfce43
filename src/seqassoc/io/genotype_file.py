"""What the readers of genotype files share."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from seqassoc.errors import InputError
from seqassoc.io.samples import Samples, read_samples
from seqassoc.io.variants import Column, Sites

Record = Callable[[], dict[int, Column]]  # decodes one record, by allele number


class GenotypeFile(ABC):
    """Can be pickled or forked: each process and thread opens a handle of its own."""

    field: str
    n_samples: int
    knows_ref = False
    """Whether the format says which allele is the reference's."""
    sample_file: Path | None = None

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"cannot read {path}: no such file")
        self.path = path.absolute()
        self._handles: dict[tuple[int, int], Any] = {}

    @abstractmethod
    def samples(self) -> Samples: ...

    @abstractmethod
    def sites(self) -> Sites: ...

    @abstractmethod
    def columns(self, sites: Sites) -> Iterator[Column]:
        """For sites of this file, in its order."""

    @abstractmethod
    def _open(self) -> Any: ...

    def companions(self) -> list[Path]:
        """The other files that are read with this one."""
        return []

    def contigs(self) -> list[str]:
        """Those that the file declares, whether or not they have variants."""
        return []

    def _handle(self) -> Any:
        owner = os.getpid(), threading.get_ident()
        if owner not in self._handles:
            self._handles[owner] = self._open()
        return self._handles[owner]

    def close(self) -> None:
        while self._handles:
            self._handles.popitem()[1].close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_handles": {}}

    def _choose_field(self, asked: str | None, present: Sequence[str]) -> str:
        field = asked.upper() if asked else present[0]
        if field not in present:
            choices = ", ".join(present)
            raise InputError(f"{self.path} has no usable field {field}; it has {choices}")
        return field

    def named_by(self, path: Path) -> Samples:
        samples = read_samples(path)
        if len(samples) != self.n_samples:
            raise InputError(
                f"{path} lists {len(samples)} samples, but {self.path} has {self.n_samples}"
            )
        return samples


class SequentialFile(GenotypeFile):
    """One that can only be read from its start. Sets should come in the order of their ends."""

    _needed_until: dict[int, int] = {}  # noqa: RUF012  (replaced, never changed)

    @abstractmethod
    def _records(self) -> Generator[Record, None, None]: ...

    def expect(self, sets: Iterable[list[int]]) -> None:
        """Notes the records of the sets to come, so that none is passed before its last use."""
        self._needed_until = {}
        for records in sorted(filter(None, sets), key=max):
            self._needed_until.update(dict.fromkeys(records, max(records)))

    def _open(self) -> Any:
        return _Cursor(self._records, self._needed_until, self.path)

    def columns(self, sites: Sites) -> Iterator[Column]:
        records = sites.record.tolist()
        decoded = self._handle().read(records)
        return (one[allele] for one, allele in zip(decoded, sites.allele.tolist(), strict=True))


class _Cursor:
    def __init__(
        self,
        start: Callable[[], Generator[Record, None, None]],
        needed_until: dict[int, int],
        path: Path,
    ) -> None:
        self._start, self._needed_until, self._path = start, needed_until, path
        self._records, self._position = start(), 0
        self._held: dict[int, dict[int, Column]] = {}

    def read(self, numbers: list[int]) -> Iterator[dict[int, Column]]:
        wanted, last = set(numbers), numbers[-1]

        def is_needed(number: int) -> bool:
            return number in wanted or self._needed_until.get(number, -1) >= last

        self._held = {number: held for number, held in self._held.items() if is_needed(number)}
        if any(number < self._position and number not in self._held for number in numbers):
            self._records.close()
            self._records, self._position = self._start(), 0
        for number in numbers:
            while self._position <= number:
                if (decode := next(self._records, None)) is None:
                    raise InputError(f"{self._path} changed while it was being read")
                if is_needed(self._position):
                    self._held[self._position] = decode()
                self._position += 1
            yield self._held[number]

    def close(self) -> None:
        self._records.close()
