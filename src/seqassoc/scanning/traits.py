"""Joins traits and covariates to the genotyped samples, and fits each trait's null model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqassoc.errors import InputError
from seqassoc.io.sample_table import SampleTable
from seqassoc.io.text import examples
from seqassoc.stats.null_model import NullModel

log = logging.getLogger("seqassoc")

# The words for a control and for a case.
BINARY_WORDS = [("control", "case"), ("unaffected", "affected"), ("no", "yes"), ("false", "true")]
MAX_CATEGORIES = 200


@dataclass(frozen=True)
class Trait:
    name: str
    null: NullModel
    samples: NDArray[np.intp]
    """Positions in the genotype file, in rising order."""


def read_tables(
    pheno: Path,
    traits: Sequence[str],
    covar: Path | None,
    covar_cols: Sequence[str],
    samples: Sequence[str],
    geno: Path,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The traits and the covariates, indexed by the samples' positions in the genotype file."""
    table = SampleTable(pheno, traits)
    lines = table.match(samples, geno)
    values = _columns(table, lines, traits)
    if len(values) < len(samples):
        log.warning(f"{len(samples) - len(values)} genotyped samples are not in {pheno}")
    if covar:
        table = SampleTable(covar, covar_cols)
        return values, _columns(table, table.match(samples, geno), covar_cols or table.data_columns)
    return values, _columns(table, lines, covar_cols) if covar_cols else pd.DataFrame()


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


def fit_trait(values: pd.Series, covariates: pd.DataFrame, family: str | None) -> Trait:
    name = str(values.name)
    try:
        y, family = _code_trait(values.dropna(), family)
        covariates = covariates.drop(columns=name, errors="ignore").reindex(y.index)
        complete = covariates.notna().all(axis=1)
        if not complete.any():
            raise ValueError("no genotyped sample has it and every covariate")
        y = y[complete]
        null = NullModel(y, _code_covariates(covariates[complete]), family)
    except ValueError as error:
        raise InputError(f"trait {name!r}: {error}") from None
    cases = f", {y.sum():.0f} of them cases" if family == "binomial" else ""
    adjusted = ", ".join(null.covariate_names) or "none"
    log.info(f"{name}: {family}, {len(y)} samples{cases}; covariates: {adjusted}")
    if len(y) < len(values):
        log.warning(f"{name}: {len(values) - len(y)} samples lack the trait or a covariate")
    if null.dropped_covariates:
        log.warning(f"{name}: dropped redundant covariates {', '.join(null.dropped_covariates)}")
    return Trait(name, null, y.index.to_numpy())


def _code_trait(values: pd.Series, family: str | None) -> tuple[pd.Series, str]:
    if not pd.api.types.is_numeric_dtype(values):
        return _code_words(values), family or "binomial"
    levels = set(values.unique())
    if family is None and levels == {0, 1, 2}:
        raise ValueError(
            "its values 0, 1 and 2 could be counts, or PLINK's missing, control and case; "
            "choose with --family poisson, gaussian or binomial"
        )
    family = family or ("binomial" if levels in ({0, 1}, {1, 2}) else "gaussian")
    if family == "binomial" and 2 in levels and levels <= {0, 1, 2}:
        values = values[values > 0] - 1
    return values, family


def _code_words(values: pd.Series) -> pd.Series:
    words = values.astype(str).str.casefold()
    for control, case in BINARY_WORDS:
        if words.isin((control, case)).all():
            return (words == case).astype(float)
    raise ValueError(
        f"its values {examples(values.unique())} do not say who is a case; use 0 and 1"
    )


def _code_covariates(covariates: pd.DataFrame) -> pd.DataFrame:
    """Text columns become indicators of all their values but the first."""
    text = covariates.select_dtypes(exclude="number").columns
    for name in text:
        if (count := covariates[name].nunique()) > min(MAX_CATEGORIES, len(covariates) / 2):
            shown = examples(covariates[name].unique())
            raise ValueError(f"covariate {name!r} is text with {count} different values ({shown})")
    if text.empty:
        return covariates
    return pd.get_dummies(
        covariates, columns=list(text), prefix_sep="=", drop_first=True, dtype=float
    )
