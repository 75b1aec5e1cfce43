"""The samples of a genotype file, and the joining of other files to them by ID."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqassoc._arrays import Flags
from seqassoc.errors import InputError
from seqassoc.io.text import examples, read_rows
from seqassoc.log import log

Names = NDArray[np.object_]
MALE_CODES = ("1", "m", "male")


@dataclass(frozen=True)
class Samples:
    source: Path
    ids: Names
    families: Names | None = None
    male: Flags | None = None

    def __post_init__(self) -> None:
        if len(self.ids) == 0:
            raise InputError(f"{self.source} has no samples")
        keys = self._by_id if self._by_id.is_unique else self._by_both
        if not keys.is_unique:
            repeated = examples(keys[keys.duplicated()])
            raise InputError(f"{self.source} has samples more than once: {repeated}")

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def _by_id(self) -> pd.Index:
        return pd.Index(self.ids, dtype=object)

    @cached_property
    def _by_both(self) -> pd.Index:
        if self.families is None:
            return self._by_id
        joined: Names = self.families + "_" + self.ids
        return pd.Index(joined, dtype=object)

    def locate(self, ids: Names, families: Names | None, path: Path) -> NDArray[np.intp]:
        """The position here of each sample of another file, or -1.

        A sample is its FID and IID where both files have both. Otherwise it is its IID or, if that
        matches more samples, FID_IID.
        """
        if self._has_same(ids, families):
            return np.arange(len(ids))
        if families is None:
            ways = [(self._by_id, ids), (self._by_both, ids)]
        elif self._has_families and (families != "0").any():
            ways = [(self._by_both, families + "_" + ids)]
        else:
            ways = [(self._by_id, ids), (self._by_id, families + "_" + ids)]
        return self._best_match(ways, path)

    def locate_joined(self, names: Names, path: Path) -> NDArray[np.intp]:
        """For FID_IID names, which cannot be split. Without FIDs, PLINK writes the IID or 0."""
        keys = [self._by_both]
        if not self._has_families:
            keys += [self._by_id, self._by_id + "_" + self._by_id, "0_" + self._by_id]
        return self._best_match([(index, names) for index in keys], path)

    def _best_match(self, ways: list[tuple[pd.Index, Names]], path: Path) -> NDArray[np.intp]:
        found = [
            keys.get_indexer(pd.Index(names, dtype=object))
            for keys, names in ways
            if keys.is_unique
        ]
        best = max(found, key=lambda positions: (positions >= 0).sum(), default=np.full(1, -1))
        if (best < 0).all():
            theirs, ours = examples(ways[0][1]), examples(ways[0][0])
            hint = ""
            if not ways[0][0].is_unique:
                hint = "; the IIDs there repeat, so give the FID too"
            elif str(self.ids[0]) == "Ind0":
                hint = "; name the samples with --samples"
            raise InputError(f"no sample of {path} ({theirs}) is in {self.source} ({ours}){hint}")
        return best

    def _has_same(self, ids: Names, families: Names | None) -> bool:
        if families is None or self.families is None:
            return self._by_id.is_unique and np.array_equal(ids, self.ids)
        return np.array_equal(ids, self.ids) and np.array_equal(families, self.families)

    @cached_property
    def _has_families(self) -> bool:
        """PLINK writes 0 for every FID if it had none."""
        return self.families is not None and bool((self.families != "0").any())

    def listed_in(self, path: Path) -> Flags:
        """Which samples a file of `FID IID` or `IID` rows lists."""
        ids, families, _ = _read_ids(path)
        positions = self.locate(ids, families, path)
        if len(absent := ids[positions < 0]):
            log.warning(f"{path}: {len(absent)} samples lack genotypes ({examples(absent)})")
        return np.bincount(positions[positions >= 0], minlength=len(self)) > 0


def read_samples(path: Path) -> Samples:
    """A .fam, .psam or Oxford .sample file, or a list of `FID IID` or `IID` rows."""
    return Samples(path, *_read_ids(path))


def males(codes: Sequence[Any] | Names) -> Flags:
    labels, distinct = pd.factorize(np.asarray(codes, object))
    return np.array([str(code).casefold() in MALE_CODES for code in distinct] + [False])[labels]


def _read_ids(path: Path) -> tuple[Names, Names | None, Flags | None]:
    table = read_rows(path, ["iid"])
    first = [name.lstrip("#").upper() for name in table.iloc[0]]
    if first[0] in ("ID", "ID_1") and len(table) > 1 and table.iloc[1, 0] == "0":
        names = {"ID_1": "FID" if "ID_2" in first else "IID", "ID_2": "IID", "ID": "IID"}
        header, table = [names.get(name, name) for name in first], table.iloc[2:]
    elif "IID" in first[:2]:
        header, table = first, table.iloc[1:]
    else:
        header = ["IID"] if len(first) == 1 else ["FID", "IID", "PAT", "MAT", "SEX"][: len(first)]
    columns = {name: table.iloc[:, j].to_numpy(object) for j, name in enumerate(header)}
    male = males(columns["SEX"]) if "SEX" in columns else None
    return columns["IID"], columns.get("FID"), male if male is not None and male.any() else None
