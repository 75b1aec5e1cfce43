"""A table with one row per sample. Columns that are not plain numbers stay text until asked for."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from seqassoc.errors import InputError
from seqassoc.io.samples import Samples
from seqassoc.io.text import THOUSANDS, examples, parse_table, plain_suffix, read_text, suggestion
from seqassoc.log import log

ID_COLUMNS = ("iid", "sample", "sample_id", "sampleid", "id_2", "id")
FAMILY_COLUMNS = ("fid", "id_1")
PEDIGREE_COLUMNS = ("pat", "mat", "fatid", "matid")
FAM_COLUMNS = ["FID", "IID", "PAT", "MAT", "SEX"]
MISSING = ("", ".", "na", "n/a", "#n/a", "nan", "null")
MISSING_CODES = (-999, -9)
SEPARATORS = ("\t", ";", ",", r"\s+")
MAX_TITLE_LINES = 50
# Such as "12%" or "$1,200.50", which must not pass for the name of a category.
_DRESSED_NUMBER = r"[-+$€£]\d|[\d.,]*\d\s*[%$€£.,']"


class SampleTable:
    """`wanted` names columns that help to find the header below any title lines.

    Without a header the columns are `prefix`1, `prefix`2 and so on, after FID and IID. With
    `in_order` there are no IDs either, and the rows are the samples in their order.
    """

    def __init__(
        self, path: Path, samples: Samples, wanted: Sequence[str], prefix: str, in_order: bool
    ) -> None:
        self.path, self._samples, self._in_order = path, samples, in_order
        *lines, rest = [*read_text(path).split("\n", MAX_TITLE_LINES), ""][: MAX_TITLE_LINES + 1]
        top, self._separator, is_known = _find_header(lines, wanted)
        first = parse_table(lines[top], path, self._separator, dtype=object).iloc[0]
        self.columns = [name.strip().removeprefix("#").strip() for name in first]
        if made_up := not is_known and self._made_up_header(prefix):
            self.columns = made_up
        folded = [name.casefold() for name in self.columns]
        self._id = next((folded.index(name) for name in ID_COLUMNS if name in folded), 0)
        self._family = next((folded.index(n) for n in FAMILY_COLUMNS if n in folded), self._id)
        # An Oxford .sample file gives the columns' types below their names.
        below = (
            top + (not made_up) + (folded[0] in ("id", "id_1") and plain_suffix(path) == ".sample")
        )
        self._cells = self._parse("\n".join([*lines[below:], rest]), below)

    def _made_up_header(self, prefix: str) -> list[str] | None:
        """If the first row holds a sample."""
        leading: list[str] = []
        if plain_suffix(self.path) in (".fam", ".ped"):
            leading = FAM_COLUMNS
        elif not self._in_order:
            known = np.isin(self.columns[:2], self._samples.ids).tolist()
            if not any(known) and not _is_number(self.columns[-1]):
                return None
            leading = (
                ["IID"] if len(self.columns) == 2 or known == [True, False] else ["FID", "IID"]
            )
        elif not _is_number(self.columns[0]):
            return None
        numbered = (f"{prefix}{j + 1}" for j in range(len(self.columns) - len(leading)))
        return [*leading, *numbered][: len(self.columns)]

    def _parse(self, body: str, lines_above: int) -> pd.DataFrame:
        """The index holds line numbers, for messages."""
        # A first row of zeros sets the width, and lets pandas keep columns of numbers as such.
        zeros = self._separator.replace(r"\s+", " ").join("0" * len(self.columns))
        text = "\n" * (lines_above - 1) + f"{zeros}\n" + body.rstrip("\n")
        as_text: Any = dict.fromkeys(self._identifiers, object)
        missing = {j: ["NA", "."] for j in range(len(self.columns)) if j not in as_text}
        options = {"dtype": as_text, "na_values": missing, "skiprows": max(lines_above - 1, 0)}
        cells = parse_table(text, self.path, self._separator, **options).iloc[1:]
        cells.index -= lines_above == 0
        if all(kind.kind == "O" for kind in cells.dtypes):
            unnamed = cells[_stripped(cells[0]) == ""]
            cells = cells.drop(unnamed.index[(unnamed.apply(_stripped) == "").all(axis=1)])
        if self._separator == r"\s+" and (short := cells.iloc[:, -1] == "").any():
            raise InputError(
                f"{self.path}, line {short.idxmax()}: fewer values than the header names"
            )
        return cells

    @property
    def _identifiers(self) -> tuple[int, ...]:
        return () if self._in_order else (self._id, self._family)

    @property
    def data_columns(self) -> list[str]:
        """The named columns other than those of identity and pedigree."""
        folded = [name.casefold() for name in self.columns]
        others = {"", *PEDIGREE_COLUMNS}
        if others & set(folded) - {""} or plain_suffix(self.path) in (".psam", ".sample"):
            others |= {"sex", "missing"}
        return [
            name
            for j, name in enumerate(self.columns)
            if folded[j] not in others and j not in self._identifiers
        ]

    def match(self) -> pd.Series:
        """The line of each genotyped sample that the table has, by its position."""
        if self._in_order:
            if len(self._cells) != len(self._samples):
                raise InputError(
                    f"{self.path} has {len(self._cells)} rows, which cannot be the "
                    f"{len(self._samples)} samples of {self._samples.source} in their order"
                )
            return pd.Series(self._cells.index)
        ids, families = (_stripped(self._cells[j]) for j in self._identifiers)
        own = None if self._family == self._id else families.to_numpy()
        positions = self._samples.locate(ids.to_numpy(), own, self.path)
        found = positions >= 0
        if (repeated := pd.Index(positions[found]).duplicated()).any():
            self._refuse(ids[found][repeated], "is a sample that already has a row")
        log.info(f"{self.path}: {found.sum()} of its {len(ids)} samples are genotyped")
        if not found.all():
            log.warning(
                f"{self.path}: {(~found).sum()} samples lack genotypes ({examples(ids[~found])})"
            )
        return pd.Series(ids.index[found], index=positions[found]).sort_index()

    def column(self, name: str) -> pd.Series:
        """Numbers, or text if no cell looks like a number; NaN where missing; indexed by line."""
        text = self._cells.iloc[:, self._position(name)].rename(name).dropna()
        numbers = pd.to_numeric(text, errors="coerce").astype(float)
        # Only the cells that are not plain numbers need a closer look.
        others = text[numbers.isna()].astype(str).str.strip()
        others = others[~others.str.casefold().isin(MISSING)]
        if others.empty and not np.isinf(numbers).any():
            return self._without_codes(numbers.dropna()).reindex(self._cells.index)
        text = pd.concat([text[numbers.notna()], others]).sort_index().astype(str)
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
            if self._separator != ";" and commas.str.fullmatch(THOUSANDS.pattern).all():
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


def _stripped(cells: pd.Series) -> pd.Series:
    return pd.Series([str(cell).strip() for cell in cells.tolist()], cells.index, dtype=object)


def _is_number(text: str) -> bool:
    return text.casefold() in MISSING[1:] or bool(
        re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", text)
    )


def _find_header(lines: list[str], wanted: Sequence[str]) -> tuple[int, str, bool]:
    """The number of lines above the header, its separator, and whether it has a known name."""
    known = {name.casefold() for name in (*ID_COLUMNS, *wanted)}

    def rate(number: int) -> tuple[int, bool, int, str]:
        line = lines[number].strip()
        separator = next(s for s in SEPARATORS if s in line or s == r"\s+")
        names = {name.strip('"# ').casefold() for name in re.split(separator, line)} - {""}
        return len(names & known) * (len(names) > 1), bool(names), -number, separator

    known_names, _, negated, separator = max(map(rate, range(len(lines))))
    return -negated, separator, known_names > 0
