"""What the readers of text files share."""

import csv
import difflib
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from seqassoc.errors import InputError

Row = tuple[int, list[str]]  # line number and fields
GZIP_SUFFIXES = (".gz", ".bgz")
GLANCE_LINES = 50
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_FIRST_MARK = re.compile(r'(?:"[^"\t]*"|[^\s;,"]*)([;,])[^\t]*$')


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
        first = list(islice(file, GLANCE_LINES))
        mark = _spreadsheet_mark(first)
        for number, line in enumerate(map(str.strip, chain(first, file)), 1):
            if line == "##FASTA":
                return
            if "\0" in line:
                raise InputError(f"{path} is not UTF-8 text; save it in that encoding")
            if (fields := _fields(line, mark)) and not fields[0].startswith("#"):
                yield number, fields


def _fields(line: str, mark: str | None) -> list[str]:
    if mark and '"' in line and len(line) < csv.field_size_limit():
        fields = next(csv.reader([line.rstrip(f"{mark} ")], delimiter=mark, skipinitialspace=True))
    elif mark:
        fields = line.rstrip(f"{mark} ").split(mark)
    elif "\t" not in line:
        return line.replace('"', "").split()
    elif " " in line or '"' in line:
        fields = line.split("\t")
    else:
        return line.split("\t")
    fields = [_unquoted(field.strip()) for field in fields]
    return fields if any(fields) else []


def _unquoted(field: str) -> str:
    """A spreadsheet quotes a cell that has quotes in it, as GTF's do, and doubles those."""
    return (field.replace('""', '"') if field[:1] == '"' else field).strip('"')


def _spreadsheet_mark(lines: list[str]) -> str | None:
    """A semicolon or comma, if that and no blank ends the first field of most of these lines."""
    body = [line for line in lines if line.strip() and not line.startswith("#")]
    ends = Counter(match[1] for line in body if (match := _FIRST_MARK.match(line)))
    return next((mark for mark, count in ends.most_common(1) if 2 * count > len(body)), None)


def decimal(text: str) -> float:
    """A number that may have a decimal comma, unless that could be a thousands mark."""
    return float(text if THOUSANDS.fullmatch(text) else text.replace(",", "."))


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


def read_rows(path: Path, headers: Collection[str] = ()) -> pd.DataFrame:
    """Text cells, the same number on each line.

    They start below any ## lines, or at a line with one of the lower-case `headers` in it.
    """
    text = read_text(path)
    lines = text[:1_000_000].split("\n")
    mark = _spreadsheet_mark(lines[:GLANCE_LINES])
    filled = (j for j, line in enumerate(lines) if _fields(line, mark) and line[:2] != "##")
    starts = list(islice(filled, GLANCE_LINES))
    names = ({name.casefold() for name in _fields(lines[j].lstrip("#"), mark)} for j in starts)
    named = (j for j, own in zip(starts, names, strict=True) if own.intersection(headers))
    skipped = next(chain(named, starts), 0)
    options = {"dtype": object, "na_filter": False, "skiprows": skipped}
    cells = parse_table(text, path, mark or r"\s+", **options)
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
