"""Writing results without harming what is already there."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from seqassoc.errors import InputError


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path], *, force: bool) -> None:
    """Refuses, before any work is done, paths that cannot or must not be written."""
    sources = [source for source in inputs if source.exists()]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("two outputs have the same path")
    for path in outputs:
        if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: {path.parent} is not a writable folder")
        if not path.exists():
            continue
        if any(path.samefile(source) for source in sources):
            raise InputError(f"the output {path} is one of the inputs")
        if not path.is_file():
            raise InputError(f"the output {path} is not a regular file")
        if not force:
            raise InputError(f"{path} exists; use --force (force=True) to replace it")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Tab-separated, and compressed if the name says so. The file appears only when whole."""
    text = table.select_dtypes(exclude="number")
    safe = table.assign(**{str(name): text[name].map(_as_text) for name in text.columns})
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".seqassoc-") as folder:
        draft = Path(folder) / path.name
        safe.to_csv(draft, sep="\t", index=False, na_rep="NA", float_format="%.10g")
        draft.replace(target)


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
