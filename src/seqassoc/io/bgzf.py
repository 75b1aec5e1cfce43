"""The blocked gzip format, as in section 4.1 of the SAM specification."""

import gzip
import struct
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from isal import isal_zlib

from seqassoc.errors import InputError

END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_START, _HEADER = END[:4], END[:16]
# A block has at most 65,536 bytes, even if its text does not shrink.
_TEXT_PER_BLOCK = 0xFF00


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
    with path.open("rb") as file:
        file.seek(start)
        rest = file.read(2**17)
    try:
        return len(gzip.decompress(rest)) == within and len(rest) < 2**17
    except (OSError, EOFError, zlib.error):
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
