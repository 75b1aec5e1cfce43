"""A table with a header and one row per sample. Cells stay text until a column is asked for."""

import io
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from seqassoc.errors import InputError
from seqassoc.io.text import examples, read_lines, suggestion

log = logging.getLogger("seqassoc")

ID_COLUMNS = ("iid", "sample", "sample_id", "sampleid", "id")
MISSING = ("", ".", "na", "n/a", "#n/a", "nan", "null")
MISSING_CODES = (-999, -9)
SEPARATORS = ("\t", ";", ",", r"\s+")
MAX_TITLE_LINES = 50
# Such as "12%" or "$1,200.50", which must not pass for the name of a category.
_DRESSED_NUMBER = r"[-+$€£]\d|[\d.,]*\d\s*[%$€£.,']"


class SampleTable:
    """`wanted` names columns that help to find the header below any title lines."""

    def __init__(self, path: Path, wanted: Sequence[str] = ()) -> None:
        self.path = path
        lines = read_lines(path)
        header_line, self._separator = _find_header(lines, wanted)
        cells = self._parse(lines, header_line)
        self.columns = [name.strip().removeprefix("#").strip() for name in cells.iloc[0]]
        # The index holds line numbers, for messages.
        unnamed = cells[cells[0].map(str.strip) == ""].map(str.strip)
        self._cells = cells.iloc[1:].drop(unnamed.index[(unnamed == "").all(axis=1)])
        if self._separator == r"\s+" and (short := self._cells.iloc[:, -1] == "").any():
            raise InputError(f"{path}, line {short.idxmax()}: fewer values than the header names")
        folded = [name.casefold() for name in self.columns]
        self._id = next((folded.index(name) for name in ID_COLUMNS if name in folded), 0)
        self._family = folded.index("fid") if "fid" in folded else self._id

    def _parse(self, lines: list[str], header_line: int) -> pd.DataFrame:
        try:
            cells = pd.read_csv(
                io.StringIO("\n" * header_line + "\n".join(lines[header_line:])),
                sep=self._separator,
                skiprows=header_line,
                header=None,
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        except pd.errors.EmptyDataError:
            raise InputError(f"{self.path} is empty") from None
        except pd.errors.ParserError as error:
            raise InputError(f"{self.path}: {str(error).split('error: ')[-1].strip()}") from None
        cells.index += header_line + 1
        return cells

    @property
    def data_columns(self) -> list[str]:
        """The named columns other than the identifiers."""
        identifiers = (self._id, self._family)
        return [name for j, name in enumerate(self.columns) if name and j not in identifiers]

    def match(self, samples: Sequence[str], source: Path) -> pd.Series:
        """The line of each of a genotype file's samples that the table has, by its position."""
        ids, known = self._cells.iloc[:, self._id].map(str.strip), pd.Index(samples)
        if self._family != self._id:
            joined = self._cells.iloc[:, self._family].map(str.strip) + "_" + ids
            ids = max(
                ids, joined, key=lambda names: (known.get_indexer(pd.Index(names)) >= 0).sum()
            )
        positions = known.get_indexer(pd.Index(ids))
        matched = ids[positions >= 0]
        if matched.empty:
            raise InputError(
                f"no sample of {self.path} (column {self.columns[self._id]!r}: {examples(ids)}) "
                f"is in {source} ({examples(samples)})"
            )
        if (repeated := matched.duplicated()).any():
            self._refuse(matched[repeated], "is a sample that already has a row")
        if len(matched) < len(ids):
            absent = examples(ids.drop(matched.index))
            log.warning(f"{self.path}: {len(ids) - len(matched)} samples lack genotypes ({absent})")
        return pd.Series(matched.index, index=positions[positions >= 0]).sort_index()

    def column(self, name: str) -> pd.Series:
        """Numbers, or text if no cell looks like a number; NaN where missing; indexed by line."""
        text = self._cells.iloc[:, self._position(name)].rename(name)
        numbers = pd.to_numeric(text, errors="coerce").astype(float)
        # Only the cells that are not plain numbers need a closer look.
        others = text[numbers.isna()].astype(str).str.strip()
        others = others[~others.str.casefold().isin(MISSING)]
        if others.empty and not np.isinf(numbers).any():
            return self._without_codes(numbers.dropna()).reindex(self._cells.index)
        text = pd.concat([text[numbers.notna()], others]).sort_index()
        numbers = self._local_numbers(text)
        words = text[~numbers.isin(MISSING_CODES)]
        if numbers[words.index].isna().all() and not words.str.match(_DRESSED_NUMBER).all():
            return pd.Series(words, self._cells.index)
        if not np.isfinite(numbers).all():
            self._refuse(text[~np.isfinite(numbers)], f"in column {name!r} is not a number")
        return self._without_codes(numbers).reindex(self._cells.index)

    def _position(self, name: str) -> int:
        exact = [j for j, column in enumerate(self.columns) if column == name]
        folded = [
            j for j, column in enumerate(self.columns) if column.casefold() == name.casefold()
        ]
        places = exact or folded
        if not places:
            raise InputError(
                f"{self.path} has no column {name!r}; {suggestion(name, self.columns)}"
            )
        if len(places) > 1:
            raise InputError(f"{self.path} has more than one column {name!r}")
        return places[0]

    def _local_numbers(self, text: pd.Series) -> pd.Series:
        """Allows a typographic minus, and decimal commas if the whole column has them."""
        text = text.str.replace("\u2212", "-")
        commas = text[text.str.fullmatch(r"[-+]?\d*,\d+([eE][-+]?\d+)?")]
        if len(commas) and not text.str.contains(".", regex=False).any():
            if self._separator != ";" and commas.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all():
                self._refuse(commas, "could have a decimal comma or a thousands mark; remove it")
            text = text.str.replace(",", ".")
        return pd.to_numeric(text, errors="coerce").astype(float)

    def _without_codes(self, numbers: pd.Series) -> pd.Series:
        """-9 and -999 mean missing, unless the column's other values come near them."""
        coded = numbers.isin(MISSING_CODES)
        if not coded.any():
            return numbers
        others = numbers[~coded]
        for code in numbers[coded].unique():
            is_missing = others.empty or others.min() > min(code + 3, code / 2)
            meaning = "missing" if is_missing else "a value; write NA if it is missing"
            log.warning(f"{self.path}: {code:g} in column {numbers.name!r} is read as {meaning}")
            if is_missing:
                numbers = numbers.mask(numbers == code)
        return numbers

    def _refuse(self, cells: pd.Series, problem: str) -> NoReturn:
        raise InputError(f"{self.path}, line {cells.index[0]}: {cells.iloc[0]!r} {problem}")


def _find_header(lines: list[str], wanted: Sequence[str]) -> tuple[int, str]:
    """The number of lines above the header, and its separator."""
    known = {name.casefold() for name in (*ID_COLUMNS, *wanted)}

    def rate(number: int) -> tuple[int, bool, int, str]:
        line = lines[number].strip()
        separator = next(s for s in SEPARATORS if s in line or s == r"\s+")
        names = {name.strip('"# ').casefold() for name in re.split(separator, line)} - {""}
        return len(names & known) * (len(names) > 1), bool(names), -number, separator

    _, _, negated, separator = max(map(rate, range(min(len(lines), MAX_TITLE_LINES))))
    return -negated, separator
