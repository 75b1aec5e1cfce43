"""Writing results without harming what is already there."""

import gzip
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from seqassoc.errors import InputError
from seqassoc.io.text import GZIP_SUFFIXES

# A name that already has apostrophes there gains one more, so that reading gives it back.
_FORMULA = re.compile(r"['\s]*[-+=@]")


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path], *, force: bool) -> None:
    """Refuses, before any work is done, paths that cannot or must not be written."""
    sources = [source for source in inputs if source.exists()]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("two outputs have the same path")
    for path in outputs:
        if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: {path.parent} is not a writable folder")
        if not path.exists():
            continue
        if any(path.samefile(source) for source in sources):
            raise InputError(f"the output {path} is one of the inputs")
        if not path.is_file():
            raise InputError(f"the output {path} is not a regular file")
        if not force:
            raise InputError(f"{path} exists; use --force (force=True) to replace it")


def folder_outputs(
    folder: Path, names: Sequence[str], inputs: Iterable[Path], *, force: bool
) -> list[Path]:
    """Makes the folder, and checks that these files may be written in it."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    check_outputs(paths := [folder / name for name in names], inputs, force=force)
    return paths


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Names the file in an error such as a full disk."""
    try:
        yield
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from None


def table_text(table: pd.DataFrame, *, header: bool = True) -> str:
    text = table.select_dtypes(exclude="number")
    safe = table.assign(**{str(name): _as_text(text[name]) for name in text.columns})
    return safe.to_csv(sep="\t", index=False, header=header, na_rep="NA", float_format="%.10g")


def write_table(table: pd.DataFrame, path: Path) -> None:
    write_text([table_text(table)], path)


def write_text(pieces: Iterable[str], path: Path) -> None:
    """Compressed if the name says so."""
    with replacing(path) as file:
        # Without a name or a time, the same text gives the same bytes.
        is_gzipped = path.suffix.lower() in GZIP_SUFFIXES
        with gzip.GzipFile("", "wb", 6, file, 0) if is_gzipped else nullcontext(file) as stream:
            stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that appears only when whole."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.draft")
    try:
        with writing(path), draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _as_text(cells: pd.Series) -> pd.Series:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    risky = [cell for cell in cells.unique() if isinstance(cell, str) and _FORMULA.match(cell)]
    return cells.mask(cells.isin(risky), "'" + cells.astype(str)) if risky else cells


def from_spreadsheet(cell: str) -> str:
    """The name that a table's cell stands for."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
