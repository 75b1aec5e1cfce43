"""Plots the runs that regress.py saved, with a line for each CPU, instruction set and size."""

import json
from pathlib import Path

import click
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.regress import STORE

COLUMNS = 4


def read_runs(folder):
    rows = []
    for number, path in enumerate(sorted(folder.glob("*.json"))):
        run = json.loads(path.read_text())
        machine = f"{run['cpu']}, {run['simd']}{', small' * run['small']}"
        for name, figures in run["benchmarks"].items():
            values = figures["seconds"]["work"], figures["memory"]["work"] / 1e6
            rows.append((number, run["commit"], machine, name.partition("::")[2], *values))
    return pd.DataFrame(rows, columns=["run", "commit", "machine", "name", "seconds", "MB"])


@click.command(help=__doc__)
@click.option("-k", "word", default="", help="Only the benchmarks whose names have this.")
@click.option("--memory", is_flag=True, help="Peak memory instead of time.")
@click.option("--runs", type=click.Path(path_type=Path), default=STORE / "runs")
@click.option("--out", type=click.Path(path_type=Path), default=STORE / "history.png")
def main(word, memory, runs, out):
    table, unit = read_runs(runs), "MB" if memory else "seconds"
    panels = [pair for pair in table.groupby("name") if word in pair[0]]
    if not panels:
        raise click.ClickException(f"{runs} has no such runs; regress.py saves them")
    height = -(-len(panels) // COLUMNS)
    figure = Figure((4 * COLUMNS, 2.6 * height), layout="constrained")
    for place, (name, rows) in enumerate(panels, 1):
        ax, commits = figure.add_subplot(height, COLUMNS, place), rows[:: len(rows) // 12 + 1]
        for machine, own in rows.groupby("machine"):
            ax.plot(own.run, own[unit], "o-", label=machine)
        ax.set_xticks(commits.run, commits.commit, rotation=45, ha="right", fontsize="x-small")
        ax.set(ylabel=unit, ylim=(0, 1.15 * rows[unit].fillna(0).max() or 1))
        ax.set_title(name, fontsize="small")
        ax.legend(fontsize="x-small")
    figure.savefig(out, dpi=80)
    click.echo(out)


if __name__ == "__main__":
    main()
