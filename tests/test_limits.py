"""Input past each stated limit is refused within a cap on memory and on CPU time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

START = """
import resource, sys, numpy as np, pandas as pd, seqassoc as sa
from pathlib import Path
from scipy import sparse
from tests.scanning import formats

def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

def test(test, samples, variants, family="gaussian"):
    cap()
    rng = np.random.default_rng(0)
    null = sa.NullModel(rng.integers(0, 2, samples), family=family)
    g = sparse.eye_array(samples, variants) if variants > 9 else rng.random((samples, variants))
    print(test.test(null, g).status)

def scan(geno, samples, **options):
    table = pd.DataFrame({"IID": samples, "y": np.arange(len(samples)) % 7})
    table.to_csv(folder / "p", index=False)
    cap()
    print(*sa.scan(geno, pheno=folder / "p", window=2**30, threads=1, **options).status)

def bed(size, variants):
    samples = [f"s{j}" for j in range(size)]
    sites = formats.usual_sites(variants)
    path = formats.write_bed(folder / "g", samples, sites, np.zeros((size, 1)))
    path.write_bytes(path.read_bytes()[:3] + b"\\xfe" * (size // 4 * variants))
    scan(path, samples)

def beagle(size, variants):
    samples = [f"s{j}" for j in range(size)]
    head = "marker a b " + " ".join(np.repeat(samples, 3))
    rows = [f"1_{k + 1} 0 1 0" for k in range(variants - 1)] + ["1_99999 0 1" + " 1" * 3 * size]
    (folder / "g.beagle").write_text("\\n".join([head, *rows]))
    scan(folder / "g.beagle", samples, field="GL")

folder = Path(sys.argv[1])
"""
REFUSALS = {
    "test(sa.SKAT(), 13_000, 12_001)": "more than 12000 variants",
    "test(sa.SFPCA('discrete'), 5000, 4001)": "more than 4000 variants for the discrete method",
    "test(sa.GGRF(p=2), 100_100, 3)": "patterns; the limit is 100000",
    "test(sa.DT(), 4000, 3001, 'binomial')": "more than 3000 variants to calibrate",
    "bed(8, 200_001)": "more than 200000 variants to read",
    "beagle(10_000, 10_001)": "more than 100 million genotype likelihoods",
    # This one is known only once the memory for it has been had.
    "bed(40_000, 20_100)": "out of memory",
    "cap()\ntry: sa.distance.pdist(np.ones((10**7, 1)))\nexcept MemoryError as e: print(e)": "GB",
}


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="it maps terabytes")
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("call", REFUSALS, ids=REFUSALS.values())
def test_refusal(tmp_path, call):
    done = subprocess.run(
        [sys.executable, "-c", START + call, tmp_path],
        cwd=Path(__file__).parent.parent,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert REFUSALS[call] in done.stdout, done.stderr
