from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seqassoc.calls import Calls

class BedScanner:
    def __init__(self, path: Path, n_samples: int) -> None: ...
    def close(self) -> None: ...
    def read(self, records: NDArray[np.int64], most_values: int) -> Calls | None: ...
