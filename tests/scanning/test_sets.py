"""The formats of sets, and masks, weights and filters."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import seqassoc as sa
from tests.scanning.files import write_vcf
from tests.scanning.formats import usual_sites, write_bed, write_calls_vcf

GENES = {"a": range(10), "b": range(10, 20), "c": range(20, 30)}
LABELS = np.array(["lof", "missense(>=1/5)", "syn"])[np.arange(30) % 3]
WEIGHTS = 1 + np.arange(30) / 8


def per_gene(line):
    return "".join(line(name, members) + "\n" for name, members in GENES.items())


def per_variant(line):
    return per_gene(lambda name, members: "\n".join(line(name, k) for k in members))


def spelled(members, form="1:{}:A:G"):
    return " ".join(form.format(100 * k + 100) for k in members)


def saige(weights=False):
    def lines(name, members):
        text = f"{name} var {spelled(members)}\n{name} anno {' '.join(LABELS[members])}"
        return text + f"\n{name} weight {' '.join(map(str, WEIGHTS[members]))}" * weights

    return per_gene(lines)


SET_LIST = per_gene(lambda name, members: f"{name} 1 5 {','.join(f'rs{k}' for k in members)}")
FORMATS = {
    "regenie": SET_LIST,
    "regenie with tabs and chr": SET_LIST.replace(" 1 ", " chr1 ").replace(" ", "\t"),
    "regenie with commas": SET_LIST.replace(" ", ","),
    "saige": saige(),
    "older saige": per_gene(lambda name, members: f"{name} {spelled(members, '1:{}_A/G')}"),
    "rvtests": "a 1:100-500,1:600-1000\nb chr1:1001-1500\nc 1:2100-3000\nb 1:1400-2000\n",
}


@pytest.fixture
def pvalue(study):
    null = sa.NullModel(study.table.height, study.table.age)
    return lambda test, columns: test.test(null, study.calls[:, columns]).pvalue


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("index", [None, "csi"])
def test_each_format_gives_the_same_sets(study, convert, form, index):
    geno = convert(study.folder / "cohort.vcf", ".bcf", index)
    table = study.scan(geno=geno, sets=study.write("s", FORMATS[form]), tests="skat")
    assert list(table.set) == list(GENES)
    assert_allclose(table.pvalue, study.scan(tests="skat").pvalue)


def features(attributes, *rows):
    return "".join(
        f"1\tx\t{kind}\t{a}\t{b}\t.\t+\t.\t{attributes(*more)}\n" for kind, a, b, *more in rows
    )


GTF = "#!genome-build x\n" + features(
    lambda: 'gene_id "G"; transcript_id "t"; gene_name "a b";',
    *[("exon", 200, 400), ("exon", 700, 900), ("CDS", 300, 400), ("CDS", 700, 797)],
    ("stop_codon", 798, 800),
)
GFF3 = features(
    str,
    *[("exon", 200, 400, "Parent=t,u"), ("exon", 700, 900, "Parent=t")],
    *[("CDS", 300, 400, "ID=p;Parent=t"), ("CDS", 700, 800, "ID=p;Parent=t")],
    *[("mRNA", 200, 900, "ID=t;Parent=gene:%47"), ("mRNA", 200, 400, "ID=u;Parent=gene:%47")],
    *[("gene", 200, 900, "ID=gene:%47;Name=a"), ("chromosome", 1, 9999, "ID=chromosome:1")],
)
GENE_MODELS = {
    "gtf": GTF,
    "gtf from a spreadsheet": GTF.replace('"', '""').replace("\tg", '\t"g').replace(";\n", ';"\n'),
    "gff3": f"##gff-version 3\n{GFF3}##FASTA\n>1\nACGT\n",
    "refflat": "G\tt\tchr1\t+\t199\t900\t299\t800\t2\t199,699,\t400,900,\n"
    "G\tu\tchr1\t+\t200\t400\t400\t400\t1\t200,\t400,\n",
}


@pytest.mark.parametrize("form", GENE_MODELS)
@pytest.mark.parametrize(
    ("feature", "columns"),
    [("gene", range(1, 9)), ("exon", [1, 2, 3, 6, 7, 8]), ("cds", [2, 3, 6, 7])],
)
def test_gene_models(study, pvalue, form, feature, columns):
    table = study.scan(sets=study.write("s", GENE_MODELS[form]), feature=feature, tests="skat")
    assert (list(table.set), table.n_variants[0]) == (["G"], len(columns))
    assert table.pvalue[0] == pytest.approx(pvalue(sa.SKAT(), columns))


def test_a_gene_on_two_contigs_is_two_sets(study):
    rows = GENE_MODELS["refflat"].replace("u\tchr1", "u\tchrX")
    assert list(study.scan(sets=study.write("s", rows), tests="skat").set) == ["G:chr1", "G:chrX"]


@pytest.mark.parametrize(("size", "step"), [(1000, None), (450, 150), (30, 70)])
def test_sliding_windows(study, size, step):
    table = study.scan(sets=None, window=size, step=step, tests="burden", threads=2)
    starts, positions = np.arange(0, 3000, step or size)[:, None], 100 * np.arange(1, 31)
    counts = ((starts < positions) & (positions <= starts + size)).sum(axis=1)
    assert list(table.n_variants) == list(counts[counts > 0])
    assert list(table.start) == list(starts[counts > 0, 0] + 1)


@pytest.fixture(params=["regenie", "annotations alone", "saige"])
def annotated(request, study):
    if request.param == "saige":
        return {"sets": study.write("g", saige()), "masks": "lof,missense(>=1/5):lof"}
    return {
        "sets": study.write("s", SET_LIST) if request.param == "regenie" else None,
        "annotations": study.write("n", per_variant(lambda name, k: f"rs{k} {name} {LABELS[k]}")),
        "masks": study.write(
            "m", "lof lof\nmissense(>=1/5):lof missense(>=1/5),lof\nother unknown\n"
        ),
    }


@pytest.mark.parametrize("field", ["GT", "PL"])
def test_masks_times_cutoffs_are_separate_scans_in_one(study, annotated, field):
    options = {"field": field, "trait": "height,sick", "tests": "ggrf,sfpca,skato"}
    table = study.scan(**annotated, **options, max_maf="0.12,0.5")
    assert list(table["mask"].unique()) == ["lof", "missense(>=1/5):lof"]
    for (mask, cutoff), rows in table.groupby(["mask", "max_maf"]):
        listed = per_variant(lambda name, k, mask=mask: f"{name} rs{k}" * (LABELS[k] in mask))
        alone = study.scan(sets=study.write("alone", listed), max_maf=cutoff, **options)
        for column in ("n_variants", "mac", "mac_cases", "pvalue"):
            assert_allclose(rows[column], alone[column], rtol=1e-6)


def test_unannotated_variants_and_domains(study):
    notes = study.write("n", "rs0 a head lof\nrs1 a head syn\nrs2 a tail lof\nrs3 a tail lof\n")
    masks = study.write("m", "M lof\nrest NULL\n")
    table = study.scan(
        sets=study.write("s", SET_LIST), annotations=notes, masks=masks, tests="skat"
    )
    counts = dict(zip(table["mask"], table.query("set == 'a'").n_variants, strict=False))
    assert counts == {"M": 3, "rest": 6, "head.M": 1, "head.rest": 0, "tail.M": 2, "tail.rest": 0}
    assert table.query("set == 'b'").status.tolist() == ["no variants in the mask", "ok"]


@pytest.mark.parametrize("source", ["saige", "file", "column", "gmmat"])
def test_weights_replace_the_default_ones(study, pvalue, source):
    weights = WEIGHTS[:10]
    if source == "gmmat":
        weights = weights * 25 * (1 - study.calls[:, :10].mean(axis=0) / 2) ** 24
    texts = {
        "saige": ("sets", saige(weights=True)),
        "file": ("weights", per_variant(lambda name, k: f"rs{k} {WEIGHTS[k]}")),
        "column": ("annotations", per_variant(lambda name, k: f"rs{k} {name} x {WEIGHTS[k]}")),
        "gmmat": (
            "sets",
            per_variant(lambda name, k: f"{name} 1 {100 * k + 100} A G {WEIGHTS[k]}"),
        ),
    }
    options = {"sets": None, "weights_col": 4} if source == "column" else {}
    options[texts[source][0]] = study.write("w", texts[source][1])
    table = study.scan(**options, tests="skat,burden,ggrf,skat:weights=beta,joint")
    tests = sa.SKAT(weights), sa.Burden(weights), sa.GGRF(1, weights**2), sa.SKAT(), sa.JointScore()
    assert_allclose(table.pvalue[:5], [pvalue(test, slice(10)) for test in tests])


def test_every_variant_is_listed_with_its_fate(study):
    calls = study.calls[:, :10].astype(float)
    calls[:, :4] = np.arange(150)[:, None] < [0, 1, 60, 9]
    calls[100:, 3], calls[:, 4] = np.nan, np.arange(150) % 30 == 0
    geno = write_calls_vcf(study.folder / "g", study.samples, usual_sites(10), calls)
    geno.write_text(geno.read_text().replace("rs5\tA\tG\t.\t.", "rs5\tA\tG\t.\tlow"))
    notes = "".join(f"rs{k} a {'syn' if k == 9 else 'lof'}\n" for k in [*range(10), 77])
    out, listing = study.folder / "out.tsv", study.folder / "variants.tsv"
    options = {
        "sets": None,
        "annotations": study.write("n", notes),
        "masks": "lof",
        "tests": "skat",
    }
    options |= {"extract": study.write("e", "".join(f"rs{k}\n" for k in range(10) if k != 6))}
    options |= {"exclude": study.write("x", "1:800:A:G\n"), "condition": "rs8", "pass_only": True}
    options |= {"min_mac": 2, "max_maf": 0.1, "max_missing": 0.2}
    assert study.scan(geno=geno, out=out, variants_out=listing, **options).n_variants[0] == 1
    fates = pd.read_csv(listing, sep="\t").set_index("variant").status
    assert list(fates[[f"rs{k}" for k in [*range(10), 77]]]) == [
        *("monomorphic", "below min_mac", "above max_maf", "above max_missing", "used"),
        *("failed FILTER", "not extracted", "excluded", "conditioned on", "not in the mask"),
        "not in the genotype file",
    ]
    log = (study.folder / "out.tsv.log").read_text()
    assert all(f"1 {fate}" in log for fate in fates)


def test_singletons_and_frequencies_from_elsewhere(study):
    calls = (np.arange(150)[:, None] < [1, 2, 149, 30]) * np.array([1, 1, 2, 1])
    calls[149, 2] = 1
    geno = write_bed(study.folder / "g", study.samples, usual_sites(4), calls)
    table = study.scan(geno=geno, max_maf="singleton,0.01", tests="skat")
    assert (list(table.n_variants[:2]), table.max_maf[0]) == ([2, 3], pytest.approx(1 / 300))
    for text in (
        "rs0 0.2\nrs1 0.2\nrs3 0.999 0\n",
        "#CHROM ID ALT_FREQS\n1 rs0 0.2\n1 rs1 0.2\n1 rs3 1\n",
    ):
        options = {"frequency_file": study.write("f", text + "\n"), "max_maf": 0.01}
        if "rs3 0.999 0" in text:
            options["frequency_file"] = study.write("f", text.replace("0.2\n", "0.2 0\n"))
        assert study.scan(geno=geno, **options).mac[0] == 31


def test_only_substitutions_match_with_their_alleles_swapped(study):
    sites = [("1", 100, ".", "A", "G"), ("1", 200, ".", "A", "AT"), ("1", 300, ".", "A", "AT")]
    geno = write_bed(study.folder / "g", study.samples, sites, study.calls[:, :3])
    sets = study.write("s", "a 1:100:G:A\nb 1:200:AT:A\nc 1:300:A:AT\n")
    assert list(study.scan(geno=geno, sets=sets, tests="skat").n_variants) == [1, 0, 1]


@pytest.mark.parametrize("index", [None, "csi"])
def test_ids_pick_alleles_and_records_at_one_position(study, convert, rng, index):
    cells = [" ".join(rng.choice(["0/0", "0/1", "0/2"][:n], 150)) for n in (3, 2, 2)]
    heads = ["1 5 1:5:A:G;both A C,G", "1 5 first A T", "1 5 second A T"]
    records = [f"{head} . . . GT {row}" for head, row in zip(heads, cells, strict=True)]
    geno = convert(write_vcf(study.folder / "m.vcf", study.samples, records), ".bcf", index)
    table = study.scan(
        geno=geno, sets=study.write("s", "a second\nb 1:5:A:G\nc both\n"), tests="skat"
    )
    assert list(table.mac) == [
        cells[2].count("1"),
        cells[0].count("2"),
        150 - cells[0].count("0/0"),
    ]


def test_a_list_of_sets_to_keep(study):
    table = study.scan(extract_sets=study.write("k", "c\nz\na\n"))
    assert_frame_equal(table, study.scan().query("set != 'b'").reset_index(drop=True))


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"sets": "a var rs1 rs2\na anno lof\n"}, {}, "line 2: expected a set's var line"),
        ({"sets": "a var rs1\na weight -1\n"}, {}, "line 2: expected a set's var line"),
        ({"sets": saige()}, {"masks": "lof,synn"}, "did you mean 'syn'"),
        ({"sets": SET_LIST}, {"masks": "lof"}, "masks need annotations"),
        ({"sets": SET_LIST, "annotations": "rs1 a x\nrs1 a y\n"}, {}, "line 2: 'rs1' already has"),
        ({"sets": SET_LIST, "annotations": "rs1 z x\n"}, {}, r"no set of .*'z'.* among .*'a'"),
        ({"sets": SET_LIST, "annotations": "rs1 a x\n"}, {"weights_col": 4}, "has 3 columns"),
        (
            {"sets": SET_LIST, "annotations": "rs1 a x 1,500\n"},
            {"weights_col": 4},
            "line 1: expected 4",
        ),
        ({"sets": SET_LIST + "Total 4\n"}, {}, "line 4: expected a set name, a chromosome"),
        ({"annotations": "rs1 a x\n"}, {}, "annotations go with sets that name"),
        ({"weights": "rs1 x\n"}, {}, "line 1: expected a variant and a weight"),
        ({"extract": "snp1\n"}, {}, r"no variant of .*'snp1'.* is in .*'rs0'"),
        ({}, {"sets_format": "gff"}, "did you mean 'gff3'"),
        ({}, {"feature": "exon"}, "applies to GTF"),
        ({}, {"window": 100}, "either sets"),
        ({}, {"condition": "rs1,rs99"}, "cannot condition on 'rs99'"),
    ],
)
def test_unusable_input_is_named(study, files, options, message):
    paths = {name: study.write(name, text) for name, text in files.items()}
    with pytest.raises(sa.InputError, match=message):
        study.scan(**paths, **options)


def test_a_set_past_the_limits_gets_a_status(study, monkeypatch):
    bed = write_bed(study.folder / "g", study.samples, usual_sites(30), study.calls)
    sets = study.write("s", "1 0 3000 large\n1 0 100 small\n")
    for module in ("variants", "plink"):
        monkeypatch.setattr(f"seqassoc.io.{module}.MAX_VALUES", 400)
    for options in ({"geno": bed}, {}, {"field": "PL"}):
        large, small = study.scan(sets=sets, tests="skat", **options).status
        assert (large[:9], small) == ("too large", "ok")
