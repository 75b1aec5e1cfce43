import shutil
import subprocess

import pytest

from tests.scanning.files import make_study


@pytest.fixture
def study(tmp_path, rng):
    return make_study(tmp_path, rng)


@pytest.fixture
def convert():
    """Rewrites a VCF as .vcf.gz or .bcf, with an index if asked."""
    if shutil.which("bcftools") is None:
        pytest.skip("bcftools is not installed")

    def run(source, suffix, index=None):
        target = source.with_suffix(suffix)
        kind = "-Ob" if suffix == ".bcf" else "-Oz"
        subprocess.run(["bcftools", "view", kind, "-o", target, source], check=True)
        if index:
            subprocess.run(["bcftools", "index", f"--{index}", target], check=True)
        return target

    return run
