"""Variant weights, by name or as an array."""

from collections.abc import Callable
from typing import Any

import numpy as np

from seqassoc._arrays import Floats, finite_array, one_of
from seqassoc.errors import UntestableError

# omega as a function of the minor allele frequency; the per-allele weight is its square root.
NAMED: dict[str, Callable[[Floats], Floats]] = {
    "uniform": np.ones_like,
    "beta": lambda maf: (25 * (1 - maf) ** 24) ** 2,
    "wss": lambda maf: 1 / (maf * (1 - maf)),
    "log": lambda maf: -np.log10(maf),
}


def check_weights(weights: Any) -> str | Floats:
    if isinstance(weights, str):
        return one_of(weights, "weights", NAMED)
    array = np.array(finite_array(weights, "weights"))
    if array.ndim != 1 or (array < 0).any():
        raise ValueError("weights must be a name, or one value per variant that is not negative")
    array.flags.writeable = False
    return array


def variant_weights(weights: str | Floats, region: Any, *, per_allele: bool) -> Floats:
    """The weights of a region's tested variants. An array is used as it stands."""
    if isinstance(weights, str):
        omega = NAMED[weights](region.maf)
        return np.sqrt(omega) if per_allele else omega
    if len(weights) != len(region.alt_frequency):
        raise ValueError(
            f"weights has {len(weights)} values for {len(region.alt_frequency)} variants"
        )
    chosen: Floats = weights[region.kept]
    if not chosen.any():
        raise UntestableError("every polymorphic variant has weight 0")
    return chosen
