"""A .tbi or .csi index: where to start reading a sorted file, and where a file should end.

The layouts are those of the tabix and CSI specifications.
"""

import io
import struct
from bisect import bisect_right
from pathlib import Path
from typing import Any

from seqassoc.errors import InputError
from seqassoc.io.bgzf import is_end
from seqassoc.io.lines import byte_stream

_TABIX_SHIFT, _TABIX_DEPTH = 14, 5


class Index:
    """That of a BCF file has no names, so its contigs go by their numbers, as text."""

    def __init__(self, path: Path) -> None:
        self._path, self._end = path, 0
        try:
            with byte_stream(path) as stream:
                self._data = io.BytesIO(stream.read())
            self._landmarks = self._read_contigs()
        except (struct.error, ValueError, OverflowError, IndexError):
            raise InputError(f"the index {path} is damaged; make it again, or remove it") from None
        del self._data

    @property
    def is_empty(self) -> bool:
        return self._end == 0

    def check_fit(self, indexed: Path) -> None:
        """Its last record must end where the file does. Dates cannot tell: copying sets them."""
        if not (self.is_empty or is_end(indexed, self._end)):
            raise InputError(
                f"the index {self._path} is stale, or {indexed} is damaged: they end in different "
                "places; make the index again, or remove it"
            )

    def offset(self, chrom: str, start: int) -> int | None:
        """A virtual offset at or before the first record past `start`; None without records."""
        if not (landmarks := self._landmarks.get(chrom)):
            return None
        return landmarks[max(bisect_right(landmarks, (start, 2**64)) - 1, 0)][1]

    def _take(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self._data.read(struct.calcsize(f"<{layout}")))

    def _read_contigs(self) -> dict[str, list[tuple[int, int]]]:
        magic, shift, depth = self._data.read(4), _TABIX_SHIFT, _TABIX_DEPTH
        is_csi, described = magic == b"CSI\1", 1
        if is_csi:
            shift, depth, described = self._take("3i")
        if magic not in (b"CSI\1", b"TBI\1") or not (0 <= shift < 64 and 0 <= depth < 20):
            raise ValueError
        names, count = [], 0
        if described:
            count, *_, length = self._take("7i" if is_csi else "8i")
            names = self._data.read(length).decode().split("\0")[:-1]
        count = self._take("i")[0] if is_csi else count
        contigs = [self._read_contig(is_csi, shift, depth) for _ in range(count)]
        return dict(zip(names if described else map(str, range(count)), contigs, strict=True))

    def _read_contig(self, is_csi: bool, shift: int, depth: int) -> list[tuple[int, int]]:
        """Pairs of a position and the offset of the first record that reaches it."""
        landmarks, firsts = [], []
        for _ in range(self._take("i")[0]):
            number, *lowest, chunks = self._take("IQi" if is_csi else "Ii")
            offsets = self._take(f"{2 * chunks}Q")
            level = ((7 * number + 1).bit_length() - 1) // 3
            # The bin past the last level holds counts, not offsets.
            if level <= depth and offsets:
                start = (number - (8**level - 1) // 7) << (shift + 3 * (depth - level))
                landmarks += [(start, offset) for offset in lowest]
                firsts.append(min(offsets))
                self._end = max(self._end, *offsets)
        if not is_csi:
            windows = self._take(f"{self._take('i')[0]}Q")
            landmarks = [(j << shift, offset) for j, offset in enumerate(windows)]
        first = min(firsts, default=None)
        return (
            [] if first is None else sorted([(0, first), *(p for p in landmarks if p[1] > first)])
        )
