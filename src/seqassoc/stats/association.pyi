from typing import Any, ClassVar

from numpy.typing import ArrayLike

from seqassoc.stats.null_model import NullModel
from seqassoc.stats.region import Region
from seqassoc.stats.result import Result

MAX_VARIANTS: int

class Analysis:
    def __new__(cls, null: NullModel, region: Region) -> Analysis: ...
    @property
    def null(self) -> NullModel: ...
    @property
    def region(self) -> Region: ...

class AssociationTest:
    result_type: ClassVar[type[Result]]
    options: ClassVar[tuple[str, ...]]
    def __init__(self, tail: str = "contour") -> None: ...
    @property
    def tail(self) -> str: ...
    def test(
        self,
        null: NullModel,
        genotypes: Any,
        positions: ArrayLike | None = None,
        *,
        frequencies: ArrayLike | str | None = None,
    ) -> Result: ...
    def evaluate(self, analysis: Analysis) -> Result: ...
