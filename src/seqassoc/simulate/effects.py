"""Which variants of a gene are causal, and what they add to a trait."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from seqassoc._arrays import Floats
from seqassoc.errors import check_choice, check_range
from seqassoc.stats.weights import NAMED

# The disease models of Li and others (2014): effects in proportion to each of GGRF's weights.
SHAPES = {"S1": "uniform", "S2": "beta", "S3": "wss", "S4": "log"}
# A heterozygote's and a homozygote's log relative risk, from a variant's effect. The additive one
# is 2R - 1, which has to stay positive.
PENETRANCES: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {
    "multiplicative": lambda b: (b, 2 * b),
    "additive": lambda b: (b, np.logaddexp(b, b) + np.log1p(-np.minimum(np.exp(-b) / 2, 0.99))),
    "dominant": lambda b: (b, b),
    "recessive": lambda b: (0 * b, b),
}


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """A share `causal` of the variants up to `causal_maf` have effects, and of those a share
    `protective` lower the trait. If `clustered`, each kind is one run of neighbours."""

    model: str = "S4"
    causal: float = 0.5
    causal_maf: float = 0.02
    protective: float = 0
    clustered: bool = False
    penetrance: str = "multiplicative"

    def __post_init__(self) -> None:
        check_choice("model", self.model, SHAPES)
        check_choice("penetrance", self.penetrance, PENETRANCES)
        for name, most in (("causal", 1), ("causal_maf", 0.5), ("protective", 1)):
            check_range(name, getattr(self, name), 0, most)

    def effects(self, rng: np.random.Generator, maf: ArrayLike) -> Floats:
        """Of each variant's minor allele, with a root mean square of 1 over the causal alleles.

        The variants are in the order of their positions. If none is rare enough, the rarest are.
        """
        maf = np.asarray(maf, float)
        rare = np.flatnonzero(
            (maf > 0) & (maf <= max(self.causal_maf, maf[maf > 0].min(initial=1)))
        )
        count = min(max(round(self.causal * len(rare)), self.causal > 0), len(rare))
        lowering = int(self.protective * count + rng.random())
        chosen = self._choose(rng, rare, lowering, count)
        effects = np.zeros(len(maf))
        effects[chosen] = NAMED[SHAPES[self.model]](maf[chosen])
        effects[chosen[:lowering]] *= -1
        return (
            effects / np.sqrt(np.average(effects[chosen] ** 2, weights=maf[chosen]))
            if count
            else effects
        )

    def _choose(self, rng: np.random.Generator, rare: Any, lowering: int, count: int) -> Any:
        """Those that lower the trait come first."""
        if not self.clustered:
            return rng.choice(rare, count, replace=False)
        gaps = np.sort(rng.integers(0, len(rare) - count + 1, 2))
        places = np.arange(count) + np.where(np.arange(count) < lowering, *gaps)
        return (rare if rng.random() < 0.5 else rare[::-1])[places]


def genetic_values(calls: Any, effects: ArrayLike, penetrance: str = "multiplicative") -> Floats:
    """Each sample's sum of the effects of its minor alleles, from samples x variants ALT counts.

    `penetrance` says what a homozygote gets, if the effects are taken as log relative risks.
    """
    check_choice("penetrance", penetrance, PENETRANCES)
    causal = np.flatnonzero(effects := np.asarray(effects, float))
    held: Any = sparse.csc_array(calls)[:, causal]
    by_minor_count = np.array([0 * causal, *PENETRANCES[penetrance](effects[causal])])
    is_flipped = held.sum(axis=0, dtype=float) > held.shape[0]
    none, one, two = np.where(is_flipped, by_minor_count[::-1], by_minor_count)
    values: Floats = none.sum() + (held == 1) @ (one - none) + (held == 2) @ (two - none)
    return values
