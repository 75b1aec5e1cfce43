from typing import Unpack

from seqassoc.stats.association import AssociationTest, Common
from seqassoc.stats.result import SFPCAResult

AUTO_SMOOTHING: tuple[float, ...]

class SFPCA(AssociationTest[SFPCAResult]):
    def __init__(
        self,
        method: str = "fourier",
        smoothing: float | str = "auto",
        *,
        explained: float = 0.9,
        n_basis: int | None = None,
        **common: Unpack[Common],
    ) -> None: ...
    @property
    def method(self) -> str: ...
    @property
    def smoothing(self) -> float | str: ...
    @property
    def explained(self) -> float: ...
    @property
    def n_basis(self) -> int | None: ...
