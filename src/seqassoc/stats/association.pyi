from collections.abc import Iterable
from typing import Any, ClassVar, Generic, TypedDict, Unpack, type_check_only

from numpy.typing import ArrayLike
from typing_extensions import TypeVar

from seqassoc.stats.analysis import Analysis
from seqassoc.stats.null_model import NullModel
from seqassoc.stats.result import Result

COMMON_OPTIONS: tuple[str, ...]

_Result = TypeVar("_Result", bound=Result, covariant=True, default=Result)

@type_check_only
class Common(TypedDict, total=False):
    model: str
    calibrate: bool
    tail: str

class AssociationTest(Generic[_Result]):
    result_type: ClassVar[type[Result]]
    options: ClassVar[tuple[str, ...]]
    def __init__(self, **common: Unpack[Common]) -> None: ...
    @property
    def model(self) -> str: ...
    @property
    def calibrate(self) -> bool: ...
    @property
    def tail(self) -> str: ...
    def test(
        self,
        null: NullModel,
        genotypes: Any,
        positions: ArrayLike | None = None,
        *,
        frequencies: ArrayLike | str | None = None,
    ) -> _Result: ...
    def evaluate(self, analysis: Analysis) -> _Result: ...

def combine(results: Iterable[Result]) -> Result: ...
