"""Runs the examples of the README and the manual, in order, in a folder for each page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import seqassoc as sa
from tests.doc_files import write_example_files

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMPILE = """
import sys, numpy as np, pyximport, seqassoc
open("example.pyx", "w").write(sys.argv[1])
pyximport.install(build_dir=".", setup_args={"include_dirs": [seqassoc.get_include()]})
import example
assert example.log_tail(3, np.ones(2)) == seqassoc.quadform.logsf(3, [1, 1])
"""
RUNNERS = {
    "python": [sys.executable, "-c"],
    "cython": [sys.executable, "-c", COMPILE],
    "sh": ["bash", "-ec", f'seqassoc() {{ "{sys.executable}" -m seqassoc "$@"; }}; eval "$0"'],
}


def examples(page):
    """Diagrams are not examples, and .ci/run has the lines that install."""
    blocks = re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return [pair for pair in blocks if pair[0] and not pair[1].startswith("pip install")]


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    write_example_files(folder := tmp_path_factory.mktemp("docs"))
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run_without_error_or_warning(example_files, tmp_path, page):
    folder = shutil.copytree(example_files, tmp_path / "page")
    environment = {**os.environ, "PYTHONWARNINGS": "error::RuntimeWarning", "MPLBACKEND": "agg"}
    for language, code in examples(page):
        if "bcftools" in code and not (shutil.which("bcftools") and shutil.which("samtools")):
            pytest.skip("bcftools or samtools is not installed")
        command = [*RUNNERS[language], code]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        headings = (
            re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        )
        assert anchor in [
            "",
            *(re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings),
        ]


def test_the_api_page_has_every_public_name():
    text = (ROOT / "docs/api.md").read_text("utf-8")
    names = [*sa.__all__, *sa.plot.__all__, *sa.simulate.__all__]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", text)] == []
