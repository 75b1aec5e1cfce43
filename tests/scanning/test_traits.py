"""Samples, covariates, conditioning and predictions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import seqassoc as sa
from tests.scanning.formats import usual_sites, write_bed, write_lines


def skat(study, y, covariates, rows=slice(None), columns=slice(10), **options):
    null = sa.NullModel(np.asarray(y)[rows], np.asarray(covariates)[rows], **options)
    return pytest.approx(sa.SKAT().test(null, study.calls[rows, columns]).pvalue)


def test_a_trait_among_others_gives_what_it_gives_alone(study, rng):
    table = study.table.assign(count=rng.poisson(3, 150))
    for name, step in (("height", 7), ("sick", 5), ("count", 7)):
        table[name] = table[name].mask(np.arange(150) % step == 0)
    options = {"pheno": study.write("t", table.to_csv(index=False)), "max_maf": "0.1,0.5"}
    families = {"height": "gaussian", "sick": "binomial", "count": "poisson"}
    together = study.scan(trait=None, family=list(families.values()), **options)
    for name, family in families.items():
        rows = together.query("trait == @name").reset_index(drop=True)
        assert_frame_equal(rows, study.scan(trait=name, family=family, **options), check_exact=True)


def test_categories_given_as_numbers(study):
    centre = np.arange(150) % 3 * 10
    pheno = study.write("t", study.table.assign(centre=centre).to_csv(index=False))
    design = np.column_stack([study.table.age, centre == 10, centre == 20])
    table = study.scan(pheno=pheno, categorical="Centre", tests="skat")
    assert table.pvalue[0] == skat(study, study.table.height, design)


def test_rank_normalisation_leaves_binary_traits_alone(study):
    table = study.scan(trait="height,sick", rank_normalise=True, tests="skat")
    scores = stats.norm.ppf((stats.rankdata(study.table.height) - 3 / 8) / 150.25)
    assert table.pvalue[0] == skat(study, scores, study.table.age)
    assert table.pvalue[1] == skat(study, study.table.sick, study.table.age, family="binomial")


@pytest.mark.parametrize("as_file", [False, True])
def test_conditioning(study, as_file):
    names = study.write("c", "rs0\n1:2500:A:G\n") if as_file else "rs0,1:2500:A:G"
    design = np.column_stack([study.table.age, study.calls[:, [0, 24]]])
    table = study.scan(condition=names, tests="skat", threads=2)
    assert list(table.n_variants) == [9, 10, 9]
    assert table.pvalue[0] == skat(study, study.table.height, design, columns=slice(1, 10))


def test_samples_to_keep_and_remove(study):
    keep = write_lines(study.folder / "k", ((name, name) for name in study.samples[:100]))
    remove = write_lines(study.folder / "r", [["#IID"], *([name] for name in study.samples[:10])])
    table = study.scan(keep=keep, remove=remove, tests="skat")
    assert table.pvalue[0] == skat(study, study.table.height, study.table.age, slice(10, 100))


@pytest.fixture
def families(study):
    """PLINK files in which the IIDs repeat, with the binary trait in the .fam."""
    geno = write_bed(study.folder / "f", study.samples, usual_sites(30), study.calls)
    codes = [0, -9, *(study.table.sick[2:] + 1)]
    rows = ((name, 1, 0, 0, 0, code) for name, code in zip(study.samples, codes, strict=True))
    write_lines(geno.with_suffix(".fam"), rows, " ")
    return geno


def test_the_fam_trait_and_a_table_without_a_header(study, families):
    rows = zip(study.samples, [1] * 150, study.table.age, strict=True)
    covar = write_lines(study.folder / "c", list(rows)[::-1], " ")
    table = sa.scan(families.with_suffix(""), study.folder / "sets.bed", covar=covar, tests="skat")
    assert table.trait[0] == "PHENO1"
    expected = skat(study, study.table.sick, study.table.age, slice(2, None), family="binomial")
    assert table.pvalue[0] == expected


def test_iids_that_repeat_need_their_fids(study, families):
    with pytest.raises(sa.InputError, match="the IIDs there repeat"):
        study.scan(geno=families)


@pytest.fixture
def predicted(study, rng):
    """The predictions of chromosomes 1 and 2, and the options that read them."""
    values = rng.normal(0, 0.3, (2, 150)).round(4)
    rows = [[j + 1, "NA", *values[j, -2::-1]] for j in range(2)]
    names = [f"{name}_{name}" for name in study.samples[::-1]]
    (study.folder / "step1").mkdir()
    write_lines(study.folder / "step1/y.loco", [["FID_IID", *names], *rows], " ")
    listing = write_lines(study.folder / "step1/list", [["height", "y.loco"], ["sick", "y.loco"]])
    sites = [(str(k // 10 + 1), *site[1:]) for k, site in enumerate(usual_sites(30))]
    geno = write_bed(study.folder / "g", study.samples, sites, study.calls)
    sets = study.write("s", "2 0 9999 b\n1 0 9999 a\n3 0 9999 c\n1 0 9999 d\n2 0 9999 d\n")
    return values, {"geno": geno, "sets": sets, "predictions": listing, "tests": "skat"}


def test_predictions_are_an_offset_for_each_chromosome(study, predicted):
    (values, options), rows = predicted, slice(149)
    table, known = study.scan(trait="height,sick", **options), study.table[rows]
    unit = sa.NullModel(known.height, known.age).dispersion ** 0.5
    for j, columns in ((1, slice(10, 20)), (0, slice(10))):
        common, offset = (study.table.age, rows, columns), values[j, rows]
        height, sick = table.pvalue[2 - 2 * j : 4 - 2 * j]
        assert height == skat(study, study.table.height, *common, offset=unit * offset)
        assert sick == skat(study, study.table.sick, *common, family="binomial", offset=offset)
    assert list(table.status[4::2]) == [
        "no predictions for chromosome 3",
        "the variants lie on several chromosomes",
    ]


def test_unusable_predictions(study, predicted):
    with pytest.raises(sa.InputError, match="has no trait 'age'"):
        study.scan(trait="age", covar_cols=None, **predicted[1])
    loco = study.folder / "step1/y.loco"
    loco.write_text(loco.read_text()[:-40])
    with pytest.raises(sa.InputError, match="line 3: expected a chromosome and 150 numbers"):
        study.scan(**predicted[1])


@pytest.mark.parametrize(
    "geno", ["example_3chr.bed", "example_3chr.bgen", "example_3chr_zstd.bgen"]
)
@pytest.mark.parametrize("loco", ["", "_loco"])
def test_regenie_example_runs_as_it_is(reference_data, geno, loco):
    folder = reference_data / "regenie_example"
    files = {"sets": "example_3chr.setlist", "pheno": "phenotype.txt", "covar": "covariates.txt"}
    files |= {"annotations": "example_3chr.annotations", "masks": "example_3chr.masks"}
    files |= {"predictions": "predictions.list"} if loco else {}
    files |= {"samples": "example_3chr.sample"} if "zstd" in geno else {}
    options = {name: folder / file for name, file in files.items()}
    table = sa.scan(
        folder / geno, **options, trait="Y1", max_maf=0.2, tests="acatv:pool_mac=0,skat,burden"
    )
    expected = pd.read_csv(folder / f"expected_Y1{loco}.regenie", sep=" ", skiprows=1)
    table = table.query("status == 'ok'")
    assert list(table.set + "." + table["mask"] + ".0.2") == list(expected.ID)
    assert_allclose(table.pvalue_asymptotic, 10**-expected.LOG10P, rtol=1e-3)
    assert_allclose(table[["beta", "se"]], expected[["BETA", "SE"]], rtol=1e-3)
