"""`output-economy waive`."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click

from ..gate.acceptance import accept, inputs_of_run, is_of_head
from ..gate.judge import GateInputs, judge
from ..gate.project import with_waivers_read
from ..gate.run import Run, read_last_run, read_run
from ..gate.verdict import Mode
from ..gate.waiver_plan import Plan, carry_out, plan_waivers
from ..report.review import review
from ..report.terminal import change_lines
from ..report.waivers import outcome_lines, plan_lines, waive_data
from ..secrets import mask
from ..settings import find_root, load, matches
from .options import base_option, emit, json_option


@click.command()
@click.argument("names", nargs=-1)
@click.option("--reason", help="Why the change is worth it. On a terminal, it is asked for.")
@click.option("--all", "everything", is_flag=True, help="Every surface that needs a waiver.")
@click.option("--losses", is_flag=True, help="Also waive losses, removals and redefinitions.")
@click.option("--renamed-to", metavar="NAME", help="The surface's new name.")
@click.option("--from", "results", type=click.Path(path_type=Path), help="A results file, in place of the last run.")
@base_option
@json_option
def command(
    names: tuple[str, ...],
    reason: str | None,
    everything: bool,
    losses: bool,
    renamed_to: str | None,
    results: Path | None,
    base: str | None,
    as_json: bool,
) -> None:
    """Waive the growth of the surfaces NAMES (or globs) in the last run, and update the baseline."""
    if reason is None and (as_json or not _is_on_terminal()):
        raise click.UsageError("Missing option '--reason'.")
    if (names and everything) or not (names or everything or reason is None):
        raise click.UsageError("Name the surfaces to waive, or give --all.")
    if reason is not None and not _says_something(reason):
        raise click.UsageError("--reason must tell the reviewer why.")
    run = replace(read_run(results), sources=(str(results),)) if results else read_last_run(find_root(Path.cwd()))
    settings = load(Path.cwd(), run.variant)
    inputs = inputs_of_run(settings, os.environ, run, base)
    globs = names or ["*"]
    if reason is None and renamed_to is None:
        requests = list(_ask_about_each(inputs, run, globs))
    else:
        requests = [(globs, reason or click.prompt("Reason"), losses)]

    written: list[tuple[Plan, str | None]] = []
    for chosen, why, with_losses in requests:
        plan = plan_waivers(inputs, run, chosen, mask(why.strip()), losses=with_losses, renamed_to=renamed_to)
        written.append((plan, carry_out(plan, settings)))
        inputs = with_waivers_read(inputs)
    verdict = accept(inputs, run)
    lines = [line for plan, path in written for line in plan_lines(plan, path, verdict)]
    lines += outcome_lines(verdict, is_of_head(run, settings))
    emit(as_json, waive_data(*written[0], verdict) if as_json else None, "\n".join(lines))
    if any(finding.violations for finding in verdict.findings):
        raise SystemExit(1)


def _ask_about_each(inputs: GateInputs, run: Run, globs: Sequence[str]) -> Iterator[tuple[Sequence[str], str, bool]]:
    """Show each change that needs a waiver, and yield its surface with the reason given. The user has seen any loss."""
    reviewed = review(judge(inputs, run, Mode.UPDATE))
    for finding in reviewed.verdict.findings:
        if finding.violations and matches(finding.name, globs):
            emit(False, None, "\n".join(change_lines(reviewed, finding)))
            reason = click.prompt("Why is it meant? (Enter leaves it unwaived)", default="", show_default=False)
            if _says_something(reason):
                yield [finding.name], reason, True


def _is_on_terminal() -> bool:
    return sys.stdin.isatty()


def _says_something(reason: str) -> bool:
    return bool(reason.strip(". \t\n"))
