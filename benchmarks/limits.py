"""The least that a job could do."""

from pathlib import Path

import numpy as np
from isal import igzip
from scipy import sparse


def one_pass(*arrays, output=0):
    """Reads each array's bytes once, and writes so many doubles."""
    parts = [[a.data, a.indices] if sparse.issparse(a) else [np.asarray(a)] for a in arrays]
    views = [part.ravel("K").view(np.uint8) for own in parts for part in own]
    return "one pass", lambda: ([view.max(initial=0) for view in views], np.ones(output))


def product(a, b):
    """A matrix product has as many operations as these distances, at the CPU's peak rate."""
    return "BLAS product", lambda: a @ b.T


def reading(*paths):
    def read():
        for path in map(Path, paths):
            with (igzip.open if path.suffix in (".gz", ".bcf") else open)(path, "rb") as file:
                while file.read(2**18):
                    pass

    return "reading", read
