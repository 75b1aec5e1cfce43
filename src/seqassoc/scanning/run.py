"""`seqassoc.scan`: checks the options, reads the inputs, and spreads the sets over threads."""

import logging
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from seqassoc.errors import InputError
from seqassoc.io.output import check_outputs, write_table
from seqassoc.io.sets import VariantSet, read_sets
from seqassoc.io.text import suggestion
from seqassoc.io.vcf_fields import FIELDS, LIKELIHOOD_FIELDS, Decoder
from seqassoc.io.vcf_file import VcfFile
from seqassoc.io.vcf_sets import Task, set_tasks
from seqassoc.likelihoods import DEFAULT_ERROR, FREQUENCY_METHODS
from seqassoc.scanning.specs import combined_label, parse_tests
from seqassoc.scanning.tester import Outcome, SetTester, results_table, variants_table
from seqassoc.scanning.traits import Trait, fit_trait, read_tables

log = logging.getLogger("seqassoc")

PathLike = str | os.PathLike[str]
Names = str | Sequence[str]


def scan(
    geno: PathLike,
    sets: PathLike,
    pheno: PathLike,
    trait: Names,
    *,
    family: Names | None = None,
    covar: PathLike | None = None,
    covar_cols: Names | None = None,
    field: str | None = None,
    frequencies: str | None = None,
    error: float = DEFAULT_ERROR,
    max_maf: float | str | Sequence[float] | None = None,
    tests: Names = "ggrf,sfpca,joint,burden",
    threads: int | None = None,
    out: PathLike | None = None,
    variants_out: PathLike | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Tests every set against every trait, and returns one row per set, trait, cut-off and test.

    The arguments are the options of `seqassoc scan`; a list may be a sequence or comma-separated
    text. The progress bar shows on a terminal, unless `progress` says otherwise.
    """
    geno, covar = Path(geno), None if covar is None else Path(covar)
    inputs = [
        geno,
        Path(f"{geno}.tbi"),
        Path(f"{geno}.csi"),
        Path(sets),
        Path(pheno),
        covar or geno,
    ]
    check_outputs([Path(path) for path in (out, variants_out) if path], inputs, force=force)
    chosen_tests, cutoffs, threads = (
        parse_tests(_items(tests)),
        _cutoffs(max_maf),
        _threads(threads),
    )
    with closing(VcfFile(geno)) as file:
        samples, decoder = file.samples, _decoder(file, field, frequencies, error)
    variant_sets = read_sets(Path(sets))
    log.info(f"{geno}: {len(samples)} samples, field {decoder.field}; {len(variant_sets)} sets")

    with threadpool_limits(1):
        values, covariates = read_tables(
            Path(pheno), _traits(trait), covar, _items(covar_cols), samples, geno
        )
        tester = SetTester(
            traits=_fit_traits(values, covariates, _items(family)),
            tests=chosen_tests,
            combined=combined_label(_items(tests)),
            cutoffs=cutoffs,
            file_samples=len(samples),
            field_name=decoder.field,
            frequencies=None if decoder.frequency_key else frequencies or "mle",
            list_variants=bool(variants_out),
        )
        with set_tasks(geno, variant_sets, decoder) as tasks:
            outcomes = _run(tester, variant_sets, tasks, threads, progress)

    results = results_table(outcomes)
    if lacking := sum(outcome.without_field for outcome in outcomes):
        log.warning(f"{lacking} variants of the sets have no {decoder.field} and were left out")
    log.info(f"{(results['status'] == 'ok').sum()} of {len(results)} rows have a p-value")
    if variants_out:
        write_table(variants_table(outcomes), Path(variants_out))
    if out:
        write_table(results, Path(out))
    return results


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [] if value is None else list(value) if isinstance(value, Iterable) else [value]


def _traits(value: Names) -> list[str]:
    names = _items(value)
    if not names or len(set(names)) < len(names):
        raise InputError("trait must name one or more different columns")
    return names


def _cutoffs(max_maf: Any) -> Sequence[float | None]:
    try:
        cutoffs = list(dict.fromkeys(map(float, _items(max_maf))))
    except ValueError:
        cutoffs = [-1]
    if not all(0 < cutoff <= 0.5 for cutoff in cutoffs):
        raise InputError(f"max_maf must be above 0 and at most 0.5, not {max_maf!r}")
    return cutoffs or [None]


def _threads(threads: int | None) -> int:
    if threads is None:
        has_affinity = hasattr(os, "sched_getaffinity")
        return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    if not isinstance(threads, int) or threads < 1:
        raise InputError(f"threads must be a whole number from 1 up, not {threads!r}")
    return threads


def _decoder(file: VcfFile, field: str | None, frequencies: str | None, error: float) -> Decoder:
    # htslib reads GT whether or not the header declares it.
    present = [name for name in FIELDS if name in file.declared("FORMAT")] or ["GT"]
    field = field.upper() if field else present[0]
    if field not in present:
        raise InputError(f"{file.path} has no usable field {field}; it has {', '.join(present)}")
    if not 0 <= error < 0.5:
        raise InputError(f"error must be at least 0 and below 0.5, not {error!r}")
    if frequencies and field not in LIKELIHOOD_FIELDS:
        raise InputError(f"frequencies apply to the fields PL, GL and AD, not to {field}")
    if not frequencies or frequencies in FREQUENCY_METHODS:
        return Decoder(field, error)
    known = [*FREQUENCY_METHODS, *(f"INFO/{key}" for key in file.declared("INFO"))]
    if frequencies not in known:
        raise InputError(f"frequencies cannot be {frequencies!r}; {suggestion(frequencies, known)}")
    return Decoder(field, error, frequencies.removeprefix("INFO/"))


def _fit_traits(values: pd.DataFrame, covariates: pd.DataFrame, families: list[Any]) -> list[Trait]:
    count = len(values.columns)
    if len(families) not in (0, 1, count):
        raise InputError("family must be one name, or one for each trait")
    each = families if len(families) == count else (families or [None]) * count
    return [
        fit_trait(values[name], covariates, family)
        for name, family in zip(values.columns, each, strict=True)
    ]


def _run(
    tester: SetTester,
    sets: Sequence[VariantSet],
    tasks: Iterable[Task],
    threads: int,
    progress: bool | None,
) -> list[Outcome]:
    def work(task: Task) -> tuple[int, Outcome]:
        number, read = task
        return number, tester.test(sets[number], read())

    hidden = None if progress is None else not progress
    with closing(_map_in_threads(work, tasks, threads)) as finished:
        outcomes = dict(iter(tqdm(finished, total=len(sets), unit="set", disable=hidden)))
    return [outcomes[number] for number in range(len(sets))]


def _map_in_threads(
    work: Callable[[Any], Any], items: Iterable[Any], threads: int
) -> Generator[Any, None, None]:
    """Takes items only a little ahead of the results, so that few sets are in memory at once."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Any]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= 4 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)
