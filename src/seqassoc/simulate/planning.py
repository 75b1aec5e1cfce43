"""`seqassoc power`: how often each test would find one gene in a planned study."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from seqassoc._arrays import Floats
from seqassoc.errors import InputError, NullModelError, check_choice, check_range
from seqassoc.likelihoods import DEFAULT_ERROR, GenotypeLikelihoods
from seqassoc.pools import run_all
from seqassoc.scanning.options import Names, PathLike, items
from seqassoc.scanning.specs import Spec, combined_label, parse_specs
from seqassoc.simulate import models
from seqassoc.simulate.checks import check_run, check_sequencing
from seqassoc.simulate.effects import Architecture, genetic_values
from seqassoc.simulate.genes import DEFAULT_LENGTH, Gene, Panel, Source, gene_source
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.association import combine
from seqassoc.stats.null_model import NullModel
from seqassoc.stats.region import Region

CALLS = "calls"
MOST_SAMPLES, MOST_READ_SAMPLES, MOST_REPLICATES = 500_000, 50_000, 100_000
# A gene takes far longer to simulate than to test, so each serves several replicates.
_GENES = 40
# A study is drawn from a population this many times its size, or of the least size.
_POPULATION_FACTOR, _LEAST_POPULATION = 2, 4000
_COUNTS = ["rejections", "replicates"]


def power(
    samples: int | str | Sequence[int] = (1000, 2000, 5000),
    depth: float | str | Sequence[float | str] = CALLS,
    tests: Names = "burden:weights=beta,skat,skato,sfpca",
    *,
    alpha: float = 2.5e-6,
    **study: Any,
) -> pd.DataFrame:
    """A row per test, sample size and depth, with its power and the standard error of that.

    The arguments are the options of `seqassoc power`; a list may be a sequence or text.
    """
    check_range("alpha", alpha, 1e-300, 1)
    return rejection_rates(count_rejections(replicate(samples, depth, tests, **study), alpha))


def count_rejections(rows: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """By all columns but `replicate` and `pvalue`."""
    keys = [rows[name] for name in rows.columns if name not in ("replicate", "pvalue")]
    flags = (rows.pvalue <= alpha).groupby(keys, sort=False)
    return flags.agg(rejections="sum", replicates="size").reset_index()


def rejection_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Over the genes. Replicates of one gene are alike, so the genes' spread sets the error."""
    keys = [counts[name] for name in counts.columns if name not in ("gene", *_COUNTS)]
    cells = counts[_COUNTS].groupby(keys, sort=False)
    own, totals, genes = cells.transform("sum"), cells.sum(), cells.size()
    misses = counts.rejections - counts.replicates * own.rejections / own.replicates
    spread = ((misses**2).groupby(keys, sort=False).sum() * genes / (genes - 1)) ** 0.5
    columns = {"power": totals.rejections / totals.replicates, "se": spread / totals.replicates}
    return pd.DataFrame({**columns, "replicates": totals.replicates}).reset_index()


def replicate(
    samples: int | str | Sequence[int],
    depth: float | str | Sequence[float | str],
    tests: Names,
    *,
    family: str = "gaussian",
    effect: float = 0.6,
    cases: float = 0.5,
    prevalence: float | None = None,
    max_maf: float = 0.05,
    error: float = DEFAULT_ERROR,
    replicates: int = 200,
    length: int = DEFAULT_LENGTH,
    resample: PathLike | Sequence[PathLike] | None = None,
    seed: int = 1,
    threads: int | None = None,
    **architecture: Any,
) -> pd.DataFrame:
    """The p-value of every replicate, which is NaN if it could not be tested."""
    sizes, depths = _sizes_and_depths(samples, depth, error)
    check_run(effect, cases, seed, threads)
    check_choice("family", family, models.FAMILIES)
    check_range("replicates", replicates, 2, MOST_REPLICATES, whole=True)
    check_range("max_maf", max_maf, 1e-9, 0.5)
    check_range(
        "prevalence", prevalence := cases if prevalence is None else prevalence, 1e-6, 0.9999
    )
    trait = _Trait(family, Architecture(**architecture), effect, cases, prevalence)
    analysis = _Tests(parse_specs(items(tests)), combined_label(items(tests)), max_maf, error)
    with closing(gene_source(resample, length)) as source:
        study = _Study(source, trait, analysis, sizes, depths, seed)
        jobs = list(enumerate(np.array_split(np.arange(replicates), min(_GENES, replicates))))
        rows = list(chain.from_iterable(run_all(study.run, jobs, threads, "gene")))
    return pd.DataFrame(rows, columns=["gene", "replicate", "test", "samples", "depth", "pvalue"])


def _sizes_and_depths(samples: Any, depth: Any, error: float) -> tuple[list[int], dict[str, Any]]:
    """Each depth is None, or that of the cases and that of the controls."""
    try:
        sizes = sorted({int(str(size)) for size in items(samples)})
        depths = {
            text: None if text == CALLS else [float(x) for x in (text.split("/", 1) * 2)[:2]]
            for text in map(str, items(depth))
        }
    except ValueError:
        sizes = []
    if not sizes or not depths:
        raise InputError(
            f"samples must be whole numbers, and each depth {CALLS}, a number, or as in 10/2 that "
            f"of cases and of controls, not {samples!r} and {depth!r}"
        )
    check_sequencing(chain.from_iterable(filter(None, depths.values())), error)
    name, most = (
        ("samples with reads", MOST_READ_SAMPLES)
        if any(depths.values())
        else ("samples", MOST_SAMPLES)
    )
    for size in sizes:
        check_range(name, size, 10, most)
    return sizes, depths


@dataclass(frozen=True)
class _Trait:
    family: str
    architecture: Architecture
    effect: float
    cases: float
    prevalence: float

    def predictor(self, rng: np.random.Generator, population: Gene) -> Floats:
        effects = self.effect * self.architecture.effects(rng, population.maf())
        values = genetic_values(population.calls, effects, self.architecture.penetrance)
        is_binary = self.family == "binomial"
        return models.with_case_share(values, self.prevalence) if is_binary else values

    def sample(self, rng: np.random.Generator, predictor: Floats, size: int) -> tuple[Any, Floats]:
        """Rows of the population, and their traits."""
        if self.family != "binomial":
            rows = rng.choice(len(predictor), size, replace=size > len(predictor))
            return rows, models.trait(rng, self.family, predictor[rows])
        cases = min(max(round(self.cases * size), 1), size - 1)
        rows = models.case_control(rng, special.expit(predictor), cases, size - cases)
        return rows, np.repeat([1.0, 0.0], [cases, size - cases])


@dataclass(frozen=True)
class _Tests:
    specs: dict[str, Spec]
    combined: str | None
    max_maf: float
    error: float

    def pvalues(
        self, rng: np.random.Generator, gene: Gene, y: Floats, family: str, depths: Any
    ) -> dict[str, float]:
        genotypes = gene.calls
        if depths:
            reads = models.read_counts(
                rng, genotypes.toarray(), np.where(y > 0, *depths), self.error
            )
            genotypes = GenotypeLikelihoods.from_read_counts(*reads, self.error)
        try:
            analysis = Analysis(NullModel(y, family=family), Region(genotypes, gene.positions))
        except NullModelError:
            return dict.fromkeys(filter(None, [*self.specs, self.combined]), np.nan)
        results = {label: spec.test.evaluate(analysis) for label, spec in self.specs.items()}
        if self.combined:
            results[self.combined] = combine(results.values())
        return {label: result.pvalue for label, result in results.items()}


@dataclass(frozen=True)
class _Study:
    source: Source
    trait: _Trait
    tests: _Tests
    sizes: list[int]
    depths: dict[str, Any]
    seed: int

    def __post_init__(self) -> None:
        if self.trait.family != "binomial" and any("/" in label for label in self.depths):
            raise InputError("a depth for cases and one for controls need the binomial family")

    def run(self, job: tuple[int, Any]) -> list[tuple[Any, ...]]:
        number, replicates = job
        size = max(_POPULATION_FACTOR * self.sizes[-1], _LEAST_POPULATION)
        size = self.source.n_samples if isinstance(self.source, Panel) else size
        population = self.source.gene(np.random.default_rng([self.seed, 0, number]), size)
        return [(number, j, *row) for j in replicates.tolist() for row in self._rows(population, j)]

    def _rows(self, population: Gene, number: int) -> Iterator[tuple[str, int, str, float]]:
        predictor = self.trait.predictor(np.random.default_rng([self.seed, 1, number]), population)
        for size in self.sizes:
            rng = np.random.default_rng([self.seed, 2, number, size])
            rows, y = self.trait.sample(rng, predictor, size)
            gene = population.among(rows)
            maf = gene.maf()
            gene = gene.only((maf > 0) & (maf <= self.tests.max_maf))
            for label, depths in self.depths.items():
                pvalues = self.tests.pvalues(rng, gene, y, self.trait.family, depths)
                yield from ((test, size, label, pvalue) for test, pvalue in pvalues.items())
