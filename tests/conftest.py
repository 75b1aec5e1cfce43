import os
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="session")
def _one_blas_thread():
    import scipy.linalg  # noqa: F401  (loads the second BLAS, so that it is limited too)

    with threadpool_limits(1):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(20270102)


@pytest.fixture(scope="session")
def reference_data():
    """The folder of outside data with reference values; without it, those tests are skipped."""
    if "SEQASSOC_DATA" not in os.environ:
        pytest.skip("SEQASSOC_DATA is not set")
    return Path(os.environ["SEQASSOC_DATA"])
