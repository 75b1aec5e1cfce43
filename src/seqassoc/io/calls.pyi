import numpy as np
from numpy.typing import NDArray

def find_carriers(
    calls: NDArray[np.int16], allele: int, alleles: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]: ...
