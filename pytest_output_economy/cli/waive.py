"""`output-economy waive`."""

import os
from dataclasses import replace
from pathlib import Path

import click

from ..gate.project import load_inputs
from ..gate.run import read_last_run, read_run
from ..gate.verdict import Mode
from ..gate.waiver_plan import carry_out, plan_waivers
from ..report.waivers import plan_lines
from ..settings import find_root, load
from .options import base_option, emit, json_option


@click.command()
@click.argument("names", nargs=-1)
@click.option("--reason", required=True, help="Why the change is worth it, for the reviewer.")
@click.option("--all", "everything", is_flag=True, help="Every surface that needs a waiver.")
@click.option("--losses", is_flag=True, help="Also waive fallen floors, removals and redefinitions.")
@click.option("--renamed-to", metavar="NAME", help="The surface's new name.")
@click.option("--from", "results", type=click.Path(path_type=Path), help="A results file, in place of the last run.")
@base_option
@json_option
def command(
    names: tuple[str, ...],
    reason: str,
    everything: bool,
    losses: bool,
    renamed_to: str | None,
    results: Path | None,
    base: str | None,
    as_json: bool,
) -> None:
    """Write exact waivers for the surfaces NAMES (or globs), from the last run. Growth only, unless --losses."""
    if bool(names) == everything:
        raise click.UsageError("Name the surfaces to waive, or give --all.")
    if not reason.strip(". \t\n"):
        raise click.UsageError("--reason must tell the reviewer why.")
    run = replace(read_run(results), sources=(str(results),)) if results else read_last_run(find_root(Path.cwd()))
    settings = load(Path.cwd(), run.variant)
    inputs = load_inputs(settings, os.environ, Mode.UPDATE, base or (None if results else run.base))
    plan = plan_waivers(inputs, run, names or ["*"], reason.strip(), losses=losses, renamed_to=renamed_to)
    path = carry_out(plan, settings)
    data = {
        "file": path,
        "waivers": [waiver.table() for waiver in plan.waivers],
        "replaced": [waiver.table() for waiver in plan.replaced],
        "unwaived_losses": [finding.name for finding in plan.left],
    }
    emit(as_json, data, "\n".join(plan_lines(plan, path, inputs.base, run.update_command)))
    if plan.left and not plan.waivers:
        raise SystemExit(1)
