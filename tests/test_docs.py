"""Runs the Python and shell examples of the README and the manual."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from seqassoc.simulate.demo import run_demo

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(language, code, id=f"{page.name}-{language}")
    for page in PAGES
    for language, code in re.findall(
        r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.DOTALL
    )
    if not code.startswith("pip install")
]


@pytest.fixture(scope="module")
def folder_with_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    run_demo(folder / "demo")
    return folder


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_example_runs_without_error_or_warning(folder_with_demo, language, code):
    lines = code.replace("\\\n", "").splitlines()
    commands = [["-c", code]] if language == "python" else [["-m", *shlex.split(x)] for x in lines]
    environment = {**os.environ, "PYTHONWARNINGS": "error::RuntimeWarning"}
    for arguments in commands:
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder_with_demo,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
