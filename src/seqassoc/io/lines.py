"""The bytes or lines of large files, from their start or from a place in a BGZF file."""

import io
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from seqassoc.errors import InputError
from seqassoc.io.bgzf import Blocks

_GZIP_START = b"\x1f\x8b"
_BLOCK = 2**16


@contextmanager
def byte_stream(path: Path, virtual_offset: int = 0) -> Iterator[Any]:
    """The offset is that of a block, times 65,536, plus that within the block's text."""
    try:
        with path.open("rb", buffering=_BLOCK) as file:
            is_gzipped = file.read(2) == _GZIP_START
            file.seek(virtual_offset // _BLOCK)
            if virtual_offset:
                stream = io.BufferedReader(Blocks(file))
                stream.read(virtual_offset % _BLOCK)
                yield stream
            elif is_gzipped:
                with igzip.IGzipFile(fileobj=file) as text:  # type: ignore[no-untyped-call]
                    yield text
            else:
                yield file
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"{path} is truncated or damaged: {error}") from None


def byte_lines(path: Path, virtual_offset: int = 0) -> Generator[bytes, None, None]:
    with byte_stream(path, virtual_offset) as stream:
        yield from _lines(partial(stream.read, _BLOCK if virtual_offset else 4 * _BLOCK))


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
