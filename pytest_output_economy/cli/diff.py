"""`output-economy diff`."""

import os
from pathlib import Path

import click

from ..gate.project import decide, load_inputs
from ..gate.run import Run
from ..gate.verdict import Mode
from ..report.delivery import FORMATS, render
from ..report.review import review
from ..settings import load
from .options import base_option, json_option, variant_option, verbose_option


@click.command()
@base_option
@click.option("--format", "format_name", type=click.Choice(list(FORMATS.values())), help="The default is text.")
@variant_option
@verbose_option
@json_option
def command(base: str | None, format_name: str | None, variant: str | None, verbose: bool, as_json: bool) -> None:
    """Judge the committed baseline against the base's, with no test run. Exit 1 on growth or a loss with no waiver."""
    if as_json and format_name not in (None, "json"):
        raise click.UsageError(f"--json and --format {format_name} ask for different formats. Give one.")
    format_name = "json" if as_json else format_name or "text"
    settings = load(Path.cwd(), variant)
    verdict = decide(load_inputs(settings, os.environ, Mode.DIFF, base), Run(variant=variant), Mode.DIFF)
    report = render(review(verdict, verbose), format_name, settings)
    click.echo(report.encode(), nl=False)
    if not verdict.passed:
        raise SystemExit(1)
