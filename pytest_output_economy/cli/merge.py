"""`output-economy merge`."""

import os
from dataclasses import replace
from pathlib import Path

import click

from ..gate.project import load_inputs
from ..gate.run import read_run, write_last_run
from ..gate.shards import decide_united, unite
from ..gate.verdict import Mode
from ..report.delivery import Delivery, render
from ..report.review import review
from ..settings import load
from .options import base_option, json_option

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("files", nargs=-1, required=True, type=_PATH)
@click.option("--update", is_flag=True, help="Write the baseline, as pytest --output-economy-update does.")
@click.option("--prune", is_flag=True, help="With --update: no shard is missing, so drop what no file has.")
@click.option("--partial", is_flag=True, help="List the surfaces that no file has, instead of failing on them.")
@click.option("--report", "reports", multiple=True, type=_PATH, help="Write a .md, .html, .json or .txt report.")
@base_option
@json_option
def command(
    files: tuple[Path, ...],
    update: bool,
    prune: bool,
    partial: bool,
    reports: tuple[Path, ...],
    base: str | None,
    as_json: bool,
) -> None:
    """Apply every rule to the union of FILES, each written by pytest --output-economy-results=FILE."""
    if prune and (partial or not update):
        raise click.UsageError("--prune goes with --update, and not with --partial.")
    run = replace(unite({str(path): read_run(path) for path in files}), partial=partial, base=base)
    settings = load(Path.cwd(), run.variant)
    delivery = Delivery(settings, os.environ, reports, files)
    mode = Mode.UPDATE if update else Mode.CHECK
    verdict = decide_united(load_inputs(settings, os.environ, mode, base), run, mode, prune=prune)
    write_last_run(settings.root, verdict.run)

    reviewed = review(verdict)
    report = render(reviewed, "json" if as_json else "text", settings)
    click.echo(report.encode() if as_json else report, nl=False)
    for line in delivery.send(reviewed):
        click.echo(line, err=True)
    if not verdict.passed:
        raise SystemExit(1)
