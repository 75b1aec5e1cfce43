from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seqassoc._arrays import Floats

LEAST_MAF: float

class Region:
    def __new__(
        cls,
        genotypes: Any,
        positions: ArrayLike | None = None,
        frequencies: ArrayLike | str | None = None,
    ) -> Region: ...
    @property
    def n_samples(self) -> int: ...
    @property
    def n_variants(self) -> int: ...
    @property
    def alt_frequency(self) -> Floats: ...
    @property
    def kept(self) -> NDArray[np.intp]: ...
    @property
    def maf(self) -> Floats: ...
    @property
    def positions(self) -> Floats | None: ...
