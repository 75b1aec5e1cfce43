"""The traits and covariates of the genotyped samples, indexed by those samples' positions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from seqassoc._arrays import Flags
from seqassoc.errors import InputError
from seqassoc.io.sample_table import SampleTable
from seqassoc.io.samples import MALE_CODES
from seqassoc.io.text import examples, plain_suffix, suggestion

_FEMALE_CODES = ("2", "f", "female")


class Tables:
    """Without names, the traits are all columns that are not covariates."""

    def __init__(
        self,
        pheno: SampleTable,
        covar: SampleTable | None,
        traits: Sequence[str],
        covariates: Sequence[str],
        categorical: Sequence[str],
    ) -> None:
        self.source, self.is_plink = pheno.path, plain_suffix(pheno.path) in (".fam", ".psam")
        self._tables = [(table, table.match()) for table in (pheno, covar) if table]
        covariates = [*(covariates or (covar.data_columns if covar else ()))]
        folded = {name.casefold() for name in covariates}
        covariates += [name for name in categorical if name.casefold() not in folded]
        if len(set(traits)) < len(traits):
            raise InputError("trait must name different columns")
        taken = () if covar else {name.casefold() for name in covariates}
        traits = traits or [name for name in pheno.data_columns if name.casefold() not in taken]
        self.values = _columns(*self._tables[0], traits)
        self.covariates = pd.DataFrame()
        if covariates or covar:
            self.covariates = _columns(*self._tables[-1], covariates)
        for name in covariates:
            if name.casefold() in map(str.casefold, categorical):
                self.covariates[name] = _as_text(self.covariates[name])

    def males(self, name: str, total: int) -> Flags:
        """From a column of either table."""
        known = {c.casefold(): pair for pair in self._tables for c in pair[0].columns}
        if name.casefold() not in known:
            raise InputError(f"no table has the column {name!r}; {suggestion(name, known)}")
        codes = _as_text(_columns(*known[name.casefold()], [name])[name]).dropna().str.casefold()
        levels = set(codes)
        if levels - {*MALE_CODES, *_FEMALE_CODES, "0"} or ("0" in levels and "2" not in levels):
            raise InputError(
                f"column {name!r} must give sex as 1 for male and 2 for female, or as M and F, "
                f"not as {examples(sorted(levels))}"
            )
        return np.bincount(codes.index[codes.isin(MALE_CODES)], minlength=total) > 0


def _as_text(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column):
        return column
    return column.map({x: f"{x:.15g}" for x in column.dropna().unique()}).astype(object)


def _columns(table: SampleTable, lines: pd.Series, names: Sequence[str]) -> pd.DataFrame:
    if not names:
        raise InputError(f"{table.path} has no columns beside the sample IDs")
    columns = pd.DataFrame({name: table.column(name) for name in names})
    frame = columns.loc[lines.to_numpy()].set_axis(lines.index)
    if (empty := frame.isna().all()).any():
        raise InputError(
            f"{table.path}: column {empty.idxmax()!r} has no value for any genotyped sample"
        )
    return frame
