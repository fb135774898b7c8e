"""`output-economy tidy`."""

import os
from pathlib import Path

import click

from ..gate.project import load_inputs
from ..gate.verdict import Mode
from ..gate.waiver_files import delete_waivers, read_waivers
from ..gate.waiver_plan import held_by_default_branch
from ..settings import load
from ..wording import count, listing
from .options import emit, json_option


@click.command()
@click.option("--dry-run", is_flag=True, help="List them and delete nothing.")
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Delete the waivers that the default branch holds. They are spent, and git history keeps them."""
    settings = load(Path.cwd())
    inputs = load_inputs(settings, os.environ, Mode.UPDATE)
    waivers = read_waivers(settings, inputs.base.waiver_files)
    merged = held_by_default_branch(inputs, waivers)
    if not dry_run:
        delete_waivers(settings.root / settings.waivers, merged)
    files = sorted({waiver.file for waiver in merged})
    text = f"{'Would delete' if dry_run else 'Deleted'} {count(len(merged), 'spent waiver')}"
    text += f" in {listing(files)}" if files else ""
    data = {"deleted": [{"file": each.file, **each.table()} for each in merged], "kept": len(waivers) - len(merged)}
    emit(as_json, data | {"dry_run": dry_run}, f"{text}; kept {data['kept']}.")
