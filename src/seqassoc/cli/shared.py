"""What the subcommands share."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from seqassoc.errors import InputError

Decorator = Callable[[Any], Any]

force_option = click.option("--force", is_flag=True, help="Replace output files that exist.")


@contextmanager
def reporting(level: int = logging.INFO) -> Iterator[None]:
    """Logs to standard error, and ends with one line if the input cannot be used."""
    log, handler = logging.getLogger("seqassoc"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(level)
    log.propagate = False  # bgen gives the root logger a handler, which would repeat each line
    try:
        yield
    except (InputError, OSError) as error:
        raise click.ClickException(" ".join(str(error).splitlines())) from None
    except MemoryError:
        raise click.ClickException("out of memory") from None
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
        log.propagate = True


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Those that were typed. The library has the defaults of the others."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def file(name: str, text: str, metavar: str = "FILE", **more: Any) -> Decorator:
    return click.option(name, help=text, type=click.Path(path_type=Path), metavar=metavar, **more)


def value(name: str, metavar: str, text: str, kind: type = str, **more: Any) -> Decorator:
    return click.option(name, help=text, type=kind, metavar=metavar, **more)


def flag(text: str, *names: str) -> Decorator:
    return click.option(*names, is_flag=True, help=text)
