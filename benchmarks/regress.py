"""Compares the working tree with the commit BASE, by the working tree's benchmarks.

Exits with 1 if one takes significantly more time or memory, by over 20%; with 0 if none does; and
with 2 on an error.
"""

import fcntl
import json
import subprocess
import sys
import time
import traceback
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import click  # noqa: E402
import cpuinfo  # noqa: E402

from benchmarks import builds, lockstep, verdicts  # noqa: E402

STORE = ROOT / ".benchmarks"
# Each round starts both sides anew, since a process's layout in memory moves its times too.
FEWEST_ROUNDS, MOST_ROUNDS = 3, 12


class RegressError(click.ClickException):
    exit_code = 2


def run_round(sources, names, options, order):
    """By benchmark, the seconds and bytes of both sides. One that BASE fails has None."""
    # The working tree reaches each benchmark first, and makes any inputs that are missing.
    work = lockstep.Side(sources[1], ROOT, names, options, STORE / "work.log")
    base, found = lockstep.Side(sources[0], ROOT, names, options, STORE / "base.log"), {}
    try:
        while name := work.name:
            found[name] = None
            while base.name and names.index(base.name) < names.index(name):
                base.advance()
            if base.name == name:
                with suppress(LookupError):
                    measured = lockstep.take_turns([base, work][::order])
                    found[name] = [values[::order] for values in measured]
            if work.name == name:
                work.advance()
        if work.process.wait():
            raise RegressError(f"the working tree's benchmarks failed; see {work.log}")
    finally:
        for side in (base, work):
            side.process.kill()
            side.process.wait()
    return found


def measure(sources, options, expression):
    """Rounds go on for the benchmarks whose verdict is still open."""
    chosen = ["benchmarks", "-k", expression]
    names, rounds = lockstep.collect(sources[1], ROOT, [*chosen, *options]), defaultdict(list)
    if not names:
        raise RegressError(f"no benchmark matches {expression!r}, or they cannot be loaded")
    pending = names
    for number in range(MOST_ROUNDS):
        click.echo(f"Round {number + 1}: {len(pending)} benchmarks", err=True)
        for name, values in run_round(sources, pending, options, (-1) ** number).items():
            rounds[name] += [values] if values else []
        pending = [
            name
            for name, own in rounds.items()
            if own and (len(own) < FEWEST_ROUNDS or verdicts.judge(own).is_open)
        ]
        if not pending:
            break
    if not any(rounds.values()):
        raise RegressError(f"no benchmark ran on both sides; see {STORE / 'base.log'}")
    return {name: verdicts.judge(own) if own else None for name, own in rounds.items()}


def save(found, base, source, small):
    probe = "import seqassoc; print(seqassoc.simd_level())"
    simd = subprocess.check_output([sys.executable, "-c", probe], cwd=source, text=True).strip()
    run = {
        "commit": builds.git(ROOT, "describe", "--always", "--dirty", "--exclude=*")
        .decode()
        .strip(),
        "base": base,
        "date": time.strftime("%Y-%m-%dT%H:%M:%S"),
        **{"cpu": cpuinfo.get_cpu_info().get("brand_raw", "unknown"), "simd": simd, "small": small},
        "benchmarks": {name: verdict.figures() for name, verdict in found.items() if verdict},
    }
    (STORE / "runs").mkdir(exist_ok=True)
    (STORE / "runs" / f"{time.time_ns()}.json").write_text(json.dumps(run, indent=1))


def compare(base, expression, small):
    commit = builds.git(ROOT, "rev-parse", "--verify", f"{base}^{{commit}}").decode().strip()
    click.echo(f"Building {commit[:10]} and the working tree in {STORE}", err=True)
    sources = [builds.build(builds.committed_files(ROOT, commit), STORE / "base")]
    sources.append(builds.build(builds.working_files(ROOT), STORE / "work", STORE / "base"))
    found = measure(sources, [f"--inputs={STORE / 'inputs'}", *["--small"] * small], expression)
    save(found, commit, sources[1], small)
    click.echo(verdicts.table(found))
    return any(verdict and verdict.is_worse for verdict in found.values())


@click.command(help=__doc__)
@click.argument("base")
@click.option(
    "-k", "expression", default="", metavar="EXPR", help="Choose benchmarks, as in pytest."
)
@click.option("--small", is_flag=True, help="Shrink the inputs.")
def main(base, expression, small):
    try:
        STORE.mkdir(exist_ok=True)
        with (STORE / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            is_worse = compare(base, expression, small)
    except subprocess.CalledProcessError as error:
        output = (error.stderr or b"").decode(errors="replace")[-3000:]
        raise RegressError(f"{' '.join(error.cmd)} failed:\n{output}") from None
    except RegressError:
        raise
    except (Exception, KeyboardInterrupt):  # their own status, 1, would pass for a slow-down
        raise RegressError(traceback.format_exc()) from None
    sys.exit(is_worse)


if __name__ == "__main__":
    main()
