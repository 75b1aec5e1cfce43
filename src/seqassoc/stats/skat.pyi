from typing import Unpack

from numpy.typing import ArrayLike

from seqassoc._arrays import Floats
from seqassoc.stats.association import AssociationTest, Common

class SKAT(AssociationTest):
    def __init__(
        self, weights: str | ArrayLike = "beta", kernel: str = "linear", **common: Unpack[Common]
    ) -> None: ...
    @property
    def weights(self) -> str | Floats: ...
    @property
    def kernel(self) -> str: ...
