from typing import Unpack

from numpy.typing import ArrayLike

from seqassoc._arrays import Floats
from seqassoc.stats.association import AssociationTest, Common
from seqassoc.stats.result import SKATOResult

class SKATO(AssociationTest[SKATOResult]):
    def __init__(self, weights: str | ArrayLike = "beta", **common: Unpack[Common]) -> None: ...
    @property
    def weights(self) -> str | Floats: ...
