import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import seqassoc as sa
from seqassoc.scanning.specs import TESTS as NAMED
from tests.oracles.comparators import cauchy
from tests.scanning.files import write_vcf

TESTS = [sa.GGRF(), sa.SFPCA(), sa.JointScore(), sa.Burden()]
GENES = [slice(0, 10), slice(10, 20), slice(20, 30)]


def gene_data(study, field, gene):
    if field == "AD":
        return sa.GenotypeLikelihoods.from_read_counts(*(counts[:, gene] for counts in study.reads))
    if field in ("PL", "GL"):
        return sa.GenotypeLikelihoods.from_phred(study.phred[:, gene])
    return study.calls[:, gene] * (0.9 if field == "DS" else 1)


@pytest.mark.parametrize("field", ["GT", "DS", "PL", "GL", "AD"])
def test_every_field_gives_the_array_results(study, field):
    null = sa.NullModel(study.table.height, study.table.age)
    expected = [test.test(null, gene_data(study, field, g)).pvalue for g in GENES for test in TESTS]
    assert_allclose(study.scan(field=field).pvalue, expected, rtol=1e-4)


@pytest.mark.parametrize(("option", "prior"), [("called", "called"), ("INFO/AF", [0.125] * 10)])
def test_other_frequencies(study, option, prior):
    null, gl = sa.NullModel(study.table.height, study.table.age), gene_data(study, "PL", GENES[0])
    result = study.scan(field="PL", frequencies=option, tests="joint")
    assert result.pvalue[0] == pytest.approx(
        sa.JointScore().test(null, gl, frequencies=prior).pvalue
    )


@pytest.mark.parametrize("field", ["GT", "PL"])
def test_each_trait_uses_its_own_samples(study, field):
    table = study.table.assign(sick=study.table.sick.mask(np.arange(150) % 5 == 0))[::-1][3:]
    pheno = study.write("gaps.tsv", table.to_csv(sep="\t", index=False))
    both = study.scan(pheno=pheno, trait=["height", "sick"], field=field, tests="burden")
    known = table.dropna()
    null = sa.NullModel(known.sick.to_numpy(), known.age.to_numpy(), "binomial")
    data = gene_data(study, field, GENES[0])
    rows = data[known.index] if field == "GT" else data.take(known.index)
    assert list(both.n_samples[:2]) == [147, len(known)]
    assert both.pvalue[1] == pytest.approx(sa.Burden().test(null, rows).pvalue)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("suffix", "index"),
    [(".vcf.gz", None), (".vcf.gz", "tbi"), (".vcf.gz", "csi"), (".bcf", "csi")],
)
def test_format_index_and_threads_change_nothing(study, convert, suffix, index, threads):
    bed = "chr1 2000 3000 c\n1 0 900 a\n1 50 400 a\n1 1400 1500 a\n"
    bed += "2 0 9 empty\n9 0 9 empty\n1 99 100 one\n"
    sets = study.write("mixed.bed", bed)
    geno = convert(study.folder / "cohort.vcf", suffix, index)
    expected = study.scan(sets=sets)
    assert list(expected.n_variants[::4]) == [10, 10, 0, 1]
    assert_frame_equal(study.scan(geno=geno, sets=sets, threads=threads), expected)


def test_an_indexed_set_keeps_each_chromosomes_own_intervals(study, convert):
    records = [chrom + record[1:] for chrom in "12" for record in study.records]
    geno = convert(write_vcf(study.folder / "two.vcf", study.samples, records), ".bcf", "csi")
    sets = study.write("s", "2 0 100 a\n1 900 1200 a\n2 2000 2200 a\n1 0 200 a\n")
    assert study.scan(geno=geno, sets=sets, tests="burden").n_variants[0] == 8


def test_an_index_finds_contigs_that_the_header_omits(study, tool):
    geno = write_vcf(study.folder / "partial.vcf", study.samples, study.records, contigs=["2"])
    tool("bgzip", geno)
    tool("tabix", f"{geno}.gz")
    sets = study.write("s", "2 0 9 empty\nchr1 0 1000 a\n")
    assert list(study.scan(geno=f"{geno}.gz", sets=sets, tests="burden").n_variants) == [0, 10]


def test_unsorted_records_and_undeclared_contigs(study):
    geno = write_vcf(study.folder / "reversed.vcf", study.samples, study.records[::-1], contigs=())
    assert_allclose(study.scan(geno=geno).pvalue, study.scan().pvalue, rtol=1e-6)


@pytest.mark.parametrize("form", ["rs{k}", "chr1:{pos}:A:G", "1:{pos}_A/G"])
def test_set_ids_match_intervals(study, form, caplog):
    rows = [f"{'abc'[k // 10]} {form.format(k=k, pos=100 * k + 100)}" for k in range(30)]
    sets = study.write("genes.setid", "\n".join([*rows, rows[0], "a 1:100:G:A"]))
    assert_allclose(study.scan(sets=sets).pvalue, study.scan().pvalue)
    assert "1 variants of the sets are not in the file ('1:100:G:A')" in caplog.text


def test_frequency_cutoffs_and_the_list_of_variants(study):
    listing = study.folder / "variants.tsv"
    result = study.scan(max_maf="0.1,0.5", tests="burden", variants_out=listing)
    variants, maf = pd.read_csv(listing, sep="\t").query("max_maf == 0.1"), study.calls.mean(0) / 2
    assert list(result.n_variants[:2]) == [(maf[:10] <= 0.1).sum(), 10]
    assert result.mac[1] == study.calls[:, :10].sum()
    assert_allclose(variants.alt_frequency, maf)
    assert list(variants.status) == ["used" if f <= 0.1 else "above max_maf" for f in maf]


def test_every_set_gets_a_row(study):
    def record(place, cell, field="GT"):
        return f"{place} . A G . . . {field} " + " ".join([cell] * 150)

    extra = [record("2 10", "0/0"), record("2 20", "0/3"), record("2 30", "1", "DS")]
    extra += [record("2 40", "0/1"), "X" + study.records[0][1:]]
    geno = write_vcf(study.folder / "odd.vcf", study.samples, study.records + extra)
    bed = "2 9 10 a\n2 19 20 b\n2 29 30 c\n2 39 40 d\n7 0 9 e\n1 0 900 f\nX 0 900 f\n1 0 900 g\n"
    result = study.scan(geno=geno, sets=study.write("odd.bed", bed), tests="sfpca")
    assert list(result.status) == [
        "no polymorphic variants",
        "GT at 2:20: a call names an allele that the record lacks",
        "no variant has GT",
        "the genotypes do not vary once covariates are removed",
        "no variants in the genotype file",
        "the variants lie on several chromosomes",
        "ok",
    ]
    assert list(result.pvalue.isna()) == [True] * 6 + [False]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tests": "ggfr"}, "did you mean 'ggrf'"),
        ({"tests": "ggrf:centred=true"}, "did you mean 'centered'"),
        ({"tests": "ggrf:p=0.5"}, "p must be"),
        ({"tests": "ggrf:p"}, "p=VALUE"),
        ({"trait": "hieght"}, "did you mean 'height'"),
        ({"family": "binomial"}, "trait 'height': y must hold only 0 and 1"),
        ({"family": "gaussian,poisson"}, "one for each trait"),
        ({"field": "GQ"}, "no usable field GQ"),
        ({"frequencies": "mle"}, "not to GT"),
        ({"field": "PL", "frequencies": "INFO/MAF"}, "did you mean 'INFO/AF'"),
        ({"max_maf": "1%"}, "max_maf must be"),
        ({"threads": 0}, "threads must be"),
        ({"geno": "absent.vcf"}, "no such file"),
        ({"pheno": "absent.tsv"}, "cannot read absent.tsv"),
    ],
)
def test_bad_options_are_named(study, changes, message):
    with pytest.raises(sa.InputError, match=message):
        study.scan(**changes)


def test_the_combined_row_follows_each_traits_tests_and_cutoffs(study):
    table = study.scan(trait="height,sick", max_maf="1e-9,0.2,0.5", tests="combined,SKAT-O,burden")
    assert list(table.test[:8]) == [*["SKAT-O", "burden"] * 3, "combined", "SKAT-O"]
    for _, rows in table.groupby(["set", "trait"]):
        assert rows.pvalue.iloc[-1] == pytest.approx(cauchy(rows.pvalue[:-1].dropna()))
        assert rows.n_variants.iloc[-1] == rows.n_variants.max()
    with pytest.raises(sa.InputError, match="no test is named"):
        study.scan(tests="combined")


def test_sampled_pvalues_do_not_depend_on_the_threads(study):
    tables = [study.scan(trait="sick", tests=list(NAMED), threads=count) for count in (1, 3)]
    assert tables[0].method.str.contains("monte-carlo").any()
    assert_frame_equal(*tables, check_exact=True)
