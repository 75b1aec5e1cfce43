"""Scans with one input file damaged. Each must end in a table or in an InputError."""

import gzip
import os
import subprocess
from contextlib import suppress
from functools import partial

import numpy as np

import seqassoc as sa
from seqassoc.io import bgzf
from seqassoc.scanning.rows import read_results
from tests.fuzzing.mutations import mutate, pick
from tests.scanning import formats
from tests.scanning.files import make_study, write_vcf

LISTS = {
    "sets.setid": "a rs1\na rs2\nb 1:400:A:G\nb 1:500_A/G\n",
    "sets.setlist": "a 1 100 rs1,rs2\nb 1 400 rs3,rs4\n",
    "sets.saige": "a var rs1 rs2\na anno lof mis\na weight 1 2.5\nb var rs3\n",
    "sets.gmmat": "a\t1\t100\tA\tG\t1\na\t1\t200\tA\tG\t0.5\n",
    "sets.rvtests": "a 1:1-300,1:500-600\nb 1:700-900\n",
    "sets.refflat": "a\tt\t1\t+\t0\t900\t100\t800\t2\t0,500,\t300,900,\n",
    "sets.gtf": '1\ts\texon\t1\t500\t.\t+\t.\tgene_id "a"; x "y";\n' * 2,
    "sets.gff3": "1\ts\tgene\t1\t900\t.\t+\t.\tID=a\n1\ts\texon\t1\t500\t.\t+\t.\tParent=a\n",
    "sets.bed12": "1\t0\t900\ta\t0\t+\t0\t0\t0\t2\t250,100,\t0,800,\n1\t0\t500\tb\n",
    "annotations": "rs1 a lof\nrs2 a mis\nrs3 b lof\n",
    "masks": "M1 lof\nM2 lof,mis\n",
    "weights": "variant;weight\nrs1;0,5\nrs2;2\n",
    "frequency_file": "#ID ALT_FREQS\nrs1 0.01\nrs2 0.5\n",
    "extract": "rs1\nrs2\n1:400:A:G\n",
    "keep": "IID\n" + "".join(f"{j:04d}\n" for j in range(20)),
}
LOCAL_ALLELES = [
    "X 100 . A G,T,<*> . . AF=0.1,0.1,0 LAA:LGT:LPL:LAD:DP"
    + " 1:0/1:9,0,9:1,1:2 2,3:1:9,0,5:0,2,0:2 .:0/0:0:3:3" * 8,
    "X 200 . A G,T . low . GT:GP:GQ:PL"
    + " 0|2:0,0,0,1,0,0:9:9,9,9,0,9,9 0:1,0,0:9:0,9,9 0/0:.:7:." * 8,
]


def prepare(folder):
    """By name, the file to damage and a function that gives the scan's options."""
    study = make_study(folder, np.random.default_rng(1), size=24)
    samples, calls, sites = study.samples, study.calls[:, :9].astype(float), formats.usual_sites(9)
    calls[:2, ::2] = np.nan
    fields = ["GT", "DS", "AD", "PL", "GL"]
    vcf = write_vcf(folder / "short.vcf", samples, study.records[:6])
    local = write_vcf(folder / "local.vcf", samples, LOCAL_ALLELES)
    on_x = study.write("x.bed", "X 0 900 a\n")
    bed = formats.write_bed(folder / "p", samples, sites, calls)
    rare = np.vstack([calls[:3], np.zeros((21, 9))])
    pgen = formats.write_pgen(
        folder / "q", samples, sites, np.c_[calls[:, :3], rare[:, :3], calls[:, :3] / 2]
    )
    bgen = formats.write_bgen(folder / "b", samples, sites, calls, [1, 2] * 12)
    beagle = formats.write_beagle(folder / "l", samples, sites, 10.0 ** -study.phred[:, :9] + 1e-6)
    loco = study.write("y.loco", f"FID_IID {' '.join(samples)}\n1 {'0.1 NA -0.2 ' * 8}\n")
    listed = {name: study.write(name, text) for name, text in LISTS.items()}
    masked = {
        "geno": bed,
        "sets": None,
        "annotations": listed["annotations"],
        "masks": listed["masks"],
    }
    cases = {
        "vcf": (vcf, lambda rng: {"geno": vcf, "field": pick(rng, fields)}),
        "vcf-alleles": (
            local,
            lambda rng: {"geno": local, "sets": on_x, "field": pick(rng, ["GT", "GP", "PL", "AD"])},
        ),
        "beagle": (beagle, lambda rng: {"geno": beagle, "field": pick(rng, ["GL", "GP"])}),
        **{s: (bed.with_suffix(f".{s}"), {"geno": bed}) for s in ("bed", "bim", "fam")},
        **{
            s: (
                pgen.with_suffix(f".{s}"),
                lambda rng: {"geno": pgen, "field": pick(rng, fields[:2])},
            )
            for s in ("pgen", "pvar", "psam")
        },
        **{s: (bgen.with_suffix(f".{s}"), {"geno": bgen}) for s in ("bgen", "bgen.bgi", "sample")},
        "pheno": (
            folder / "pheno.tsv",
            lambda rng: {"geno": bed, "trait": pick(rng, [None, "sick", "height"])},
        ),
        "loco": (loco, {"geno": bed, "predictions": study.write("list", "height y.loco\n")}),
        **{
            name: (path, {"geno": bed, name.split(".")[0]: path, "max_maf": 0.4})
            for name, path in listed.items()
        },
        **{name: (listed[name], masked) for name in ("annotations", "masks")},
    }
    for name, kind, index in (
        ("t.vcf.gz", "-Oz", "tbi"),
        ("c.vcf.gz", "-Oz", "csi"),
        ("d.bcf", "-Ob", "csi"),
    ):
        subprocess.run(["bcftools", "view", kind, "-o", folder / name, vcf], check=True)
        subprocess.run(["bcftools", "index", f"--{index}", folder / name], check=True)
        cases[f"{name[2:]}.{index}"] = folder / f"{name}.{index}", {"geno": folder / name}
    subprocess.run(["bcftools", "view", "-Ob", "-o", bcf := folder / "e.bcf", vcf], check=True)
    cases["pgen-compressed"] = _compressed_pgen(study)
    cases["bcf"] = bcf, lambda rng: {"geno": bcf, "field": pick(rng, fields)}
    targets = {name: partial(_scan, study, *case) for name, case in cases.items()}
    study.scan(out=folder / "results.tsv", tests="burden,skat")
    return {**targets, "results": partial(_read, folder / "results.tsv")}


def _compressed_pgen(study):
    """Only with many samples are rows stored as lists, or as differences from another."""
    rng, names = np.random.default_rng(2), [*study.samples, *(f"s{j}" for j in range(700))]
    calls = rng.binomial(2, np.geomspace(0.002, 0.2, 6), (len(names), 6)).repeat(2, axis=1) * 1.0
    calls[:3, ::2], calls[5:9, 3] = 1, 0.5
    path = formats.write_pgen(study.folder / "r", names, formats.usual_sites(12), calls)
    return path, lambda rng: {"geno": path, "field": pick(rng, ["GT", "DS"])}


def _damaged(rng, data, is_text):
    """Mostly within the compression, which would otherwise stop nearly every change."""
    if not data.startswith(b"\x1f\x8b") or rng.random() < 0.1:
        return mutate(rng, data, is_text)
    return b"".join(bgzf.compress([mutate(rng, gzip.decompress(data), is_text)])) + bgzf.END


def _with_damage(rng, path, action):
    data, written = path.read_bytes(), path.stat().st_mtime
    is_text = path.suffix not in (".bed", ".pgen", ".bgen", ".bgi", ".tbi", ".csi", ".bcf")
    try:
        path.write_bytes(_damaged(rng, data, is_text))
        os.utime(path, (written, written))
        with suppress(sa.InputError):
            pvalues = action().pvalue.dropna()
            assert pvalues.between(0, 1).all()
    finally:
        path.write_bytes(data)
        os.utime(path, (written, written))


def _scan(study, path, options, rng):
    changes = options(rng) if callable(options) else options
    _with_damage(rng, path, lambda: study.scan(tests="burden:calibrate=false", **changes))


def _read(path, rng):
    _with_damage(rng, path, lambda: read_results(path))
