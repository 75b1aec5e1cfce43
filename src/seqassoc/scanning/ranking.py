"""Which rows of a scan's table stand for their sets, and from where they count as significant."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from seqassoc.scanning.specs import COMBINED

FAMILY_ERROR = 0.05


def tested(results: pd.DataFrame) -> pd.DataFrame:
    return results[results.neg_log10_pvalue.notna()]


def compared(results: pd.DataFrame) -> pd.DataFrame:
    """The combined rows if there are any, since they already allow for the others; else all."""
    rows = tested(results)
    combined = rows.test.astype(str).str.lower() == COMBINED
    return rows[combined] if combined.any() else rows


def best_rows(results: pd.DataFrame) -> pd.DataFrame:
    """One for each set, the most significant first."""
    ranked = compared(results).sort_values("neg_log10_pvalue", ascending=False, kind="stable")
    return ranked.drop_duplicates("set").reset_index(drop=True)


def significance_level(results: pd.DataFrame) -> float:
    return FAMILY_ERROR / max(len(compared(results)), 1)


def row_label(cells: Iterable[Any]) -> str:
    """Of a trait, test, mask or cut-off, with no word for those that are missing."""
    known = (cell for cell in cells if pd.notna(cell))
    return " ".join(f"MAF ≤ {x:.2g}" if isinstance(x, float) else str(x) for x in known)
