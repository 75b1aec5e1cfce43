"""Each trait's samples and null model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from seqassoc.errors import InputError, UntestableError
from seqassoc.io.predictions import Predictions, row_name
from seqassoc.io.text import examples
from seqassoc.log import log
from seqassoc.scanning.selection import Cohort, Subset
from seqassoc.stats.null_model import NullModel

# The words for a control and for a case.
BINARY_WORDS = [("control", "case"), ("unaffected", "affected"), ("no", "yes"), ("false", "true")]
MAX_CATEGORIES = 200


@dataclass(frozen=True)
class Model:
    """What all traits share."""

    covariates: pd.DataFrame
    conditioned: pd.DataFrame
    """The dosages of variants that serve as covariates."""
    rank_normalise: bool
    is_plink: bool
    """Whether 0 in a binary trait of 1 and 2 is known to mean missing."""


class Predicted:
    """A null model for each chromosome, with regenie's predictions as its offset."""

    def __init__(
        self, predictions: Predictions, y: pd.Series, design: pd.DataFrame, null: NullModel
    ):
        self._predictions, self._y, self._design, self._family = predictions, y, design, null.family
        # regenie predicts a quantitative trait in units of its residuals' standard deviation.
        self._unit = null.dispersion**0.5
        self._latest: dict[str, NullModel] = {}

    def null(self, contigs: Collection[str]) -> NullModel:
        name, *others = {row_name(chrom) for chrom in contigs}
        if others:
            raise UntestableError("the variants lie on several chromosomes")
        # Sets come by chromosome, but threads may still be at work on the one before.
        if (null := self._latest.get(name)) is None:
            null = self._fit(name)
            self._latest = dict([*self._latest.items(), (name, null)][-2:])
        return null

    def _fit(self, name: str) -> NullModel:
        path, row = self._predictions.path, self._predictions.row(name)
        if row is None:
            raise UntestableError(f"no predictions for chromosome {name}")
        try:
            null = NullModel(self._y, self._design, self._family, self._unit * row[self._y.index])
        except ValueError as error:
            raise InputError(f"{path}, chromosome {name}: {error}") from None
        return _marked(null)


@dataclass(frozen=True)
class Trait:
    name: str
    cohort: Cohort
    cases: Subset | None
    """Among the cohort, if the trait is binary."""
    fit: NullModel | Predicted

    def null(self, contigs: Collection[str]) -> NullModel:
        return self.fit.null(contigs) if isinstance(self.fit, Predicted) else self.fit


def fit_traits(
    values: pd.DataFrame,
    families: list[Any],
    model: Model,
    predictions: Sequence[Predictions | None],
    total: int,
) -> list[Trait]:
    count = len(values.columns)
    if len(families) not in (0, 1, count):
        raise InputError("family must be one name, or one for each trait")
    each = families if len(families) == count else (families or [None]) * count
    traits, cohorts = [], dict[bytes, Cohort]()
    for name, family, own in zip(values.columns, each, predictions, strict=True):
        try:
            y, family = _code_trait(values[name].dropna(), family, model.is_plink)
            log.info(f"{name}: {len(y)} of {len(values)} samples have a value")
            y, fit = _fit(y, family, model, own)
        except ValueError as error:
            raise InputError(f"trait {name!r}: {error}") from None
        samples = y.index.to_numpy()
        if (cohort := cohorts.get(key := samples.tobytes())) is None:
            cohort = cohorts[key] = Cohort(samples, total)
        cases = Subset(y.to_numpy() == 1) if family == "binomial" else None
        traits.append(Trait(name, cohort, cases, fit))
    return traits


def _fit(
    y: pd.Series, family: str, model: Model, predictions: Predictions | None
) -> tuple[pd.Series, NullModel | Predicted]:
    covariates = model.covariates.drop(columns=str(y.name), errors="ignore").reindex(y.index)
    y = _only(y, covariates.notna().all(axis=1).to_numpy(), "every covariate")
    if predictions:
        if family == "poisson" or (first := predictions.row(None)) is None:
            raise ValueError(f"{predictions.path} has no predictions for a {family} trait")
        y = _only(y, ~np.isnan(first[y.index]), "a prediction")
    if model.rank_normalise and family == "gaussian":
        y = pd.Series(ndtri((y.rank().to_numpy() - 0.375) / (len(y) + 0.25)), y.index, name=y.name)
    design = _code_covariates(covariates.reindex(y.index))
    if not model.conditioned.empty:
        dosages = model.conditioned.reindex(y.index)
        design = pd.concat([design, dosages - dosages.mean()], axis=1).fillna(0)
    null = _marked(NullModel(y, design, family))
    cases = f", {y.sum():.0f} of them cases" if family == "binomial" else ""
    adjusted = ", ".join(null.covariate_names) or "none"
    log.info(f"{y.name}: {family}, {len(y)} samples{cases}; covariates: {adjusted}")
    if null.dropped_covariates:
        log.warning(f"{y.name}: dropped redundant covariates {', '.join(null.dropped_covariates)}")
    return y, Predicted(predictions, y, design, null) if predictions else null


def _marked(null: NullModel) -> NullModel:
    """A set's genotypes are selected for one cohort, in which the names tell the covariates."""
    null.design = null.covariate_names
    return null


def _only(y: pd.Series, usable: Any, what: str) -> pd.Series:
    if not usable.any():
        raise ValueError(f"no genotyped sample has it and {what}")
    if not usable.all():
        log.warning(f"{y.name}: {(~usable).sum()} samples are left out for not having {what}")
    kept: pd.Series = y[usable]
    return kept


def _code_trait(values: pd.Series, family: str | None, is_plink: bool) -> tuple[pd.Series, str]:
    if not pd.api.types.is_numeric_dtype(values):
        return _code_words(values), family or "binomial"
    levels = set(values.unique())
    if family is None and levels == {0, 1, 2} and is_plink:
        family = "binomial"
    elif family is None and levels == {0, 1, 2}:
        raise ValueError(
            "its values 0, 1 and 2 could be counts, or PLINK's missing, control and case; "
            "choose with --family poisson, gaussian or binomial"
        )
    if (
        family is None
        and min(levels, default=1) == 0
        and len(levels) > 2
        and not (values % 1).any()
    ):
        log.info(f"{values.name}: these look like counts, for which there is --family poisson")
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
