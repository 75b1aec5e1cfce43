"""What a test returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from seqassoc._arrays import Floats

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """One test of one set. Unless `status` is "ok" it gives the reason, and p-values are NaN."""

    statistic: float = math.nan
    df: float = math.nan
    pvalue: float = math.nan
    """The p-value to report."""
    neg_log10_pvalue: float = math.nan
    """Stays finite where `pvalue` underflows to 0."""
    pvalue_asymptotic: float = math.nan
    """From the published null distribution."""
    method: str = ""
    """How `pvalue` was reached."""
    n_variants: int
    status: str = "ok"

    def to_dict(self) -> dict[str, Any]:
        """The fields other than arrays."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}

    def to_frame(self) -> "pd.DataFrame":
        """Those fields as a table of one row."""
        import pandas as pd

        return pd.DataFrame([self.to_dict()])

    def __repr__(self) -> str:
        """The p-value first, and nothing that is missing or goes without saying."""
        values = {"pvalue": self.pvalue, **self.to_dict()}
        if self.pvalue != 0:
            del values["neg_log10_pvalue"]
        shown = (
            f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in values.items()
            if value == value and value not in (None, "", "ok")
        )
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BurdenResult(Result):
    beta: float = math.nan
    """The one-step estimate of the effect of a weighted minor allele, on the link's scale."""
    se: float = math.nan


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SKATOResult(Result):
    rho: float = math.nan
    """The share of the burden in the most significant mixture."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ThresholdResult(Result):
    threshold: float = math.nan
    """The minor allele frequency up to which the burden is most significant."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SingleMarkerResult(Result):
    variant: int | None = None
    """The most significant column of the genotypes."""


class Deferred:
    """An array that is computed when first wanted, or when it is pickled."""

    def __init__(self, source: Callable[[], Floats] | Floats) -> None:
        self._source = source

    def get(self) -> Floats:
        source = self._source
        self._source = value = source() if callable(source) else source
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (self.get(),)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SFPCAResult(Result):
    """With smoothing="auto", all but the p-values describe the most significant smoothing."""

    smoothing: float = math.nan
    variants: Any = field(default=None, repr=False)
    """The columns of the genotypes that were tested."""
    components: Floats | None = field(default=None, repr=False)
    """Variants x components: each curve's value at the tested variants."""
    explained: Floats | None = field(default=None, repr=False)
    """Each component's share of the smoothed variance."""
    deferred_scores: Deferred | None = field(default=None, repr=False)

    @property
    def scores(self) -> Floats | None:
        """Samples x components: the integral of each curve times the centred genotypes."""
        return None if self.deferred_scores is None else self.deferred_scores.get()
