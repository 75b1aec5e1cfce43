"""A damaged file ends the command with one line, and leaves no result."""

import os
import subprocess
import sys

import pytest

import seqassoc as sa
from tests.scanning.files import write_vcf
from tests.scanning.formats import WRITERS, usual_sites


def cut(data):
    return data[: 2 * len(data) // 3]


def overwritten(data):
    return data[: len(data) // 2] + b"\xff" * 60 + data[len(data) // 2 + 60 :]


def another_start(data):
    return b"\x07" * 12 + data[12:]


CASES = [
    (kind, damage) for kind in ("vcf", "vcf.gz", "bcf", "bgen") for damage in (cut, overwritten)
]
CASES += [(kind, damage) for kind in ("bed", "pgen") for damage in (cut, another_start)]


@pytest.mark.parametrize(("kind", "damage"), CASES)
def test_one_line_and_no_result(study, convert, kind, damage):
    write = WRITERS.get(kind, WRITERS["vcf"])
    geno = write(study.folder / "g", study.samples, usual_sites(30), study.calls)
    geno = geno if kind in WRITERS else convert(geno, f".{kind}")
    geno.write_bytes(damage(geno.read_bytes()))
    options = study.options(geno=geno, out=study.folder / "out.tsv", tests="burden", threads=2)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = [sys.executable, "-m", "seqassoc", "scan", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    *progress, last = done.stderr.splitlines()
    logged = (study.folder / "out.tsv.log").read_text()
    assert (done.returncode, last[:7], geno.name in last) == (1, "Error: ", True)
    assert all(line in logged for line in progress)
    assert not options["out"].exists()


@pytest.mark.parametrize(
    ("suffix", "index"), [(".vcf.gz", "tbi"), (".vcf.gz", "csi"), (".bcf", "csi")]
)
@pytest.mark.parametrize(("before", "after"), [(10, 30), (30, 10), (29, 30)])
@pytest.mark.parametrize("later", [-100, 100])
def test_a_stale_index_is_refused_whatever_its_date(
    study, convert, suffix, index, before, after, later
):
    geno = convert(
        write_vcf(study.folder / "v.vcf", study.samples, study.records[:before]), suffix, index
    )
    convert(write_vcf(study.folder / "v.vcf", study.samples, study.records[:after]), suffix)
    os.utime(f"{geno}.{index}", (geno.stat().st_mtime + later,) * 2)
    with pytest.raises(sa.InputError, match=f"{geno.name}.{index} is stale"):
        study.scan(geno=geno)
