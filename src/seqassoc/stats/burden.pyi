from typing import Unpack

from numpy.typing import ArrayLike

from seqassoc._arrays import Floats
from seqassoc.stats.association import AssociationTest, Common
from seqassoc.stats.result import BurdenResult

class Burden(AssociationTest[BurdenResult]):
    def __init__(
        self, weights: str | ArrayLike = "uniform", variance: str = "auto", **common: Unpack[Common]
    ) -> None: ...
    @property
    def weights(self) -> str | Floats: ...
    @property
    def variance(self) -> str: ...

class WeightedSum(Burden):
    def __init__(self, **common: Unpack[Common]) -> None: ...

class Collapsing(AssociationTest[BurdenResult]):
    def __init__(self, rare: float = 0.01, **common: Unpack[Common]) -> None: ...
    @property
    def rare(self) -> float: ...

class CMC(AssociationTest):
    def __init__(self, rare: float = 0.005, **common: Unpack[Common]) -> None: ...
    @property
    def rare(self) -> float: ...

class LCT(AssociationTest): ...
