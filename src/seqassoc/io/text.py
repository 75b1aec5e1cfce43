"""What the readers of text files share."""

import difflib
import gzip
import zlib
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from seqassoc.errors import InputError


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 file, which is gzipped if its name says so."""
    opener = gzip.open if path.suffix.lower() in (".gz", ".bgz") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it in that encoding") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it in that encoding")
    return text.split("\n")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The nearest known name, or else the first few, to end a message with."""
    by_case = {candidate.casefold(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.casefold(), by_case, n=1):
        return f"did you mean {by_case[nearest[0]]!r}?"
    return f"the choices are {examples(by_case.values(), 12)}"


def examples(names: Iterable[str], count: int = 3) -> str:
    first = list(islice(names, count + 1))
    return ", ".join([*map(repr, first[:count]), *["..."] * (len(first) > count)]) or "none"
