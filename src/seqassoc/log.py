"""The package's logger. While a scan runs, its messages also go to that scan's log file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TextIO

_file: ContextVar[TextIO | None] = ContextVar("log file", default=None)


class _Log(logging.LoggerAdapter[logging.Logger]):
    """A handler would depend on the caller's logging level, and mix scans in different threads."""

    def log(self, level: int, msg: object, *args: object, **kwargs: Any) -> None:
        record(f"Warning: {msg}" if level == logging.WARNING else str(msg))
        super().log(level, msg, *args, **kwargs)


log = _Log(logging.getLogger("seqassoc"))


def record(line: str) -> None:
    """Writes to the log file alone."""
    if file := _file.get():
        print(line, file=file, flush=True)


@contextmanager
def logging_to(path: Path | None) -> Iterator[None]:
    """Appends, so that a resumed or failed run loses nothing of an earlier one."""
    if path is None:
        yield
        return
    with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
        token = _file.set(file)
        try:
            yield
        except BaseException as error:
            record(f"Stopped: {error or type(error).__name__}")
            raise
        finally:
            _file.reset(token)
