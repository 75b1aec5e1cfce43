import numpy as np
from numpy.typing import NDArray

def find_carriers(
    calls: NDArray[np.int32], allele: int, alleles: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]: ...
