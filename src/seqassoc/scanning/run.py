"""`seqassoc.scan`: guards the outputs, runs the sets not yet done, and writes the tables."""

import shlex
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from seqassoc.errors import InputError
from seqassoc.io.genotypes import Genotypes, genotype_paths
from seqassoc.io.output import check_outputs, table_text, write_text
from seqassoc.io.text import read_text
from seqassoc.log import log, logging_to, record
from seqassoc.pools import Progress, core_count
from seqassoc.scanning import rows
from seqassoc.scanning.identity import identify, run_name
from seqassoc.scanning.inputs import Inputs, input_files, open_genotypes
from seqassoc.scanning.journal import Journal, journal_path
from seqassoc.scanning.options import Names, Options, PathLike, file_names, items
from seqassoc.scanning.shards import Shard, body
from seqassoc.scanning.workers import finished_batches


def scan(
    geno: PathLike | Sequence[PathLike],
    sets: PathLike | None = None,
    pheno: PathLike | None = None,
    trait: Names | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Tests every set against every trait, with one row per set, trait, mask, cut-off and test.

    The arguments are the options of `seqassoc scan`; a list may be a sequence or comma-separated
    text. `out` is optional here, and `scheduler` may be a Dask client.
    """
    checked = Options(geno, sets, pheno, trait, **options)
    with finished_scan(checked) as journal:
        if journal is None:
            out = Path(checked.out or "")
            text = "".join(body(out, with_header=True)) if checked.shard else read_text(out)
            return rows.parse_results(text, out)
        return pd.concat(journal.tables("results"), ignore_index=True)


@contextmanager
def finished_scan(options: Options) -> Iterator[Journal | None]:
    """Gives None if it was asked to resume a scan that had already ended."""
    outputs = Outputs(options)
    outputs.check([*genotype_paths(file_names(options.geno)), *options.files().values()])
    with logging_to(outputs.log), threadpool_limits(1):
        _log_start(options)
        with closing(open_genotypes(options)) as genotypes:
            inputs = input_files(options, genotypes)
            outputs.check([path for paths in inputs.values() for path in paths])
            identity = identify(options, inputs, _version()) if options.out else {}
            if outputs.are_finished(run_name(identity)):
                log.info(f"{options.out} is already complete")
                yield None
                return
            with closing(Journal(outputs.journal, identity, options.resume)) as journal:
                try:
                    _complete(options, genotypes, journal, identity, outputs)
                    yield journal
                except BaseException:
                    if not journal.offsets:
                        journal.remove()
                    raise
                journal.remove()


class Outputs:
    def __init__(self, options: Options) -> None:
        self._options, out = options, options.path("out")
        paths = {"variants": options.path("variants_out"), "results": out}
        self.tables = {part: path for part, path in paths.items() if path}
        self.log = out and out.with_name(f"{out.name}.log")
        self.journal = out and journal_path(out)

    def check(self, inputs: list[Path]) -> None:
        options, beside = self._options, [path for path in (self.log, self.journal) if path]
        check_outputs([*self.tables.values(), *beside], inputs, force=True)
        if options.force or options.resume:
            return
        if self.journal and self.journal.exists():
            raise InputError(f"{self.journal} holds an unfinished scan; use --resume or --force")
        check_outputs([*self.tables.values()], inputs, force=False)

    def are_finished(self, name: str) -> bool:
        """With nothing to resume, the log must show that this same scan wrote the outputs."""
        if not (self._options.resume and self.log and self.journal) or self.journal.exists():
            return False
        lines = self.log.read_text("utf-8", "replace").splitlines()
        endings = [line for line in lines if line.startswith("Finished run ")]
        if all(map(Path.exists, self.tables.values())) and endings[-1:] == [self.ending(name)]:
            return True
        existing = [path for path in self.tables.values() if path.exists()]
        if existing and not self._options.force:
            raise InputError(
                f"cannot resume: {existing[-1]} is not from these inputs and options; "
                "use --force to replace it"
            )
        return False

    def ending(self, name: str) -> str:
        sizes = " and ".join(str(path.stat().st_size) for path in self.tables.values())
        return f"Finished run {name}: {sizes} bytes"


def _complete(
    options: Options,
    genotypes: Genotypes,
    journal: Journal,
    identity: dict[str, str],
    outputs: Outputs,
) -> None:
    numbers = options.shard_numbers()
    shard = Shard(*(numbers or (1, 1)), run_name(identity, of_all_shards=True))
    inputs = Inputs(options, genotypes)
    tester, plan = inputs.tester(), inputs.plan()
    del inputs
    own = shard.sets(len(plan.sets))
    pending = plan.schedule((number for number in own if number not in journal.offsets), genotypes)
    if len(pending) < len(plan.sets):
        log.info(
            f"{len(own)} of {len(plan.sets)} sets are this run's, and {len(pending)} are to do"
        )
    started, hidden = (
        time.perf_counter(),
        None if options.progress is None else not options.progress,
    )
    threads = int(options.threads or core_count())
    batches = finished_batches(tester, plan, pending, threads, options.scheduler)
    bar = Progress(total=len(own), initial=len(own) - len(pending), unit="set", disable=hidden)
    with closing(batches), bar:
        for batch, lines in batches:
            journal.add(batch, lines)
            bar.update(len(batch))
    log.info(f"Tested {len(pending)} sets in {time.perf_counter() - started:.3f} s")
    _log_counts(journal.counts())
    for part, path in outputs.tables.items():
        text = (table_text(some, header=j == 0) for j, some in enumerate(journal.tables(part)))
        write_text(shard.marked(text, part) if numbers else text, path)
    record(outputs.ending(run_name(identity)))


def _version() -> str:
    try:
        return version("seqassoc")
    except PackageNotFoundError:  # built in place
        return "unknown"


def _log_start(options: Options) -> None:
    words = ["seqassoc", "scan"]
    for name, value in options.given().items():
        flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        text = value if isinstance(value, str) else ",".join(map(str, items(value)))
        words += [flag] if isinstance(value, bool) else [flag, text]
    record(f"seqassoc {_version()}, {time.strftime('%Y-%m-%d %H:%M:%S %z')}")
    record(shlex.join(words))


def _log_counts(counts: Counter[str]) -> None:
    """The keys are a heading, a tab and an item, or else a note."""
    by_heading: dict[str, list[str]] = {}
    for key, count in counts.most_common():
        heading, _, item = key.rpartition("\t")
        by_heading.setdefault(heading, []).append(f"{count} {item}")
    for note in by_heading.pop("", []):
        log.warning(note)
    for heading, counted in sorted(by_heading.items()):
        log.info(f"{heading}: {'; '.join(counted)}")
