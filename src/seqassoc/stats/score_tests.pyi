from typing import Any

from numpy.typing import ArrayLike

from seqassoc._arrays import Floats
from seqassoc.stats.association import AssociationTest
from seqassoc.stats.null_model import NullModel
from seqassoc.stats.result import BurdenResult

class ScoreTest(AssociationTest):
    def __init__(self, variance: str = "auto", tail: str = "contour") -> None: ...
    @property
    def variance(self) -> str: ...

class JointScore(ScoreTest): ...

class Burden(ScoreTest):
    def __init__(
        self, weights: str | ArrayLike = "uniform", variance: str = "auto", tail: str = "contour"
    ) -> None: ...
    @property
    def weights(self) -> str | Floats: ...
    def test(
        self,
        null: NullModel,
        genotypes: Any,
        positions: ArrayLike | None = None,
        *,
        frequencies: ArrayLike | str | None = None,
    ) -> BurdenResult: ...
