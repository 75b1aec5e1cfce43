"""regenie's leave-one-chromosome-out predictions."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from seqassoc._arrays import Floats, Indices
from seqassoc.errors import InputError
from seqassoc.io.contigs import canonical
from seqassoc.io.samples import Samples
from seqassoc.io.text import open_text, read_text

# regenie has one row for the sex chromosomes.
_SEX_CHROMOSOMES = ("X", "Y", "XY", "PAR1", "PAR2")


def row_name(chrom: str) -> str:
    name = canonical(chrom)
    return "X" if name in _SEX_CHROMOSOMES else name


def read_prediction_list(path: Path) -> dict[str, Path]:
    """Each trait's file. A relative path starts from the list's own folder."""
    files = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if fields := line.strip().split(None, 1):
            if len(fields) < 2 or fields[0] in files:
                raise InputError(f"{path}, line {number}: expected a new trait and its file")
            files[fields[0]] = path.absolute().parent / fields[1]
    return files


@dataclass(frozen=True)
class Predictions:
    """Reads a row when it is wanted, since all rows of many traits would take gigabytes."""

    path: Path
    positions: Indices
    """Of the file's samples among the genotyped ones, or -1."""
    n_samples: int

    @classmethod
    def open(cls, path: Path, samples: Samples) -> Self:
        with open_text(path) as file:
            header = file.readline().split()
        if header[:1] != ["FID_IID"]:
            raise InputError(f"{path} must start with FID_IID, as regenie's .loco files do")
        return cls(path, samples.locate_joined(np.array(header[1:], object), path), len(samples))

    def _rows(self) -> Generator[tuple[int, str, str], None, None]:
        with open_text(self.path) as file:
            for number, line in enumerate(file, 1):
                if number > 1 and not line.isspace():
                    yield number, row_name(line[:100].split()[0]), line

    def row(self, name: str | None) -> Floats | None:
        """By genotyped sample, with NaN for missing. The first row if no name is given."""
        with closing(self._rows()) as rows:
            number, _, line = next((row for row in rows if name in (None, row[1])), (0, "", ""))
        if not line:
            return None
        try:
            values = np.array(line.replace("NA", "nan").split()[1:], float)
            if len(values) != len(self.positions) or np.isinf(values).any():
                raise ValueError
        except ValueError:
            expected = f"expected a chromosome and {len(self.positions)} numbers"
            raise InputError(f"{self.path}, line {number}: {expected}") from None
        result = np.full(self.n_samples + 1, np.nan)
        result[self.positions] = values
        return result[:-1]
