"""HTML in which any plain string stays text, and figures that need no other file."""

import base64
import html
import io
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure


class Markup(str):
    """Text that is already HTML."""


def tag(name: str, /, *content: object, **attributes: str) -> Markup:
    """An attribute's name may end in an underscore, as in `class_`."""
    pairs = "".join(f' {k.rstrip("_")}="{html.escape(v)}"' for k, v in attributes.items() if v)
    inner = "".join(x if isinstance(x, Markup) else html.escape(str(x)) for x in content)
    return Markup(f"<{name}{pairs}>" + ("" if name in ("img", "meta") else f"{inner}</{name}>"))


def table(header: Sequence[Markup], rows: Iterable[Sequence[Markup]]) -> Markup:
    body = tag("tbody", *(tag("tr", *cells) for cells in rows))
    return tag("div", tag("table", tag("thead", tag("tr", *header)), body), class_="wide")


def image(figure: Figure, description: str) -> Markup:
    """As SVG whose text the browser sets, so that it has the letters of any script."""
    data = io.BytesIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "seqassoc"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(data, format="svg", dpi=160, metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(data.getvalue()).decode()}"
    return tag("img", src=source, alt=description)
