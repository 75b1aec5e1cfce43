"""What the readers of text files share."""

import difflib
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from seqassoc.errors import InputError

Row = tuple[int, list[str]]  # line number and fields
GZIP_SUFFIXES = (".gz", ".bgz")


def plain_suffix(path: Path) -> str:
    """In lower case, and before any .gz."""
    is_gzipped = path.suffix.lower() in GZIP_SUFFIXES
    return (path.with_suffix("") if is_gzipped else path).suffix.lower()


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file, which is gzipped if its name says so."""
    opener = gzip.open if path.suffix.lower() in GZIP_SUFFIXES else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it in that encoding") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None


def read_text(path: Path) -> str:
    with open_text(path) as file:
        text = file.read()
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it in that encoding")
    return text


def split_lines(path: Path) -> Iterator[Row]:
    """The fields of each line that is not blank or a comment: between tabs if it has any."""
    with open_text(path) as file:
        for number, line in enumerate(map(str.strip, file), 1):
            if line == "##FASTA":
                return
            if "\0" in line:
                raise InputError(f"{path} is not UTF-8 text; save it in that encoding")
            if not line or line[0] == "#":
                continue
            if "\t" not in line:
                yield number, line.replace('"', "").split()
            elif " " in line or '"' in line:
                yield number, [field.strip().strip('"') for field in line.split("\t")]
            else:
                yield number, line.split("\t")


def parse_table(text: str, path: Path, separator: str, **options: Any) -> pd.DataFrame:
    """Indexed by line number, with blank lines as rows of empty cells."""
    try:
        cells: pd.DataFrame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            header=None,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            **options,
        )
    except pd.errors.EmptyDataError:
        raise InputError(f"{path} is empty") from None
    except pd.errors.ParserError as error:
        raise InputError(f"{path}: {str(error).split('error: ')[-1].strip()}") from None
    cells.index += options.get("skiprows", 0) + 1
    return cells


def read_rows(path: Path) -> pd.DataFrame:
    """Text cells between blanks, the same number on each line, below any ## lines."""
    text, skipped = read_text(path), 0
    for line in io.StringIO(text[:1_000_000]):
        if line.strip() and not line.startswith("##"):
            break
        skipped += 1
    cells = parse_table(text, path, r"\s+", dtype=object, na_filter=False, skiprows=skipped)
    if (short := cells.iloc[:, -1] == "").any():
        if (short := short & (cells[0] != "")).any():
            raise InputError(f"{path}, line {short.idxmax()}: fewer values than the first line has")
        cells = cells[cells[0] != ""]
    return cells


def suggestion(name: str, known: Iterable[str]) -> str:
    """The nearest known name, or else the first few, to end a message with."""
    by_case = {candidate.casefold(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.casefold(), by_case, n=1):
        return f"did you mean {by_case[nearest[0]]!r}?"
    return f"the choices are {examples(by_case.values(), 12)}"


def examples(names: Iterable[str], count: int = 3) -> str:
    first = list(islice(names, count + 1))
    return (
        ", ".join([*(repr(str(name)) for name in first[:count]), *["..."] * (len(first) > count)])
        or "none"
    )
