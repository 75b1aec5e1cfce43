import shutil
import subprocess

import pytest

from tests.scanning.files import make_study


@pytest.fixture
def study(tmp_path, rng):
    return make_study(tmp_path, rng)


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
