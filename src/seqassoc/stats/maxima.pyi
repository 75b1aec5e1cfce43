from typing import Unpack

from numpy.typing import ArrayLike

from seqassoc._arrays import Floats, Indices
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.association import AssociationTest, Common
from seqassoc.stats.result import SingleMarkerResult, ThresholdResult

class SingleMarker(AssociationTest[SingleMarkerResult]): ...

class VariableThreshold(AssociationTest[ThresholdResult]):
    def __init__(self, weights: str | ArrayLike = "uniform", **common: Unpack[Common]) -> None: ...
    @property
    def weights(self) -> str | Floats: ...

def variant_scores(analysis: Analysis) -> tuple[Indices, Floats]: ...
