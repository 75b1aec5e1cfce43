"""FaST-LMM's own set test, with its usual back end and with ours."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

PROGRAM = """
import sys
import numpy as np
if sys.argv[1] == "seqassoc":
    import seqassoc.compat
    seqassoc.compat.install()
from fastlmm.association import snp_set
from pysnptools.snpreader import Bed, SnpData

rng = np.random.default_rng(0)
g = rng.binomial(2, rng.uniform(0.05, 0.5, 200), (400, 200)).astype(float)
y = g[:, :20] @ np.repeat([0.4, 0.12], 10) + rng.normal(size=400)
ids, names = [["f", f"s{i}"] for i in range(400)], [f"v{k}" for k in range(200)]
Bed.write("g.bed", SnpData(ids, names, g, [[1, 0, k + 1] for k in range(200)]), count_A1=False)
np.savetxt("y.txt", np.c_[ids, y], "%s")
np.savetxt("sets.txt", ["snp\\tgroup", *(f"v{k}\\tset{k // 10:02}" for k in range(200))], "%s")
result = snp_set(test_snps="g", set_list="sets.txt", pheno="y.txt", test="sc_davies")
np.save(sys.argv[1], result.sort_values("SetId")["P-value"])
"""


@pytest.mark.skipif(not importlib.util.find_spec("fastlmm"), reason="fastlmm is not installed")
def test_the_set_test_gives_its_usual_pvalues_and_a_tail_beyond_them(tmp_path):
    for back_end in ("usual", "seqassoc"):
        subprocess.run([sys.executable, "-c", PROGRAM, back_end], cwd=tmp_path, check=True)
    usual, ours = np.load(tmp_path / "usual.npy"), np.load(tmp_path / "seqassoc.npy")
    assert_allclose(ours, usual, rtol=0, atol=1e-7)  # the accuracy that FaST-LMM asks for
    assert usual[0] == 0 < ours[0] < 1e-20
