import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="session")
def _one_blas_thread():
    import scipy.linalg  # noqa: F401  (loads the second BLAS, so that it is limited too)

    with threadpool_limits(1):
        yield


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that parallel workers finish together."""
    items.sort(key=lambda item: item.path.name not in ("test_size.py", "test_simd_levels.py"))


@pytest.fixture
def rng():
    return np.random.default_rng(20270102)


@pytest.fixture(scope="session")
def reference_data():
    """The folder of outside data with reference values; without it, those tests are skipped."""
    if "SEQASSOC_DATA" not in os.environ:
        pytest.skip("SEQASSOC_DATA is not set")
    return Path(os.environ["SEQASSOC_DATA"])


@pytest.fixture
def tool():
    """Runs a program, or skips the test without it."""

    def run(name, *arguments):
        if shutil.which(name) is None:
            pytest.skip(f"{name} is not installed")
        subprocess.run([name, *map(str, arguments)], check=True, capture_output=True)

    return run


@pytest.fixture
def convert(tool):
    """Rewrites a VCF as .vcf.gz or .bcf, with an index if asked."""

    def run(source, suffix, index=None):
        target = source.with_suffix(suffix)
        kind = "-Ob" if suffix == ".bcf" else "-Oz"
        tool("bcftools", "view", kind, "-o", target, source)
        if index:
            tool("bcftools", "index", f"--{index}", target)
        return target

    return run
