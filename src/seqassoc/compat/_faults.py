"""Reports trouble by Davies' fault codes, as the packages that wrap his routine do."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def with_fault(
    tail: Callable[..., float], q: Any, weights: Any, df: Any, noncentrality: Any, sigma: float
) -> tuple[float, int]:
    """The probability and fault 0, or NaN and fault 3 (bad parameters) or 4 (no convergence)."""
    try:
        if not isinstance(df, int) and 0 in df:
            weights, df = _without_zero_df(weights, df, noncentrality)
        probability = tail(
            q if isinstance(q, float) else np.asarray(q).item(), weights, df, noncentrality, sigma
        )
    except ValueError:
        return math.nan, 3
    except ArithmeticError:
        return math.nan, 4
    return probability, 3 if math.isnan(probability) else 0


def _without_zero_df(weights: Any, df: Any, noncentrality: Any) -> tuple[Any, Any]:
    """A term with no degrees of freedom is 0 if central, and otherwise the limit of tiny df."""
    is_zero = np.equal(df, 0)
    return np.where(is_zero & np.equal(noncentrality, 0), 0, weights), np.where(is_zero, 1e-30, df)
