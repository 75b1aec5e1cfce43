import os
import subprocess
import sys
from pathlib import Path

import pytest

import seqassoc as sa
from seqassoc import _core

TESTS = Path(__file__).parent


def run_python(level, *arguments):
    environment = {**os.environ, "SEQASSOC_SIMD": level, "PYTEST_ADDOPTS": ""}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=environment, cwd=TESTS.parent, capture_output=True, text=True
    )


@pytest.mark.parametrize("level", sorted(set(_core.supported_simd_levels) - {sa.simd_level()}))
def test_kernels_and_statistics_pass_on_the_other_levels(level):
    assert run_python(
        level, "-c", "import seqassoc; print(seqassoc.simd_level())"
    ).stdout.split() == [level]
    done = run_python(level, "-m", "pytest", "-q", TESTS / "kernels", TESTS / "stats")
    assert done.returncode == 0, done.stdout


def test_an_unknown_level_is_refused():
    assert (
        "SEQASSOC_SIMD must be one of" in run_python("mmx", "-c", "import seqassoc.quadform").stderr
    )
