"""`output-economy savings`."""

from pathlib import Path

import click

from ..levers.report import savings_text
from ..levers.savings import read_savings
from ..settings import load
from .options import emit, json_option


@click.command()
@click.option(
    "--quota",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A quota snapshot.  [default: .output-economy/quota.json]",
)
@json_option
def command(quota: Path | None, as_json: bool) -> None:
    """Report the bytes that levers saved in this project, and what else they did. Nothing is estimated."""
    savings = read_savings(load(Path.cwd()), quota)
    emit(as_json, savings, savings_text(savings))
