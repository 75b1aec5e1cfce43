"""One cohort gives one result, whichever format holds it."""

import gzip
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from bgen import BgenWriter
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import seqassoc as sa
from tests.scanning.files import write_vcf
from tests.scanning.formats import (
    WRITERS,
    usual_sites,
    write_beagle,
    write_bed,
    write_lines,
    write_sam,
)

SITES = usual_sites(30)
BOTH = {"trait": "height,sick", "tests": "ggrf,sfpca,burden,skat", "max_maf": "0.1,0.5"}


@pytest.fixture
def calls(study, rng):
    """With missing calls, and with variants whose ALT is the major allele."""
    counts = np.where(np.arange(30) % 4 == 0, 2 - study.calls, study.calls)
    return np.where(rng.random(counts.shape) < 0.02, np.nan, counts)


@pytest.fixture
def write(study, calls):
    def run(kind, name="calls", columns=slice(None), sites=SITES, values=calls, sex=None):
        arguments = study.samples, sites[columns], values[:, columns], sex
        return WRITERS[kind](study.folder / name, *arguments)

    return run


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_gives_the_array_results(study, calls, write, kind):
    table = study.scan(geno=write(kind), **BOTH)
    assert_frame_equal(table, study.scan(geno=write("vcf"), **BOTH), check_exact=True)
    null = sa.NullModel(study.table.sick, study.table.age, "binomial")
    row = table.query("trait == 'sick' and test == 'skat' and max_maf == 0.5").iloc[0]
    minor = np.where(np.nanmean(calls, axis=0) > 1, 2 - calls, calls)[:, :10]
    assert row.pvalue == pytest.approx(sa.SKAT().test(null, calls[:, :10]).pvalue)
    assert [row.mac_controls, row.mac_cases] == [
        np.nansum(minor[study.table.sick == y]) for y in (0, 1)
    ]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("form", ["part{{chr}}.{}", "part*.{}", "part2.{0},{1}/part10.{0}"])
def test_one_file_per_chromosome(study, write, kind, form):
    sites = [*SITES[:15], *(("2", *site[1:]) for site in SITES[15:])]
    write(kind, "part2", slice(15), sites), write(kind, "part10", slice(15, 30), sites)
    sets = study.write("s", "2 2000 3000 c\n1 0 1000 a\n1 1000 2000 b\n2 1000 2000 b\n")
    geno = f"{study.folder}/{form.format(kind, study.folder)}"
    expected = study.scan(geno=write("vcf", sites=sites), sets=sets, threads=1)
    assert_frame_equal(study.scan(geno=geno, sets=sets, threads=2), expected)


def test_files_must_have_the_same_samples(study, calls, write):
    other = write_bed(study.folder / "other", study.samples[::-1], SITES, calls)
    with pytest.raises(sa.InputError, match="does not have the samples of"):
        study.scan(geno=[write("bed"), other])


@pytest.mark.parametrize("kind", ["pgen", "bgen"])
def test_dosages(study, write, kind):
    table = study.scan(geno=write(kind, values=0.9 * study.calls), tests="burden,skat")
    assert_allclose(table.pvalue, study.scan(field="DS", tests="burden,skat").pvalue, rtol=1e-3)


@pytest.mark.parametrize(
    "export",
    [["--make-pgen"], ["--make-pgen", "vzs"], ["--export", "bgen-1.2", "ref-first", "bits=8"]],
    ids=["pgen", "pvar.zst", "bgen"],
)
def test_what_plink_writes_of_several_alts_and_phase(study, rng, tool, export):
    alleles = rng.choice(3, (6, 150, 2), p=[0.8, 0.12, 0.08]) % np.array([3, 2] * 3)[:, None, None]
    if "--export" in export:
        alleles %= 2
    records = [
        f"1 {100 * k + 100} v{k} A {'C,G' if pairs.max() == 2 else 'C'} . . . GT "
        + " ".join(f"{a}|{b}" for a, b in pairs)
        for k, pairs in enumerate(alleles)
    ]
    vcf, out = write_vcf(study.folder / "m.vcf", study.samples, records), study.folder / "m"
    tool("plink2", "--vcf", vcf, *export, "--out", out, "--memory", 700)
    geno = out.with_suffix(".bgen") if "--export" in export else out
    assert_frame_equal(study.scan(geno=geno, **BOTH), study.scan(geno=vcf, **BOTH))


@pytest.mark.parametrize("phased", [False, True])
def test_bgen_with_several_alts_and_haploid_samples(study, rng, phased):

    pairs, ploidy = np.sort(rng.integers(0, 3, (150, 2))), rng.integers(1, 3, 150).astype(np.uint8)
    chances = np.full((150, 6), np.nan)
    for row, (a, b), copies in zip(chances, pairs, ploidy, strict=True):
        both = np.eye(3)[[a, b]].ravel() if phased else np.eye(6)[b * (b + 1) // 2 + a]
        row[: 3 * copies] = both if copies == 2 else np.eye(3)[a]
    with BgenWriter(geno := study.folder / "x.bgen", 150, study.samples) as writer:
        writer.add_variant("v", "v", "X", 5, ["A", "C", "G"], chances, ploidy, phased)
    cells = ("/".join(map(str, pair[:copies])) for pair, copies in zip(pairs, ploidy, strict=True))
    vcf = write_vcf(
        study.folder / "x.vcf", study.samples, [f"X 5 v A C,G . . . GT {' '.join(cells)}"]
    )
    options = {"sets": study.write("s", "X 0 9 a\n"), "tests": "skat"}
    assert_frame_equal(study.scan(geno=geno, **options), study.scan(geno=vcf, **options))


def test_bgen_without_its_index_or_with_a_stale_one(study, write):
    geno = write("bgen", sites=SITES[::-1])
    expected = study.scan(geno=geno)
    with closing(sqlite3.connect(f"{geno}.bgi")) as index, index:
        index.execute("UPDATE Variant SET file_start_position = file_start_position + 1")
    with pytest.raises(sa.InputError, match=r"index is damaged|does not fit"):
        study.scan(geno=geno)
    (study.folder / "calls.bgen.bgi").unlink()
    assert_frame_equal(study.scan(geno=geno), expected)


@pytest.mark.parametrize("kind", WRITERS)
def test_males_count_once_on_x(study, calls, write, kind):
    male, listing = np.arange(150) % 3 == 0, study.folder / "variants.tsv"
    places = [100, 3_000_000, 3_000_100]
    sites = [("X", pos, f"x{pos}", "A", "G") for pos in places]
    geno = write(kind, columns=slice(3), sites=sites, sex=2 - male)
    table = study.table.assign(gender=np.where(male, "M", "F"))
    pheno = study.write("t", table.to_csv(index=False))
    options = {"pheno": pheno, "sex": "gender" if kind == "vcf" else None, "tests": "burden"}
    sets = study.write("s", "23 0 4000000 a\n")
    result = study.scan(geno=geno, sets=sets, variants_out=listing, **options)
    copies = np.where(male[:, None] & [False, True, True], 1, 2)
    known = ~np.isnan(calls[:, :3]) & ~((copies == 1) & (calls[:, :3] == 1))
    alt, alleles = (np.where(known, x * copies / 2, 0).sum(axis=0) for x in (calls[:, :3], 2))
    assert_allclose(pd.read_csv(listing, sep="\t").alt_frequency, alt / alleles)
    assert result.mac[0] == np.minimum(alt, alleles - alt).sum()


def test_haploid_calls_are_males_written_as_homozygotes(study, write):
    male = np.arange(150) % 3 == 0
    values = np.where(male[:, None], study.calls.clip(0, 1) * 2, study.calls)
    sites = [("X", 5_000_000 + pos, *rest) for _, pos, *rest in SITES]
    cells = np.where(
        male[:, None], np.array(["0", "", "1"])[values], np.array(["0/0", "0/1", "1/1"])[values]
    )
    records = [
        " ".join([*map(str, s), ". . . GT", *c]) for s, c in zip(sites, cells.T, strict=True)
    ]
    vcf = write_vcf(study.folder / "x.vcf", study.samples, records)
    bed = write("bed", sites=sites, values=values, sex=2 - male)
    options = {"sets": study.write("s", "X 0 9000000 a\n"), **BOTH}
    assert_frame_equal(study.scan(geno=vcf, **options), study.scan(geno=bed, **options))


def test_a_place_that_depends_on_the_build_needs_it(study, write):
    sites, sets = [("X", 155_000_000, "v", "A", "G")], study.write("s", "a v\n")
    geno = write("bed", columns=slice(1), sites=sites, sex=[1] * 150)
    assert "give --build" in study.scan(geno=geno, sets=sets).status[0]
    assert (
        study.scan(geno=geno, sets=sets, build=37).mac[0]
        > study.scan(geno=geno, sets=sets, build=38).mac[0]
    )


@pytest.fixture
def beagle(study):
    names = [f"Ind{number}" for number in range(150)]
    return write_beagle(study.folder / "angsd", names, SITES, 10 ** (-study.phred / 10))


def test_beagle_likelihoods(study, beagle):
    ids = write_lines(study.folder / "ids", [[name] for name in study.samples])
    expected = study.scan(field="PL", tests="joint,burden")
    table = study.scan(geno=beagle, field="GL", samples=ids, tests="joint,burden", threads=2)
    assert_allclose(table.pvalue, expected.pvalue, rtol=1e-3)
    with pytest.raises(sa.InputError, match="give --field GL for likelihoods"):
        study.scan(geno=beagle, samples=ids)
    with pytest.raises(sa.InputError, match="name the samples with --samples"):
        study.scan(geno=beagle, field="GL")
    with pytest.raises(sa.InputError, match="lists 1 samples"):
        study.scan(geno=beagle, field="GL", samples=study.write("ids", "a\n"))


def test_beagle_posteriors_with_angsds_tables(study, beagle):
    pheno = write_lines(study.folder / "y", [[-999], *study.table[["height"]][1:].to_numpy()])
    covar = write_lines(study.folder / "x", study.table[["age", "sick"]].to_numpy())
    sets = study.folder / "sets.bed"
    table = sa.scan(beagle, sets, pheno, covar=covar, in_order=True, field="GP", tests="burden")
    chances, known = 10 ** (-study.phred[1:, :10] / 10), study.table[1:]
    dosages = np.where(
        np.ptp(chances, axis=2) == 0, np.nan, chances @ [0, 1, 2] / chances.sum(axis=2)
    )
    null = sa.NullModel(known.height.to_numpy(), known[["age", "sick"]].to_numpy())
    assert table.pvalue[0] == pytest.approx(sa.Burden().test(null, dosages).pvalue, rel=1e-4)


def test_bcftools_mpileup_output(study, tool, rng):
    sam, fasta, geno = (study.folder / name for name in ("r.sam", "r.fa", "pileup.bcf"))
    write_sam(sam, fasta, rng, study.samples, study.calls[:, 0])
    tool(
        "bcftools", "mpileup", "-B", "-d", 9999, "-a", "AD,DP", "-f", fasta, "-Ob", "-o", geno, sam
    )
    null = sa.NullModel(study.table.height, study.table.age)
    for field in (None, "AD"):
        table = study.scan(geno=geno, field=field, tests="burden")
        assert table.n_variants[0] == 1
        assert table.beta[0] == pytest.approx(
            sa.Burden().test(null, study.calls[:, :1]).beta, rel=0.01
        )


def test_a_gvcf_is_refused(study):
    block = "1 5 . A <NON_REF> . . END=90 GT " + " ".join(["0/0"] * 150)
    with pytest.raises(sa.InputError, match="reference block at 1:5"):
        study.scan(geno=write_vcf(study.folder / "g.vcf", study.samples, [block, *study.records]))


@pytest.mark.parametrize("kind", ["bed", "pgen", "bgen"])
@pytest.mark.parametrize("kept", [0.001, 0.5, 0.995])
def test_a_truncated_file_is_an_error_even_where_no_set_lies(study, write, kind, kept):
    data = (geno := write(kind)).read_bytes()
    geno.write_bytes(data[: int(kept * len(data))])
    with pytest.raises(sa.InputError, match=geno.name):
        study.scan(geno=geno, sets=study.write("s", "1 0 200 a\n"))


@pytest.mark.parametrize("kind", ["bed", "pgen"])
def test_companions_of_another_file_are_refused(study, write, kind):
    geno, suffix = write(kind), ".bim" if kind == "bed" else ".pvar"
    shutil.copy(write(kind, "fewer", slice(20)).with_suffix(suffix), geno.with_suffix(suffix))
    with pytest.raises(sa.InputError, match="belongs to other files"):
        study.scan(geno=geno)


def test_a_damaged_beagle_file(study, beagle):
    options = {"geno": beagle, "field": "GL", "in_order": True}
    text = gzip.decompress(whole := beagle.read_bytes())
    for data, message in [
        (whole[:-50], "truncated or damaged"),
        (gzip.compress(text[:-50]), "line 31: expected 450 numbers"),
        (gzip.compress(text.replace(b"1_200", b"rs5")), "line 3: expected a marker"),
    ]:
        beagle.write_bytes(data)
        with pytest.raises(sa.InputError, match=message):
            study.scan(**options)
