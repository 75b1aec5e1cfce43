"""Parts of one scan that run apart, and their merging."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqassoc.errors import InputError
from seqassoc.io.output import check_outputs, write_text
from seqassoc.io.text import open_text

_FIRST_LINE = re.compile(r"# seqassoc shard ([0-9]+)/([0-9]+) of the (\w+) of run (\w+)\n")
_LAST_LINE = "# end of shard, {} lines\n"


@dataclass(frozen=True)
class Shard:
    number: int
    count: int
    run: str

    def sets(self, total: int) -> range:
        return range(total * (self.number - 1) // self.count, total * self.number // self.count)

    def marked(self, pieces: Iterable[str], part: str) -> Iterator[str]:
        """Lines around a table, which tell it from a whole scan and show if it was cut."""
        yield f"# seqassoc shard {self.number}/{self.count} of the {part} of run {self.run}\n"
        lines = 0
        for piece in pieces:
            lines += piece.count("\n")
            yield piece
        yield _LAST_LINE.format(lines)


def merge(
    shards: Sequence[str | os.PathLike[str]], out: str | os.PathLike[str], *, force: bool = False
) -> None:
    """Joins the results, or the lists of variants, of all shards of a scan, given in any order."""
    paths = [Path(name) for name in shards]
    check_outputs([Path(out)], paths, force=force)
    ordered = _in_order(paths)
    write_text((line for path in ordered for line in body(path, path == ordered[0])), Path(out))


def _in_order(paths: list[Path]) -> list[Path]:
    if not paths:
        raise InputError("no shard is named")
    by_number: dict[int, Path] = {}
    for path in paths:
        with open_text(path) as file:
            match = _FIRST_LINE.fullmatch(file.readline(200))
        if match is None:
            raise InputError(f"{path} is not the finished output of a scan with --shard")
        if not by_number:
            scan = match.groups()[1:]
        if match.groups()[1:] != scan:
            raise InputError(
                f"{path} and {paths[0]} are not the same table of one scan: their inputs, options, "
                "versions or numbers of shards differ"
            )
        if (other := by_number.setdefault(int(match[1]), path)) is not path:
            raise InputError(f"{path} and {other} are both shard {match[1]}")
    if missing := [str(j) for j in range(1, int(scan[0]) + 1) if j not in by_number]:
        raise InputError(f"of {scan[0]} shards, these are missing: {', '.join(missing)}")
    return [by_number[number] for number in sorted(by_number)]


def body(path: Path, with_header: bool) -> Iterator[str]:
    with open_text(path) as file:
        file.readline()
        previous, count = file.readline(), 0
        for count, line in enumerate(file, 1):
            if count > 1 or with_header:
                yield previous
            previous = line
    if previous != _LAST_LINE.format(count):
        raise InputError(f"{path} is truncated or has been changed")
