from typing import Unpack

from numpy.typing import ArrayLike

from seqassoc._arrays import Floats
from seqassoc.stats.association import AssociationTest, Common

class GGRF(AssociationTest):
    def __init__(
        self,
        p: float = 1,
        weights: str | ArrayLike = "beta",
        centered: bool = False,
        statistic: str = "gamma",
        **common: Unpack[Common],
    ) -> None: ...
    @property
    def p(self) -> float: ...
    @property
    def weights(self) -> str | Floats: ...
    @property
    def centered(self) -> bool: ...
    @property
    def statistic(self) -> str: ...

class GGRFO(AssociationTest):
    def __init__(
        self, p: float = 1, weights: str | ArrayLike = "beta", **common: Unpack[Common]
    ) -> None: ...
    @property
    def p(self) -> float: ...
    @property
    def weights(self) -> str | Floats: ...
