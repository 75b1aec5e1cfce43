import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import seqassoc as sa


@pytest.fixture
def ax():
    return Figure().subplots()


def test_inflation_is_the_factor_on_the_statistics(rng):
    pvalues = stats.chi2.sf(1.3 * rng.chisquare(1, 40_001), 1)
    assert sa.plot.inflation([*pvalues, np.nan]) == pytest.approx(1.3, rel=0.04)


def test_qq_has_the_sorted_pvalues_and_the_band_of_their_ranks(rng, ax):
    pvalues = rng.random(300)
    sa.plot.qq(pvalues, ax)
    assert_allclose(10 ** -ax.lines[1].get_ydata(), np.sort(pvalues)[::-1])
    assert_allclose(10 ** -ax.lines[1].get_xdata(), np.arange(300, 0, -1) / 301)
    x, y = ax.collections[0].get_paths()[0].vertices.T
    assert_allclose(np.unique(10 ** -y[x == x.max()]), stats.beta.ppf([0.025, 0.975], 1, 300))


def test_manhattan_orders_chromosomes_and_takes_each_sets_best(ax):
    chroms = ["chr10", "chrX", "chr2", "chr2", None]
    rows = {"set": [*"abccd"], "chrom": chroms, "neg_log10_pvalue": [1, 2, 3, 9, 4]}
    sa.plot.manhattan(pd.DataFrame(rows).assign(start=100, end=200, test="skat"), ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["2", "10", "X"]
    assert [line.get_ydata()[0] for line in ax.lines] == [9, 1, 2, 2]
    assert [text.get_text() for text in ax.texts] == ["c"]


@pytest.mark.parametrize("field", ["GT", "PL"])
@pytest.mark.parametrize("trait", ["height", "sick"])
def test_a_set_from_files_gives_the_scans_result_and_its_figures(study, ax, field, trait):
    options = study.options(
        field=field, trait=trait, max_maf=0.15, keep=study.write("k", "\n".join(study.samples[9:]))
    )
    null, genotypes, positions, variants = sa.read_set("b", **options)
    result = sa.SFPCA().test(null, genotypes, positions)
    assert result.pvalue == pytest.approx(sa.scan(**options | {"tests": "sfpca"}).pvalue[1])
    assert variants == [f"rs{position // 100 - 1}" for position in positions]

    x, z = sa.plot.gene(null, genotypes, positions, ax).collections[1].get_offsets().T
    singles = [sa.Burden(one).test(null, genotypes) for one in np.eye(len(x))]
    assert_allclose(x, positions)
    assert_allclose(2 * stats.norm.sf(np.abs(z)), [one.pvalue for one in singles], rtol=0.1)
    assert_allclose(np.sign(z), np.sign([one.beta for one in singles]))
    curves = sa.plot.components(result, positions, Figure().subplots()).lines
    assert_allclose(np.transpose([line.get_ydata() for line in curves]), result.components[:, :4])


def test_what_cannot_be_read_or_drawn_is_named(study, ax):
    with pytest.raises(sa.InputError, match="no set 'B'; did you mean 'b'"):
        sa.read_set("B", **study.options())
    null, nothing = sa.NullModel(study.table.height), np.zeros((150, 3))
    with pytest.raises(ValueError, match="no polymorphic"):
        sa.plot.gene(null, nothing, ax=ax)
    with pytest.raises(ValueError, match="no polymorphic"):
        sa.plot.components(sa.SFPCA().test(null, nothing), ax=ax)


def test_results_read_well_and_make_a_table(study):
    null = sa.NullModel(study.table.height)
    results = [test.test(null, study.calls) for test in (sa.Burden(), sa.SFPCA())]
    table = pd.concat([result.to_frame() for result in results])
    assert list(table.pvalue) == [result.pvalue for result in results]
    assert {"beta", "smoothing"} < set(table) and "components" not in table  # noqa: PT018
    assert repr(results[0]).startswith(f"BurdenResult(pvalue={results[0].pvalue:.4g}, statistic=")
    failed = sa.SKAT().test(null, 0 * study.calls)
    assert repr(failed) == "Result(n_variants=0, status='no polymorphic variants')"
