"""The lines of large files as bytes, from their start or from a place in a BGZF file."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path

from isal import igzip, isal_zlib

from seqassoc.errors import InputError

_GZIP_START = b"\x1f\x8b"
_BLOCK = 2**16


def byte_lines(path: Path, virtual_offset: int = 0) -> Generator[bytes, None, None]:
    """The offset is that of a block, times 65,536, plus that within the block's text."""
    try:
        with path.open("rb", buffering=_BLOCK) as file:
            is_gzipped = file.read(2) == _GZIP_START
            file.seek(virtual_offset // _BLOCK)
            if not is_gzipped:
                yield from file
                return
            with igzip.IGzipFile(fileobj=file) as text:  # type: ignore[no-untyped-call]
                text.read(virtual_offset % _BLOCK)
                try:
                    yield from _lines(partial(text.read, _BLOCK if virtual_offset else 4 * _BLOCK))
                except GeneratorExit:
                    # A block's checksum is at its end.
                    text.read(_BLOCK + 1 if virtual_offset else 0)
                    raise
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"{path} is truncated or damaged: {error}") from None


def _lines(read: Callable[[], bytes]) -> Iterator[bytes]:
    """The file's own readline takes a long line a few kilobytes at a time, at twice the cost."""
    pieces: list[bytes | memoryview] = []
    while chunk := read():
        start, view = 0, memoryview(chunk)
        while end := chunk.find(b"\n", start) + 1:
            yield b"".join([*pieces, view[start:end]])
            start, pieces = end, []
        pieces.append(view[start:])
    if last := b"".join(pieces):
        yield last
