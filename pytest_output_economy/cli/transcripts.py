"""What `budget`, `money` and `usage` share: their argument, and a progress bar."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from ..sessions.scanning import BYTES_PER_PROCESS, Scanned

paths_argument = click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
top_option = click.option(
    "--top", type=click.IntRange(min=1), default=10, show_default=True, help="Rows a table. JSON has them all."
)


def progress(files: Iterator[Scanned], size: int) -> Iterator[Scanned]:
    """Show a bar on a terminal, where there is enough to wait for."""
    hidden = size < BYTES_PER_PROCESS or not sys.stderr.isatty()
    with click.progressbar(length=size, label=f"Reading {size / 1e6:,.0f} MB", file=sys.stderr, hidden=hidden) as bar:
        for scanned in files:
            bar.update(scanned.file.size)
            yield scanned
