import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from seqassoc import simulate
from tests.oracles.coding import OMEGA
from tests.scanning.formats import usual_sites, write_calls_vcf


def test_the_coalescent_has_linkage_and_many_rare_variants(rng):
    genes = [simulate.Coalescent().gene(rng, 1000) for _ in range(8)]
    maf = np.concatenate([gene.maf() for gene in genes])
    common = [gene.only(gene.maf() > 0.05).calls.toarray() for gene in genes]
    neighbours = np.concatenate(
        [np.corrcoef(g.T).diagonal(1) ** 2 for g in common if g.shape[1] > 1]
    )
    assert all((np.diff(gene.positions, prepend=0, append=10_001) > 0).all() for gene in genes)
    assert 0.3 < np.mean(np.isclose(maf, 0.0005)) < 0.7
    assert neighbours.mean() > 0.2
    # Hardy-Weinberg: two haplotypes make a sample.
    g = np.hstack(common)
    assert (g == 1).mean() == pytest.approx((g.mean(0) * (1 - g.mean(0) / 2)).mean(), rel=0.05)


@pytest.mark.parametrize("samples", [40, 500])
def test_a_panel_gives_whole_samples_of_one_window(tmp_path, rng, samples):
    calls = rng.binomial(2, 0.25, (40, 20))
    path = write_calls_vcf(tmp_path / "p", [f"s{j}" for j in range(40)], usual_sites(20), calls)
    panel = simulate.Panel(path, 1000)
    gene = panel.gene(rng, samples)
    panel.close()
    assert_array_equal(gene.positions, 100 * np.arange(1, 11))
    rows = set(map(tuple, gene.calls.toarray()))
    assert rows in [set(map(tuple, window)) for window in np.hsplit(calls, 2)]


@pytest.mark.parametrize(("model", "shape"), [*zip(["S1", "S2", "S3", "S4"], OMEGA, strict=True)])
def test_effects_follow_the_papers_models(rng, model, shape):
    maf = np.r_[rng.uniform(0.001, 0.02, 40), 0.3, 0]
    effects = simulate.Architecture(model=model, causal=0.5, protective=0.25).effects(rng, maf)
    causal = np.flatnonzero(effects)
    assert (len(causal), (effects < 0).sum(), causal.max() < 40) == (20, 5, True)
    assert np.ptp(np.abs(effects[causal]) / OMEGA[shape](maf[causal])) < 1e-12
    assert np.average(effects[causal] ** 2, weights=maf[causal]) == pytest.approx(1)


def test_clusters_are_runs_of_neighbours(rng):
    for _ in range(20):
        design = simulate.Architecture(causal=0.4, protective=0.5, clustered=True)
        effects = design.effects(rng, np.full(50, 0.01))
        for run in (effects > 0, effects < 0):
            assert (run.sum(), np.ptp(np.flatnonzero(run))) == (10, 9)


@pytest.mark.parametrize(
    ("penetrance", "risks"),
    {
        "additive": [1, 3, 5],
        "multiplicative": [1, 3, 9],
        "dominant": [1, 3, 3],
        "recessive": [1, 1, 3],
    }.items(),
)
def test_penetrance_of_the_minor_allele(penetrance, risks):
    minor = np.array([0, 0, 1, 2])
    values = simulate.genetic_values(np.c_[minor, 2 - minor, minor], np.log([3, 3, 1]), penetrance)
    assert_allclose(np.exp(values), np.square(risks)[minor])


def test_reads_by_group_and_their_errors(rng):
    calls, depths = np.tile([0, 1, 2], (20_000, 1)), np.repeat([1, 10], 10_000)
    ref, alt = simulate.read_counts(rng, calls, depths, error=0.02)
    assert_allclose((ref + alt).reshape(2, -1).mean(axis=1), [1, 10], rtol=0.02)
    assert_allclose(alt.sum(axis=0) / (ref + alt).sum(axis=0), [0.02, 0.5, 0.98], atol=0.004)


def test_case_control_samples_follow_bayes_rule(rng):
    risks = special.expit(simulate.with_case_share(np.repeat([0, 2.0], [90, 10]), 0.05))
    rows = simulate.case_control(rng, risks, 20_000, 30_000)
    assert risks.mean() == pytest.approx(0.05)
    for drawn, chances in ((rows[:20_000], risks), (rows[20_000:], 1 - risks)):
        share = chances[90:].sum() / chances.sum()
        assert stats.binomtest(int((drawn >= 90).sum()), len(drawn), share).pvalue > 1e-3
