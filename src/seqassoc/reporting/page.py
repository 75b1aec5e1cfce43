"""`seqassoc.report`: for each trait, the top sets, the figures, and what was skipped."""

import math
import os
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from seqassoc import plot
from seqassoc.errors import InputError
from seqassoc.io.output import check_outputs, write_text
from seqassoc.io.text import GZIP_SUFFIXES, examples
from seqassoc.reporting.markup import Markup, image, table, tag
from seqassoc.scanning import ranking
from seqassoc.scanning.rows import check_columns, read_results, status_kind

TOP_SETS = 20
# Nothing may load or run, whatever the names in the table are.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report(
    results: pd.DataFrame | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Path:
    """Writes one self-contained HTML page of a scan's table or results file, and gives its path.

    By default the page lies beside the file, and its name ends in .html.
    """
    source = None if isinstance(results, pd.DataFrame) else Path(results)
    path = _page_path(source) if out is None else Path(out)
    check_outputs([path], [source] if source else [], force=force)
    rows = results if isinstance(results, pd.DataFrame) else read_results(results)
    check_columns(rows.columns, "the table")
    write_text([_page(rows, f"Results of {source.name}" if source else "Results")], path)
    return path


def _page_path(source: Path | None) -> Path:
    if source is None or not source.name:
        raise InputError("name the page with --out (out=)")
    plain = source.with_suffix("") if source.suffix.lower() in GZIP_SUFFIXES else source
    return plain.with_suffix(".html")


def _page(results: pd.DataFrame, title: str) -> str:
    traits = list(results.groupby("trait", sort=False, dropna=False))
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", **{"http-equiv": "Content-Security-Policy"}, content=_POLICY),
        tag("title", title),
        tag("style", Markup(resources.files(__package__).joinpath("page.css").read_text("utf-8"))),
    )
    counts = [_counted(results[name].nunique(), name) for name in ("set", "trait", "test")]
    links = (tag("a", name, href=f"#trait{j}") for j, (name, _) in enumerate(traits))
    body = tag(
        "body",
        tag("h1", title),
        _note(f"seqassoc: {', '.join(counts)}."),
        tag("nav", *links) if len(traits) > 1 else "",
        *(
            tag("section", tag("h2", name), *_section(rows), id=f"trait{j}")
            for j, (name, rows) in enumerate(traits)
        ),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def _section(rows: pd.DataFrame) -> Iterator[Markup]:
    best, level = ranking.best_rows(rows), ranking.significance_level(rows)
    samples = _counted(int(rows.n_samples.max()), "sample")
    if best.empty:
        yield tag("p", f"{samples}. No set could be tested.")
    else:
        compared = _counted(len(ranking.compared(rows)), "p-value")
        hits = tag("strong", f"{(best.pvalue <= level).sum():,} of {_counted(len(best), 'set')}")
        rule = f" reached p ≤ {level:.2g}, which is {ranking.FAMILY_ERROR} over {compared}."
        yield tag("p", f"{samples}. ", hits, rule)
        yield from _manhattan(rows, best)
        yield from _top_sets(rows, best.head(TOP_SETS), level)
        yield from _quantiles(rows)
    yield from _skipped(rows[rows.neg_log10_pvalue.isna()])


def _manhattan(rows: pd.DataFrame, best: pd.DataFrame) -> Iterator[Markup]:
    figure = Figure((10.5, 3.1), layout="constrained")
    plot.manhattan(rows, figure.subplots())
    yield image(figure, "Manhattan plot")
    is_combined = len(ranking.compared(rows)) < len(ranking.tested(rows))
    unplaced = best.start.isna().sum()
    yield _note(
        f"Each set's {'combined' if is_combined else 'smallest'} p-value."
        + (f" Not shown for lack of one position: {_counted(unplaced, 'set')}." if unplaced else "")
    )


def _top_sets(rows: pd.DataFrame, best: pd.DataFrame, level: float) -> Iterator[Markup]:
    tests, own = rows.test.unique(), ranking.tested(rows[rows.set.isin(best.set)])
    own = own.sort_values("neg_log10_pvalue", kind="stable")
    logs = dict(zip(zip(own.set, own.test, strict=True), own.neg_log10_pvalue, strict=True))
    choices = own.dropna(how="all", subset=["mask", "max_maf"])
    has_choices = not choices.empty

    def cells(row: Any) -> list[Markup]:
        place = row.chrom if pd.isna(row.start) else f"{row.chrom}:{row.start:,}-{row.end:,}"
        counts = (tag("td", f"{x:,.0f}", class_="number") for x in (row.n_variants, row.mac))
        pvalues = (_pvalue_cell(logs.get((row.set, test)), level) for test in tests)
        last = choices[choices.set == row.set].tail(1)[["mask", "max_maf"]].to_numpy().ravel()
        choice = [tag("td", ranking.row_label(last), class_="whole")] * has_choices
        return [tag("td", row.set), tag("td", place, class_="whole"), *choice, *counts, *pvalues]

    names = ["Set", "Place", *["Best with"] * has_choices]
    header = [tag("th", name) for name in names]
    header += [tag("th", name, class_="number") for name in ("Variants", "Minor alleles", *tests)]
    yield tag("h3", "Top sets")
    yield table(header, map(cells, best.itertuples()))
    if has_choices:
        yield _note("Each test shows its smallest p-value over the masks and cut-offs.")


def _pvalue_cell(log: float | None, level: float) -> Markup:
    """From the logarithm, since the p-value itself may have underflowed."""
    if log is None:
        return tag("td", "\N{EN DASH}", class_="number")
    text = f"{10**-log:.2g}" if log < 3 else f"{10**-log:.1e}"
    if log > 300:
        text = f"1e-{log:.0f}"
    return tag("td", text, class_="hit" if log >= -math.log10(level) else "number")


def _quantiles(rows: pd.DataFrame) -> Iterator[Markup]:
    panels = []
    for test, own in ranking.tested(rows).groupby("test", sort=False):
        figure = Figure((3.1, 3.1))
        figure.subplots_adjust(0.2, 0.16, 0.98, 0.98)
        plot.qq(own, figure.subplots())
        panels.append(tag("figure", tag("figcaption", test), image(figure, f"QQ plot of {test}")))
    yield tag("h3", "Observed against expected p-values")
    yield tag("div", *panels, class_="panels")
    yield _note(
        "Without any effect, about 95% of the points lie in the band and the inflation factor λ is "
        "near 1. With few sets λ is noisy, and linkage or many real effects raise it."
    )


def _skipped(rows: pd.DataFrame) -> Iterator[Markup]:
    def cells(own: pd.DataFrame) -> list[Markup]:
        counts = (tag("td", f"{x:,}", class_="number") for x in (own.set.nunique(), len(own)))
        listed = (tag("td", examples(own[name].unique(), 5)) for name in ("test", "set"))
        return [tag("td", own.status.iloc[0]), *counts, *listed]

    yield tag("h3", "Skipped")
    if rows.empty:
        yield tag("p", "Every set has a p-value from every test.")
    else:
        groups = [own for _, own in rows.groupby(rows.status.map(str).map(status_kind))]
        header = [tag("th", "Why"), *(tag("th", x, class_="number") for x in ("Sets", "Rows"))]
        header += [tag("th", "Tests"), tag("th", "For example")]
        yield table(header, map(cells, sorted(groups, key=len, reverse=True)))
    yield _note("The scan's log counts the samples and variants that were left out.")


def _note(text: str) -> Markup:
    return tag("p", text, class_="note")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
