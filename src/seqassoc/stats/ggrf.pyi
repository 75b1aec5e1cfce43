from numpy.typing import ArrayLike

from seqassoc._arrays import Floats
from seqassoc.stats.association import AssociationTest

class GGRF(AssociationTest):
    def __init__(
        self,
        p: float = 1,
        weights: str | ArrayLike = "beta",
        centered: bool = False,
        tail: str = "contour",
    ) -> None: ...
    @property
    def p(self) -> float: ...
    @property
    def weights(self) -> str | Floats: ...
    @property
    def centered(self) -> bool: ...
