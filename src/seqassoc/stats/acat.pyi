from typing import Unpack

from numpy.typing import ArrayLike

from seqassoc._arrays import Floats
from seqassoc.stats.association import AssociationTest, Common

class ACATV(AssociationTest):
    def __init__(
        self, weights: str | ArrayLike = "beta", pool_mac: float = 10, **common: Unpack[Common]
    ) -> None: ...
    @property
    def weights(self) -> str | Floats: ...
    @property
    def pool_mac(self) -> float: ...

class ACATO(AssociationTest):
    def __init__(self, pool_mac: float = 10, **common: Unpack[Common]) -> None: ...
    @property
    def pool_mac(self) -> float: ...
