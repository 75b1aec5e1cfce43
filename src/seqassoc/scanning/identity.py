"""What makes two runs the same, for resuming one and for merging shards."""

import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from seqassoc.scanning.options import RUN_OPTIONS, Options, items

# A larger file is known by its size and a sample of its blocks.
_HASHED_WHOLE, _BLOCKS, _BLOCK_SIZE = 2**25, 256, 4096
_DATES = "date of a large input"


def identify(
    options: Options, inputs: Mapping[str, Sequence[Path]], version: str
) -> dict[str, str]:
    """Files count by their content and not their names, so that a run may move."""
    given = {name: value for name, value in options.given().items() if name not in RUN_OPTIONS}
    identity = {f"--{name}": repr([str(x) for x in items(value)]) for name, value in given.items()}
    identity |= {f"--{name}": _hash(list(map(_content, paths))) for name, paths in inputs.items()}
    identity["--variants_out"] = str(bool(options.variants_out))
    identity = {key.replace("_", "-"): value for key, value in identity.items()}
    dates = [_date(path) for paths in inputs.values() for path in paths]
    return {"version": version, **identity, _DATES: _hash(dates)}


def run_name(identity: dict[str, str], *, of_all_shards: bool = False) -> str:
    """Shards may run on copies of the files, which have other dates."""
    ignored = (_DATES, "--shard") if of_all_shards else ()
    return _hash(sorted(pair for pair in identity.items() if pair[0] not in ignored))


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _content(path: Path) -> str:
    if not path.is_file():
        return "a pipe"
    size = path.stat().st_size
    with path.open("rb") as file:
        if size <= _HASHED_WHOLE:
            return hashlib.file_digest(file, "sha256").hexdigest()
        digest = hashlib.sha256(b"%d" % size)
        for block in range(_BLOCKS + 1):
            file.seek((size - _BLOCK_SIZE) * block // _BLOCKS)
            digest.update(file.read(_BLOCK_SIZE))
    return digest.hexdigest()


def _date(path: Path) -> int:
    """For inputs whose content is not fully known. Nothing shows that a pipe gave the same."""
    if not path.is_file():
        return time.time_ns()
    return path.stat().st_mtime_ns if path.stat().st_size > _HASHED_WHOLE else 0
