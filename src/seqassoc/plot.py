"""Figures of a scan's table and of one set. Each draws on `ax`, or on a new pyplot figure."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from scipy import special

from seqassoc._arrays import Floats
from seqassoc.errors import UntestableError
from seqassoc.io.contigs import natural_order
from seqassoc.scanning.ranking import best_rows, row_label, significance_level, tested
from seqassoc.stats.alignment import align
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.maxima import variant_scores
from seqassoc.stats.null_model import NullModel
from seqassoc.stats.region import Region
from seqassoc.stats.result import SFPCAResult

__all__ = ["components", "gene", "inflation", "manhattan", "power", "qq"]

_BLUE, _PALE_BLUE, _RED, _GREY = "#1f5fa8", "#7fb2e0", "#c2401f", "#8a8f98"
_LOG_P = "\N{MINUS SIGN}log10 p"
_SERIES = ["trait", "test", "mask", "max_maf"]
_MOST_SERIES, _MOST_LABELS, _LONGEST_LABEL = 12, 8, 32
# Points beyond this many are drawn as an image, which keeps SVG and PDF files small.
_MOST_VECTOR_POINTS = 500


def inflation(pvalues: ArrayLike) -> float:
    """The median chi-square quantile of the p-values over that of uniform ones."""
    values = np.asarray(pvalues, float)
    if np.isnan(values).all():
        return np.nan
    return float(special.chdtri(1, np.nanmedian(values)) / special.chdtri(1, 0.5))


def qq(results: pd.DataFrame | ArrayLike, ax: Axes | None = None) -> Axes:
    """Observed against expected p-values, from a scan's table or an array of them.

    Each trait, test, mask and cut-off is a series, with its inflation factor. The band holds 95% of
    each rank's p-value if the largest series' sets are independent and have no effect.
    """
    series = _series(results)
    ax, size = _axes(ax), max(map(len, series.values()), default=1)
    ranks = np.unique(np.geomspace(1, size, 100).round())
    low, high = (-np.log10(special.betaincinv(ranks, size + 1 - ranks, q)) for q in (0.025, 0.975))
    expected = -np.log10(ranks / (size + 1))
    ax.fill_between(expected, low, high, color=_GREY, alpha=0.2, linewidth=0)
    ax.plot(expected, expected, color=_GREY, linewidth=0.8)
    points, labels = [], []
    for name, logs in series.items():
        expected = -np.log10(np.arange(len(logs), 0, -1) / (len(logs) + 1))
        points.append(_scatter(ax, expected, np.sort(logs)))
        labels.append(f"{_short(name)}  λ = {inflation(10**-logs):.2f}".strip())
    if points:
        shown = points[:_MOST_SERIES], labels[:_MOST_SERIES]
        legend = ax.legend(*shown, loc="upper left", markerscale=len(points) > 1, handlelength=0)
        for text in legend.get_texts():
            text.set(parse_math=False, fontsize="small")
    ax.set(xlabel=f"Expected {_LOG_P}", ylabel=f"Observed {_LOG_P}")
    _fit_heights(ax, max([low.max(), *(logs.max() for logs in series.values())]))
    return ax


def manhattan(results: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each set's best p-value by position, with a line at 0.05 over the number of rows compared."""
    ax, line = _axes(ax), -np.log10(significance_level(results))
    best = best_rows(results).dropna(subset=["chrom", "start", "end"])
    places, offset, ticks = (best.start + best.end).astype(float) / 2e6, 0.0, {}
    contigs = sorted(set(best.chrom), key=natural_order)
    gap = 0.01 * (places.groupby(best.chrom).agg(np.ptp).sum() or 1)
    for number, chrom in enumerate(contigs):
        own = best.chrom == chrom
        if len(contigs) > 1:
            places[own] += offset - places[own].min()
            ticks[(offset + places[own].max()) / 2] = _short(chrom.removeprefix("chr"))
            offset = places[own].max() + gap
        _scatter(ax, places[own], best.neg_log10_pvalue[own], (_BLUE, _PALE_BLUE)[number % 2])
    ax.axhline(line, color=_RED, linewidth=0.8, linestyle="--")
    _fit_heights(ax, best.neg_log10_pvalue.to_numpy().max(initial=line))
    if ticks:
        ax.set_xticks(list(ticks), list(ticks.values()), parse_math=False, fontsize="small")
    title = f"Chromosome {_short(contigs[0])}, Mb" if len(contigs) == 1 else "Chromosome"
    ax.set_xlabel(title, parse_math=False)
    ax.set_ylabel(_LOG_P)
    _name_peaks(ax, best.assign(place=places)[best.neg_log10_pvalue > line])
    return ax


def gene(
    null: NullModel, genotypes: Any, positions: ArrayLike | None = None, ax: Axes | None = None
) -> Axes:
    """Each variant's score along a set, as the z score that has its calibrated p-value.

    It is positive where the minor allele raises the trait. Commoner variants have larger points.
    """
    region = Region(align(genotypes, null.index, "genotypes"), positions, None)
    try:
        columns, scores = variant_scores(Analysis(null, region))
    except UntestableError as reason:
        raise ValueError(f"there is nothing to plot: {reason}") from None
    ax, places = _axes(ax), _places(columns, positions)
    maf, colours = region.maf[region.kept.searchsorted(columns)], np.where(scores > 0, _RED, _BLUE)
    ax.axhline(0, color=_GREY, linewidth=0.8)
    ax.vlines(places, 0, scores, colours.tolist(), linewidth=0.6, alpha=0.5)
    ax.scatter(places, scores, 8 + 60 * np.sqrt(maf / maf.max()), colours.tolist(), linewidths=0)
    _label_places(ax, positions, "z score of the minor allele")
    return ax


def components(
    result: SFPCAResult, positions: ArrayLike | None = None, ax: Axes | None = None, count: int = 4
) -> Axes:
    """The first `count` curves of an SFPCA result, at the positions that the test was given."""
    if not isinstance(result, SFPCAResult):
        raise TypeError("result must be that of SFPCA")
    if result.components is None or result.explained is None:
        raise ValueError(f"there is nothing to plot: {result.status}")
    ax, places = _axes(ax), _places(result.variants, positions)
    order = np.argsort(places, kind="stable")
    for j, share in enumerate(result.explained[:count]):
        ax.plot(places[order], result.components[order, j], label=f"{j + 1}: {share:.0%}")
    ax.legend(title="Component", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    _label_places(ax, positions, "Weight")
    return ax


def power(table: pd.DataFrame, ax: Axes | None = None, x: str = "samples") -> Axes:
    """Power and its standard error against `x`, from `simulate.power`'s rows of one depth."""
    if table.duplicated(["test", x]).any():
        raise ValueError(f"the table has several rows for one test and {x}; choose one depth")
    ax = _axes(ax)
    if pd.api.types.is_numeric_dtype(table[x]):
        table = table.sort_values(x, kind="stable")
    for number, (test, rows) in enumerate(table.groupby("test", sort=False)):
        style = "os^"[number // 10 % 3] + "-"
        ax.errorbar(rows[x], rows.power, rows.se, fmt=style, markersize=3.5, label=str(test))
    ax.set(xlabel=x.capitalize(), ylabel="Power", ylim=(-0.02, 1.02))
    ax.legend(frameon=False, fontsize="small")
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _series(results: pd.DataFrame | ArrayLike) -> dict[str, Floats]:
    """-log10 p, named by what differs between the series."""
    if not isinstance(results, pd.DataFrame):
        pvalues = np.asarray(results, float).ravel()
        if ((pvalues < 0) | (pvalues > 1)).any():
            raise ValueError("p-values must be from 0 to 1")
        logs = -np.log10(np.maximum(pvalues[~np.isnan(pvalues)], 5e-324))
        return {"": logs} if len(logs) else {}
    rows = tested(results)
    keys = [name for name in _SERIES if name in rows and rows[name].nunique(dropna=False) > 1]
    groups = rows.groupby(keys or np.zeros(len(rows)), sort=False, dropna=False).neg_log10_pvalue
    return {row_label(key if keys else ()): logs.to_numpy() for key, logs in groups}


def _scatter(ax: Axes, x: Any, y: Any, colour: str | None = None) -> Any:
    is_many = len(x) > _MOST_VECTOR_POINTS
    return ax.plot(x, y, "o", markersize=3.5, color=colour, mew=0, rasterized=is_many)[0]


def _fit_heights(ax: Axes, highest: float) -> None:
    """One strong signal would flatten all else, so the scale turns logarithmic at 10."""
    if highest > 25:
        ax.set_yscale("symlog", linthresh=10, linscale=1.5)
        ticks = [0, 5, *(k * 10**j for j in range(1, 7) for k in (1, 3))]
        ax.set_yticks(ticks, list(map(str, ticks)))
        ax.minorticks_off()
    ax.set_ylim(0, highest * (1.5 if highest > 25 else 1.15))


def _name_peaks(ax: Axes, rows: pd.DataFrame) -> None:
    """The best rows come first. One that lies close to a better one stays unnamed."""
    named: list[float] = []
    room = np.ptp(ax.get_xlim()) / 12
    for name, place, height in zip(rows.set, rows.place, rows.neg_log10_pvalue, strict=True):
        if len(named) < _MOST_LABELS and all(abs(place - other) > room for other in named):
            named.append(place)
            style: Any = {"textcoords": "offset points", "ha": "center", "fontsize": "small"}
            ax.annotate(_short(name), (place, height), (0, 5), parse_math=False, **style)


def _short(name: object) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _places(columns: Any, positions: ArrayLike | None) -> Any:
    return columns if positions is None else np.asarray(positions)[columns]


def _label_places(ax: Axes, positions: ArrayLike | None, vertical: str) -> None:
    ax.set(xlabel="Variant" if positions is None else "Position", ylabel=vertical)
    ax.xaxis.set_major_locator(MaxNLocator(6))
    ax.ticklabel_format(axis="x", style="plain", useOffset=False)
