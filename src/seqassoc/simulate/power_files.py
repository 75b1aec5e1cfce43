"""The table and the figure that `seqassoc power` writes."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from seqassoc import plot
from seqassoc.io.genotypes import genotype_paths
from seqassoc.io.output import folder_outputs, replacing, write_table
from seqassoc.simulate.planning import CALLS, power


def write_power(folder: Path, *, force: bool, **options: Any) -> pd.DataFrame:
    inputs = genotype_paths(options["resample"]) if "resample" in options else []
    table_path, figure_path = folder_outputs(
        folder, ["power.tsv", "power.png"], inputs, force=force
    )
    write_table(table := power(**options), table_path)
    with replacing(figure_path) as file:
        _figure(table).savefig(file, format="png", dpi=130)
    return table


def _figure(table: pd.DataFrame) -> Figure:
    """A panel for each depth, or one across the depths if there is a single sample size."""
    panels = {
        "True genotypes" if depth == CALLS else f"Depth {depth}": rows
        for depth, rows in table.groupby("depth", sort=False)
    }
    along = "samples" if table.samples.nunique() > 1 else "depth"
    if along == "depth":
        panels = {f"{table.samples[0]} samples": table}
    width = min(len(panels), 3)
    height = -(-len(panels) // width)
    figure = Figure((4.2 * width + 0.8, 3.8 * height), layout="constrained")
    for number, (title, rows) in enumerate(panels.items(), 1):
        plot.power(rows, figure.add_subplot(height, width, number), along).set_title(title)
    return figure
