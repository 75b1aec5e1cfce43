from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqassoc.io.variants import Carriers

def from_bcf(calls: NDArray[np.int32], allele: int, alleles: int) -> Carriers: ...
def from_dosages(dosages: NDArray[Any]) -> Carriers: ...
