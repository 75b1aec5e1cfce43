"""Resuming, shards, workers and clusters all end with the same file."""

import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import seqassoc as sa
from seqassoc.cli import main
from seqassoc.scanning.tester import SetTester
from tests.scanning.formats import usual_sites, write_bed


@pytest.fixture(params=["bed", "vcf"])
def options(request, study):
    """Overlapping sets, in another order than the file's."""
    bed = write_bed(study.folder / "g", study.samples, usual_sites(30), study.calls)
    starts = [700 * j % 2500 for j in range(25)]
    sets = study.write("s", "".join(f"1 {a} {a + 600} ={a}\n" for a in starts))
    geno = bed if request.param == "bed" else study.folder / "cohort.vcf"
    return study.options(geno=geno, sets=sets, trait="height,sick", tests="burden,skat")


def outputs(folder, name):
    return {"out": folder / f"{name}.tsv", "variants_out": folder / f"{name}.variants.gz"}


def contents(paths):
    return [path.read_bytes() for path in paths.values()]


@pytest.fixture
def whole(study, options):
    sa.scan(**options, **(paths := outputs(study.folder, "whole")))
    return contents(paths)


def command(options, *flags):
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return [sys.executable, "-m", "seqassoc", "scan", *arguments, *flags]


def stop_at(monkeypatch, count):
    """Returns the list of the sets that get tested."""
    tested, test = [], SetTester.test

    def counting(self, task):
        if len(tested) == count:
            raise KeyboardInterrupt
        tested.append(task.number)
        return test(self, task)

    monkeypatch.setattr(SetTester, "test", counting)
    return tested


@pytest.fixture
def stopped(study, options, monkeypatch):
    paths = outputs(study.folder, "run")
    with monkeypatch.context() as patch:
        stop_at(patch, 10)
        with pytest.raises(KeyboardInterrupt):
            sa.scan(**options, **paths)
    assert not any(path.exists() for path in paths.values())
    return paths


@pytest.mark.parametrize("torn", [0, 7])
def test_resuming_does_only_what_is_left(study, options, whole, stopped, monkeypatch, torn):
    journal = study.folder / "run.tsv.partial"
    os.truncate(journal, journal.stat().st_size - torn)
    tested = stop_at(monkeypatch, 99)
    table = sa.scan(**options, **stopped, resume=True)
    assert (len(tested), contents(stopped), journal.exists()) == (15 + bool(torn), whole, False)
    assert_frame_equal(sa.scan(**options, **stopped, resume=True), table, rtol=1e-9)
    assert len(tested) == 15 + bool(torn)
    with pytest.raises(sa.InputError, match="not from these inputs and options"):
        sa.scan(**options, **stopped, max_maf=0.1, resume=True)


def test_resuming_another_run_is_refused_and_harms_nothing(study, options, whole, stopped):
    with pytest.raises(sa.InputError, match="use --resume or --force"):
        sa.scan(**options, **stopped)
    with pytest.raises(sa.InputError, match="another --max-maf"):
        sa.scan(**options, **stopped, max_maf=0.1, resume=True)
    for name in ("pheno", "geno"):
        data = options[name].read_bytes()
        options[name].write_bytes(data[:-2] + bytes([data[-2] ^ 1]) + data[-1:])
        with pytest.raises(sa.InputError, match=f"another --{name}"):
            sa.scan(**options, **stopped, resume=True)
        options[name].write_bytes(data)
    sa.scan(**{**options, "threads": 2}, **stopped, resume=True)
    assert contents(stopped) == whole


def test_a_killed_command_leaves_no_worker_and_resumes(study):
    slow = study.options(trait="height,sick", window=500, step=10, threads=2)
    del slow["sets"]
    out, journal = study.folder / "out.tsv", study.folder / "out.tsv.partial"
    with subprocess.Popen(command(slow, f"--out={out}"), stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 5000):
            time.sleep(0.005)
        process.kill()
        process.communicate(timeout=30)  # the pipe stays open while any worker lives
    assert (process.returncode, out.exists()) == (-signal.SIGKILL, False)
    subprocess.run(command(slow, f"--out={out}", "--resume"), check=True, capture_output=True)
    sa.scan(**slow, out=study.folder / "whole.tsv")
    assert out.read_bytes() == (study.folder / "whole.tsv").read_bytes()


def test_a_write_that_fails_is_an_error_and_can_be_resumed(study, options, whole):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    paths = outputs(study.folder, "run")
    done = subprocess.run(
        command(options | paths), preexec_fn=limit_files, capture_output=True, text=True
    )
    assert (done.returncode, paths["out"].exists()) == (1, False)
    assert done.stderr.splitlines()[-1].startswith(f"Error: cannot write {paths['out']}.partial")
    sa.scan(**options, **paths, resume=True)
    assert contents(paths) == whole


def test_the_log_tells_the_version_options_and_losses(study):
    pheno = study.write("my traits.csv", study.table[5:].assign(age=[None, *range(144)]).to_csv())
    study.scan(pheno=pheno, max_maf=0.1, out=study.folder / "out.tsv")
    first, second, *rest = (study.folder / "out.tsv.log").read_text().splitlines()
    assert first.startswith("seqassoc ")
    assert f"--pheno '{pheno}' --trait height --max-maf 0.1" in second
    used = (study.calls[6:].mean(axis=0) <= 0.2).sum()
    for text in (
        "150 samples",
        "5 genotyped samples are not in",
        "1 samples are left out",
        f"{used} used",
    ):
        assert any(text in line for line in rest)


@pytest.mark.parametrize("count", [1, 3, 27])
def test_shards_merge_into_the_whole(study, options, whole, count):
    shards = [outputs(study.folder, f"shard{j}") for j in range(count)]
    for j, paths in enumerate(shards, 1):
        sa.scan(**options, **paths, shard=f"{j}/{count}")
    for part, path in (merged := outputs(study.folder, "merged")).items():
        sa.merge([paths[part] for paths in shards[::-1]], path)
    assert merged["out"].read_bytes() == whole[0]
    tables = [
        pd.read_csv(study.folder / f"{name}.variants.gz", sep="\t") for name in ("merged", "whole")
    ]
    assert_frame_equal(*tables)


def test_merge_notices_what_is_wrong(study):
    def shard(name, part, **changes):
        study.scan(shard=part, out=study.folder / name, **changes)
        return study.folder / name

    one, two, three = (shard(f"s{j}", f"{j}/3") for j in (1, 2, 3))
    cut = study.write("cut", "".join(two.read_text().splitlines(keepends=True)[:-2]))
    for shards, message in [
        ([one, three], "of 3 shards, these are missing: 2"),
        ([one, two, two, three], "are both shard 2"),
        ([one, shard("other", "2/3", tests="skat"), three], "not the same table of one scan"),
        ([one, shard("half", "2/2"), three], "not the same table of one scan"),
        ([one, cut, three], "is truncated"),
        ([shard("whole", None)], "not the finished output of a scan with --shard"),
    ]:
        done = CliRunner().invoke(
            main, ["merge", *map(str, shards), f"--out={study.folder / 'all'}"]
        )
        assert (done.exit_code, (study.folder / "all").exists()) == (1, False)
        assert message in done.stderr


@pytest.mark.parametrize("may_fork", [False, True])
def test_processes_and_threads_agree(study, options, whole, may_fork):
    paths = outputs(study.folder, "run")
    if may_fork:
        subprocess.run(command(options | paths | {"threads": 3}), check=True, capture_output=True)
    else:
        thread = threading.Thread(target=sa.scan, kwargs=options | paths | {"threads": 3})
        thread.start()
        thread.join()
    assert contents(paths) == whole


# In a process of its own, since a cluster leaves threads and sockets behind.
ON_A_CLUSTER = """
import os, pickle, signal, sys
import distributed
import seqassoc as sa
from seqassoc.scanning.journal import Journal

def kill_a_worker_at_the_first_result(client):
    add, victims = Journal.add, [min(client.run(os.getpid).values())]
    def adding(*arguments):
        while victims:
            os.kill(victims.pop(), signal.SIGKILL)
        add(*arguments)
    Journal.add = adding
    return victims[0]

first, second = pickle.load(sys.stdin.buffer)
with distributed.LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None) as cluster:
    sa.scan(**first, scheduler=cluster.scheduler_address)
    with distributed.Client(cluster) as client:
        victim = kill_a_worker_at_the_first_result(client)
        sa.scan(**second, scheduler=client)
        assert victim not in client.run(os.getpid, on_error="ignore").values()
"""


def test_dask_survives_the_loss_of_a_worker(study, options):

    pytest.importorskip("distributed")
    options = options | {"sets": None, "window": 500, "step": 10}
    local, *remote = (outputs(study.folder, name) for name in ("local", "address", "client"))
    sa.scan(**options, **local)
    runs = pickle.dumps([options | paths for paths in remote])
    done = subprocess.run(
        [sys.executable, "-c", ON_A_CLUSTER], input=runs, capture_output=True, timeout=200
    )
    assert done.returncode == 0, done.stderr.decode()
    assert contents(remote[0]) == contents(remote[1]) == contents(local)
