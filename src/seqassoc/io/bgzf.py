"""The blocked gzip format, as in section 4.1 of the SAM specification."""

import io
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from isal import isal_zlib

from seqassoc.errors import InputError

END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_START, _HEADER = END[:4], END[:16]
# A block has at most 65,536 bytes, even if its text does not shrink.
_TEXT_PER_BLOCK = 0xFF00


class Blocks(io.RawIOBase):
    """The text from a file's current block on. Each block is checked before any of it is given."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._text = file, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._text and (start := self._file.read(len(_HEADER) + 2)):
            rest = max(int.from_bytes(start[len(_HEADER) :], "little") + 1 - len(start), 0)
            self._text = memoryview(isal_zlib.decompress(start + self._file.read(rest), 31, 2**16))
        size = min(len(buffer), len(self._text))
        buffer[:size], self._text = self._text[:size], self._text[size:]
        return size


def check_bgzf_end(path: Path) -> None:
    """A BGZF file cut at the end of a block would otherwise pass for a shorter one."""
    with path.open("rb") as file:
        start = file.read(14)
        file.seek(max(path.stat().st_size - len(END), 0))
        if start.startswith(_START) and start.endswith(b"BC") and file.read() != END:
            raise InputError(f"{path} is truncated: it lacks the BGZF end-of-file marker")


def is_end(path: Path, virtual_offset: int) -> bool:
    """Whether a block starts where the offset says, and no text follows the place within it."""
    start, within = divmod(virtual_offset, 2**16)
    if start > path.stat().st_size:
        return False
    with path.open("rb") as file, suppress(isal_zlib.error):  # type: ignore[arg-type]
        file.seek(start)
        return len(io.BufferedReader(Blocks(file)).read(within + 1)) == within
    return False


def compress(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Whole blocks, which may follow any others. A file ends with `END`."""
    text = bytearray()
    for piece in pieces:
        text += piece
        while len(text) >= _TEXT_PER_BLOCK:
            yield _block(text[:_TEXT_PER_BLOCK])
            del text[:_TEXT_PER_BLOCK]
    if text:
        yield _block(text)


def _block(text: bytearray) -> bytes:
    body = isal_zlib.compress(text, 2, -15) + struct.pack("<II", isal_zlib.crc32(text), len(text))
    return _HEADER + struct.pack("<H", len(_HEADER) + len(body) + 1) + body
