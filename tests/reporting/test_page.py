import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import seqassoc as sa
from seqassoc.cli import main

HOSTILE = [
    '<script>alert("x")</script>',
    "$\\frac{$ & <b>",
    "'=1+1",
    "=2",
    "_基因\x01",
    "NA",
    "0010",
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.rows, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.rows += [[]] * (tag == "tr")

    def handle_data(self, data):
        self.text += data
        if self.tags and self.tags[-1][0] in ("td", "th"):
            self.rows[-1].append(data)

    def figures(self):
        """The words in each."""
        sources = (own["src"] for tag, own in self.tags if tag == "img")
        images = (ElementTree.fromstring(base64.b64decode(s.split(",")[1])) for s in sources)
        return ["".join(image.itertext()) for image in images]


@pytest.fixture
def results(study):
    sets = study.write("s", "1 0 1000 a\n1 1000 2000 b\n1 2000 3000 c\n1 5000 6000 empty\n")
    study.scan(sets=sets, tests="burden,skat", out=study.folder / "out.tsv.gz")
    return study.folder / "out.tsv.gz"


def test_the_page_has_the_top_sets_the_figures_and_what_was_skipped(results):
    done = CliRunner().invoke(main, ["report", str(results)])
    page, table = Page(results.with_name("out.html")), sa.read_results(results)
    assert (done.exit_code, done.stdout.strip()) == (0, str(results.with_name("out.html")))
    assert page.rows[1][:3] == ["a", "1:1-1,000", "10"]
    assert [float(x) for x in page.rows[1][4:]] == pytest.approx(list(table.pvalue[:2]), rel=0.05)
    hits = table[table.pvalue <= 0.05 / 6].set.nunique()
    assert f"{hits} of 3 sets reached p ≤ 0.0083" in page.text
    assert page.rows[-1] == [
        "no variants in the genotype file",
        "1",
        "2",
        "'burden', 'skat'",
        "'empty'",
    ]
    manhattan, *quantiles = page.figures()
    assert "Chromosome 1" in manhattan
    for figure, (_, own) in zip(quantiles, table.groupby("test"), strict=True):
        assert f"λ = {sa.plot.inflation(own.pvalue):.2f}" in figure


def test_names_stay_text_and_nothing_is_fetched(study):
    sets = study.write("s", "".join(f"1\t0\t1000\t{name}\n" for name in HOSTILE))
    pheno = study.write("p", study.table.rename(columns={"height": HOSTILE[1]}).to_csv(index=False))
    table = study.scan(sets=sets, pheno=pheno, trait=HOSTILE[1], out=study.folder / "<i>.tsv")
    pd.testing.assert_frame_equal(sa.read_results(study.folder / "<i>.tsv"), table)
    page = Page(sa.report(study.folder / "<i>.tsv"))
    assert [row[0] for row in page.rows[1:]] == HOSTILE
    assert not {"script", "b", "i", "link"} & {tag for tag, _ in page.tags}
    links = [own[key] for _, own in page.tags for key in ("src", "href") if key in own]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert HOSTILE[0] in page.figures()[0]


def test_masks_traits_underflow_and_nothing_to_show(study):
    table = study.scan(trait="height,sick", max_maf="0.1,0.5", tests="burden,combined")
    table.loc[2, ["pvalue", "neg_log10_pvalue"]] = 0, 412.2
    table.loc[table.trait == "sick", ["pvalue", "neg_log10_pvalue", "status"]] = np.nan, np.nan, "x"
    page = Page(sa.report(table, study.folder / "page.html"))
    assert (page.rows[1][2], page.rows[1][-1]) == ("MAF ≤ 0.5", "1e-412")
    assert "No set could be tested" in page.text
    assert "0 sets" in Page(sa.report(table[:0], study.folder / "empty.html")).text


def test_nothing_is_overwritten_by_accident(results):
    page = sa.report(results)
    first = page.read_bytes()
    with pytest.raises(sa.InputError, match="exists"):
        sa.report(results)
    with pytest.raises(sa.InputError, match="one of the inputs"):
        sa.report(results, results, force=True)
    assert sa.report(results, force=True).read_bytes() == first


SAVED = {
    "commas, BOM and CRLF": lambda t: "\ufeff" + t.to_csv(index=False, lineterminator="\r\n"),
    "semicolons": lambda t: t.to_csv(index=False, sep=";", decimal=","),
    "title, other order": lambda t: "My scan\n\n" + t.iloc[:, ::-1].to_csv(index=False, sep="\t"),
    "more columns, other case": lambda t: t.assign(note="é").rename(columns=str.upper).to_csv(),
}


@pytest.mark.parametrize("form", SAVED)
def test_results_saved_by_a_spreadsheet(study, results, form):
    table = sa.read_results(results)
    pd.testing.assert_frame_equal(sa.read_results(study.write("t", SAVED[form](table))), table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "line 9: the row is cut short"),
        (lambda text: text.replace("\t150\t", "\tmany\t"), "line 2: 'many' cannot be 'n_samples'"),
        (lambda text: text.replace("\tpvalue\t", "\tp\t"), "not the results of a scan.*'pvalue'"),
        (lambda text: f"# seqassoc shard 1/2\n{text}", "seqassoc merge"),
    ],
)
def test_unusable_results(study, results, change, message):
    text = sa.read_results(results).to_csv(sep="\t", index=False, na_rep="NA")
    with pytest.raises(sa.InputError, match=message):
        sa.report(study.write("t", change(text)))
