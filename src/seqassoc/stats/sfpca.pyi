from typing import Any

from numpy.typing import ArrayLike

from seqassoc.stats.association import AssociationTest
from seqassoc.stats.null_model import NullModel
from seqassoc.stats.result import SFPCAResult

AUTO_SMOOTHING: tuple[float, ...]

class SFPCA(AssociationTest):
    def __init__(
        self,
        method: str = "fourier",
        smoothing: float | str = "auto",
        *,
        explained: float = 0.9,
        n_basis: int | None = None,
        tail: str = "contour",
    ) -> None: ...
    @property
    def method(self) -> str: ...
    @property
    def smoothing(self) -> float | str: ...
    @property
    def explained(self) -> float: ...
    @property
    def n_basis(self) -> int | None: ...
    def test(
        self,
        null: NullModel,
        genotypes: Any,
        positions: ArrayLike | None = None,
        *,
        frequencies: ArrayLike | str | None = None,
    ) -> SFPCAResult: ...
