"""Sets, masks, weights and lists of samples, as spreadsheets save them."""

import gzip

import pandas as pd
import pytest

import seqassoc as sa

TABLES = {
    "sets": pd.DataFrame(
        {"chrom": "chr1", "start": [0, 900], "end": [900, 3000], "name": ["é", "b"]}
    ),
    "sets of IDs": pd.DataFrame({"SetID": [*"aab"], "SNP": ["rs1", "rs2", "1:900:A:G"]}),
    "weights": pd.DataFrame({"variant": ["rs1", "rs2", "rs15"], "weight": [0.5, 1.25, 2]}),
    "frequency_file": pd.DataFrame({"variant": ["rs1", "rs2"], "AF": [0.45, 0.001]}),
    "keep": pd.DataFrame({"FID": "0", "IID": [*(f"{j:04d}" for j in range(70)), "1e5"]}),
}
FORMS = {
    "header": lambda t: t.to_csv(sep="\t", index=False),
    "spaces": lambda t: t.to_string(index=False),
    "commas": lambda t: t.to_csv(index=False, header=False),
    "quotes, BOM and CRLF": lambda t: (
        "\ufeff" + t.to_csv(index=False, quoting=1, lineterminator="\r\n")
    ),
    "semicolons": lambda t: t.to_csv(sep=";", decimal=",", index=False) + ";" * (t.shape[1] - 1),
    "title and blank rows": lambda t: (
        "Étude, 2026\n\n" + t.to_csv(sep=";", index=False, lineterminator="\n\n")
    ),
    "other columns": lambda t: t.assign(note="x").iloc[:, ::-1].to_csv(index=False),
    "other case": lambda t: t.rename(columns=str.swapcase).to_csv(sep="\t", index=False),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", TABLES)
def test_each_form_gives_the_clean_result(study, name, form):
    clean = study.write("clean", TABLES[name].to_csv(sep="\t", index=False, header=False))
    saved = study.write("saved.gz", gzip.compress(FORMS[form](TABLES[name]).encode()))
    tables = (
        study.scan(tests="burden", max_maf=0.4, **{name.split()[0]: path})
        for path in (clean, saved)
    )
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize("mark", ";,")
def test_annotations_and_masks(study, mark):
    texts = {"annotations": "rs1 a lof\nrs2 a mis\nrs3 a syn\n", "masks": "M1 lof\nM2 lof mis\n"}
    files = {name: study.write(name, text.replace(" ", mark)) for name, text in texts.items()}
    assert list(study.scan(sets=None, tests="burden", **files).n_variants) == [1, 2]


def test_what_is_ambiguous_or_unmatched_is_named(study, caplog):
    with pytest.raises(sa.InputError, match="w, line 1: expected a variant and a weight"):
        study.scan(weights=study.write("w", "rs1\t1,250\n"))
    with pytest.raises(sa.InputError, match="s, line 1: expected BED"):
        study.scan(sets=study.write("s", "My list of genes\n1 0 900 a\n1 900 3000 b\n"))
    study.scan(remove=study.write("r", "0001\n10\n"))
    assert "1 samples lack genotypes ('10')" in caplog.text
