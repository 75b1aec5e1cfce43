from seqassoc.stats.null_model import NullModel
from seqassoc.stats.region import Region

MAX_VARIANTS: int

class Analysis:
    def __new__(
        cls, null: NullModel, region: Region, whole: Analysis | None = None
    ) -> Analysis: ...
    @property
    def null(self) -> NullModel: ...
    @property
    def region(self) -> Region: ...
