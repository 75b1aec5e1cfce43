"""Runs the suite, and rewrites the table of docs/performance.md. Other arguments go to pytest."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from importlib.metadata import version

import click

from benchmarks.regress import ROOT, STORE

PAGE, RESULTS = ROOT / "docs/performance.md", STORE / "table.json"
TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end -->)", re.DOTALL)
HEADER = ["Job", "seqassoc", "MB", "Rival", "Its time", "Ratio", "Limit", "Over it"]


def figure(value):
    return f"{float(f'{value:.2g}'):,.0f}" if value >= 9.95 else f"{value:.1f}"


def duration(seconds):
    unit, scale = (
        ("s", 1) if seconds >= 0.995 else ("ms", 1e3) if seconds >= 995e-6 else ("µs", 1e6)
    )
    return f"{figure(seconds * scale)} {unit}"


def row(job, roles):
    times = {role: one["stats"]["median"] for role, one in roles.items()}
    ours, memory = times["seqassoc"], roles["seqassoc"]["extra_info"]["peak memory"] / 1e6
    cells = [job, duration(ours), figure(memory), *[""] * 5]
    if "rival" in roles:
        ratio = times["rival"] / ours
        shown = figure(ratio) if ratio >= 2 else f"**{ratio:.2f}**"
        cells[3:6] = roles["rival"]["extra_info"]["name"], duration(times["rival"]), shown
    if "limit" in roles:
        cells[6:] = roles["limit"]["extra_info"]["name"], figure(ours / times["limit"])
    return cells


def markdown(results):
    jobs, machine = defaultdict(dict), results["machine_info"]
    for one in results["benchmarks"]:
        jobs[one["group"]][one["extra_info"]["role"]] = one
    rows = [HEADER, ["---"] * len(HEADER), *(row(*pair) for pair in jobs.items())]
    hardware = (
        f"{machine['cpu']['brand_raw']} ({machine['simd']}), {machine['cpu']['count']} cores; "
        f"Python {machine['python_version']}, NumPy {version('numpy')}, SciPy {version('scipy')}."
    )
    return "\n".join(["", hardware, "", *(f"| {' | '.join(cells)} |" for cells in rows), "", ""])


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1)
def main(arguments):
    STORE.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "pytest", "benchmarks", "-q", f"--benchmark-json={RESULTS}"]
    options = ["--benchmark-quiet", "--benchmark-max-time=0.2", "--benchmark-min-rounds=3"]
    if subprocess.call([*command, *options, f"--inputs={STORE / 'inputs'}", *arguments], cwd=ROOT):
        raise click.ClickException("a benchmark failed")
    click.echo(text := markdown(json.loads(RESULTS.read_text())))
    if not arguments:
        PAGE.write_text(TABLE.sub(lambda _: text, PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
