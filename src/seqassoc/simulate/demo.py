"""A small cohort with a planted signal, its scan and its report."""

from functools import partial
from pathlib import Path

import pandas as pd

from seqassoc.io.output import folder_outputs, write_table
from seqassoc.reporting.page import report
from seqassoc.scanning.run import scan
from seqassoc.simulate.cohort import FILES, write_cohort

STUDY = {"samples": 800, "sets": 30, "length": 6000, "depth": 4, "causal_sets": 1, "model": "S1"}


def run_demo(folder: Path, *, force: bool = False) -> tuple[pd.DataFrame, str]:
    """The results and the causal set. GGRF and SFPCA get calls, and the other tests reads."""
    names = [*FILES, "results.tsv", "report.html"]
    vcf, bed, pheno, _, out, page = folder_outputs(folder, names, (), force=force)
    truth = write_cohort(folder, **STUDY, force=True)  # type: ignore[arg-type]
    run = partial(scan, vcf, bed, pheno, "quantitative", covar_cols="age,sex", max_maf=0.02)
    parts = [
        run(field=field, tests=tests)
        for field, tests in (("GT", "ggrf,sfpca"), ("PL", "joint,burden"))
    ]
    results = pd.concat(parts).sort_values("start", kind="stable", ignore_index=True)
    write_table(results, out)
    report(out, page, force=True)
    return results, truth.set[0]
