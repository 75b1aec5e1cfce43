"""Files as people save them give the clean file's result, or a message with the cause."""

import gzip
import os

import numpy as np
import pytest
from numpy.testing import assert_allclose

import seqassoc as sa
from tests.scanning.files import write_vcf


def csv(table, sep="\t", **options):
    return table.to_csv(sep=sep, index=False, **options)


def pvalues(study, **changes):
    return study.scan(tests="joint", **changes).pvalue


SAVED = {
    "spaces": lambda t: t.to_string(index=False),
    "commas and quotes": lambda t: csv(t, ",", quoting=2),
    "semicolons": lambda t: csv(t, ";", decimal=","),
    "tabs and decimal commas": lambda t: csv(t, decimal=","),
    "BOM and CRLF": lambda t: "\ufeff" + csv(t, lineterminator="\r\n"),
    "title and blank rows": lambda t: "Étude, 2026\n\n" + csv(t).replace("\n", "\n\t\t\n\n"),
    "other case": lambda t: csv(t.rename(columns=str.title)),
    "PLINK 2 header": lambda t: "#" + csv(t.assign(FID="f")[["FID", *t.columns]]),
    "other order": lambda t: csv(t.iloc[::-1, ::-1]),
}


@pytest.mark.parametrize("form", SAVED)
def test_phenotype_forms(study, form):
    assert_allclose(
        pvalues(study, pheno=study.write("t", SAVED[form](study.table))), pvalues(study)
    )


def test_gzip_and_a_covariate_file(study):
    covar = study.write("c.tsv.gz", gzip.compress(csv(study.table[["IID", "age"]][::-1]).encode()))
    assert_allclose(pvalues(study, covar=covar, covar_cols=None), pvalues(study))


def test_samples_named_by_family_and_individual(study):
    geno = write_vcf(study.folder / "f.vcf", [f"{s}_1" for s in study.samples], study.records)
    pheno = study.write("t", csv(study.table.assign(FID=study.table.IID, IID="1")))
    assert_allclose(pvalues(study, geno=geno, pheno=pheno), pvalues(study))


@pytest.mark.parametrize("codes", [(1, 2), ("Control", "case"), ("no", "yes")])
@pytest.mark.parametrize("missing", ["NA", "", ".", "-9"])
def test_binary_codes_and_missing_values(study, codes, missing):
    table = study.table.assign(sick=[missing] + [codes[y] for y in study.table.sick[1:]])
    expected = study.scan(
        pheno=study.write("a", csv(study.table[1:])), trait="sick", tests="burden"
    )
    result = study.scan(pheno=study.write("b", csv(table)), trait="sick", tests="burden")
    assert_allclose(result.beta, expected.beta)


def test_minus_nine_among_nearby_values_is_a_value(study, caplog):
    table = study.table.assign(height=np.arange(150) - 20)
    assert study.scan(pheno=study.write("t", csv(table))).n_samples[0] == 150
    assert "-9 in column 'height' is read as a value" in caplog.text


def test_text_covariates_are_categories(study):
    site = np.array(["Köln", "Lyon", "Oslo"])[np.arange(150) % 3]
    pheno = study.write(
        "t", csv(study.table.assign(site=site, a=site == "Lyon", b=1 * (site == "Oslo")))
    )
    expected = pvalues(study, pheno=pheno, covar_cols="a,b")
    assert_allclose(pvalues(study, pheno=pheno, covar_cols="site"), expected)


REFUSED = {
    "line 2: '5o' in column 'age' is not a number": lambda t: csv(t.assign(age=["5o", *t.age[1:]])),
    "line 2: '1,234' could have a decimal comma": lambda t: csv(
        t.assign(age=["1,234"] + [7] * 149)
    ),
    "line 152: '0003' is a sample that already": lambda t: csv(t) + "0003\t1\t1\t1\n",
    "line 152: fewer values": lambda t: csv(t, " ") + "0003 1\n",
    "in line 152, saw 5": lambda t: csv(t) + "x\t1\t1\t1\t1\n",
    r"no sample of .*'s0000'.* is in .*'0000'": lambda t: csv(t.assign(IID="s" + t.IID)),
    "more than one column 'age'": lambda t: csv(t.rename(columns={"sick": "age"})),
    "column 'age' has no value": lambda t: csv(t.assign(age="NA")),
    "could be counts": lambda t: csv(t.assign(height=np.arange(150) % 3)),
    "do not say who is a case": lambda t: csv(t.assign(height=["tall", "short"] * 75)),
    "not UTF-8": lambda t: csv(t).encode("utf-16"),
    "is empty": lambda t: "",
}


@pytest.mark.parametrize("message", REFUSED)
def test_unusable_phenotypes(study, message):
    with pytest.raises(sa.InputError, match=message):
        study.scan(pheno=study.write("t", REFUSED[message](study.table)))


def test_bed_headers_blocks_and_unnamed_rows(study):
    bed = "track name=x\n# note\nchrom start end name\n1 100 300\n"
    bed += "1\t0\t3000\ttwo exons\t0\t+\t0\t0\t0\t2\t250,100,\t0,2900,\n"
    result = study.scan(sets=study.write("s", bed), tests="burden")
    assert list(zip(result.set, result.n_variants, strict=True)) == [
        ("1:101-300", 2),
        ("two exons", 3),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0 5 a\n1 9 5 b\n", "line 2: expected BED"),
        ("a rs1\nb\n", "line 2: expected a set name"),
        ("scaffold9 0 5 a\n", r"no chromosome of the sets \('scaffold9'\) is in .*\('1', "),
        ("a snp1\n", r"no variant of the sets \('snp1'\) is in .*'rs0'"),
        ("\n", "lists no sets"),
    ],
)
def test_unusable_sets(study, text, message):
    with pytest.raises(sa.InputError, match=message):
        study.scan(sets=study.write("s", text))


@pytest.mark.parametrize(
    ("suffix", "index"), [(".vcf.gz", None), (".vcf.gz", "tbi"), (".bcf", "csi")]
)
@pytest.mark.parametrize("damage", ["truncated", "damaged"])
def test_a_damaged_file_never_gives_a_shorter_result(study, convert, suffix, index, damage):
    records = [record.replace("1 ", f"{chrom} ", 1) for chrom in "12X" for record in study.records]
    geno = convert(write_vcf(study.folder / "long.vcf", study.samples, records), suffix, index)
    data, written = geno.read_bytes(), geno.stat().st_mtime
    middle = len(data) // 2
    geno.write_bytes(
        data[:-28] if damage == "truncated" else data[:middle] + b"x" * 9 + data[middle + 9 :]
    )
    os.utime(geno, (written, written))
    with pytest.raises(sa.InputError, match=damage):
        study.scan(geno=geno, sets=study.write("s", "1 0 9999 a\n2 0 9999 b\nX 0 9999 c\n"))


def test_an_index_that_fits_but_is_older_than_its_file_is_not_used(study, convert, caplog):
    geno = convert(study.folder / "cohort.vcf", ".bcf", "csi")
    os.utime(f"{geno}.csi", (0, 0))
    assert_allclose(pvalues(study, geno=geno), pvalues(study))
    assert "the whole file is read" in caplog.text


def test_a_malformed_record_or_another_format_is_refused(study):
    geno = write_vcf(
        study.folder / "v.vcf", study.samples, [study.records[0], study.records[1][:400]]
    )
    with pytest.raises(sa.InputError, match="malformed record at 1:200"):
        study.scan(geno=geno)
    with pytest.raises(sa.InputError, match="not a VCF or BCF"):
        study.scan(geno=study.folder / "pheno.tsv")
