"""The options, tables and figures that the papers' studies share."""

from itertools import chain
from pathlib import Path

import click
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from seqassoc import plot
from seqassoc.io.output import write_table
from seqassoc.pools import run_all
from seqassoc.simulate.planning import rejection_rates

out_option = click.option(
    "--out", type=click.Path(path_type=Path), default="papers", show_default=True
)


def rates(work, jobs):
    """`work` gives pairs of a cell's labels and whether each of its replicates was rejected."""

    def rows(numbered):
        number, job = numbered
        return [
            {**labels, "gene": number, "rejections": np.sum(flags), "replicates": len(flags)}
            for labels, flags in work(job)
        ]

    counts = pd.DataFrame(chain.from_iterable(run_all(rows, list(enumerate(jobs)))))
    return rejection_rates(counts)


def save(table, folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    write_table(table, folder / f"{name}.tsv")
    keys = [column for column in table.columns[:-3] if column != "test"]
    wide = table.pivot_table("power", keys, "test", sort=False)
    wide["largest se"] = table.groupby(keys, sort=False).se.max()
    click.echo(wide.to_string(float_format="{:.3f}".format, na_rep=""))


def draw(table, by, x, label, path, width=4):
    """A panel for each value of the columns `by`, and one legend."""
    panels = list(table.groupby(by, sort=False))
    height = -(-len(panels) // width)
    figure = Figure((2.7 * width + 1.6, 2.5 * height), layout="constrained")
    for number, (key, rows) in enumerate(panels, 1):
        ax = plot.power(rows, figure.add_subplot(height, width, number), x)
        ax.set_xlabel(label)
        ax.set_title(", ".join(map(str, key)), fontsize="medium")
        ax.get_legend().remove()
    entries = (zip(*ax.get_legend_handles_labels()[::-1], strict=True) for ax in figure.axes)
    handles = dict(chain.from_iterable(entries))
    figure.legend(handles.values(), handles, loc="outside right center", frameon=False)
    figure.savefig(path, dpi=80)
