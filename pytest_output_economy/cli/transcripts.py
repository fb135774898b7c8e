"""What `budget`, `money` and `usage` share: their options, a progress bar, and prices."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ..sessions.billing import Pricer
from ..sessions.price_cache import remembered_prices
from ..sessions.scanning import BYTES_PER_PROCESS, Scanned

paths_argument = click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
top_option = click.option(
    "--top", type=click.IntRange(min=1), default=10, show_default=True, help="Rows a table. JSON has them all."
)
since_option = click.option("--since", metavar="DATE", help="The first day, or time, to count (UTC).")
until_option = click.option("--until", metavar="DATE", help="The last day, or time, to count (UTC).")
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json", "html"]), default="text", show_default=True
)


@contextmanager
def quick_pricer() -> Iterator[Pricer]:
    """Give a pricer that uses the price cache, and pause the garbage collector while it is in use."""
    # The price list and the calls are many objects with no garbage among them, which the collector would rescan.
    gc.disable()
    try:
        with remembered_prices() as schedules:
            yield Pricer(schedules)
    finally:
        gc.freeze()
        gc.enable()


def progress(files: Iterator[Scanned], size: int) -> Iterator[Scanned]:
    """Show a bar on a terminal, where there is enough to wait for."""
    hidden = size < BYTES_PER_PROCESS or not sys.stderr.isatty()
    with click.progressbar(length=size, label=f"Reading {size / 1e6:,.0f} MB", file=sys.stderr, hidden=hidden) as bar:
        for scanned in files:
            bar.update(scanned.file.size)
            yield scanned
