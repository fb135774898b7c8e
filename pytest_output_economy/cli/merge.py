"""`output-economy merge`."""

import os
from dataclasses import replace
from pathlib import Path

import click

from ..errors import InputError
from ..gate.base import commit_under_test, with_base
from ..gate.events import read_event
from ..gate.packages import TOP, heading, report_paths, runs_by_folder, to_judge, way_to
from ..gate.project import load_inputs
from ..gate.run import Run, read_run, write_last_run
from ..gate.shards import decide_united, refuse_other_commits, unite
from ..gate.verdict import Mode
from ..git import Repository
from ..report.delivery import Delivery, render
from ..report.review import review
from ..settings import find_root, is_package, load
from .options import base_option, json_option

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("files", nargs=-1, required=True, type=_PATH)
@click.option("--update", is_flag=True, help="Write the baseline, as pytest --output-economy-update does.")
@click.option("--prune", is_flag=True, help="With --update: no shard is missing, so drop what no file has.")
@click.option("--partial", is_flag=True, help="List the surfaces that no file has, instead of failing on them.")
@click.option("--report", "reports", multiple=True, type=_PATH, help="Write a .md, .html, .json or .txt report.")
@click.option("-v", "--verbose", is_flag=True, help="List every surface, and every loss.")
@base_option
@json_option
def command(
    files: tuple[Path, ...],
    update: bool,
    prune: bool,
    partial: bool,
    reports: tuple[Path, ...],
    verbose: bool,
    base: str | None,
    as_json: bool,
) -> None:
    """Apply every rule to the union of FILES, each written by pytest --output-economy-results=FILE."""
    if prune and (partial or not update):
        raise click.UsageError("--prune goes with --update, and not with --partial.")
    shards = {str(path): read_run(path) for path in files}
    top = find_root(Path.cwd())
    commits = _checked_out(top)
    refuse_other_commits(shards, commits)
    runs = _runs_here(unite(shards), top)
    mode = Mode.UPDATE if update else Mode.CHECK
    inputs = {
        folder: load_inputs(load(top / folder, run.variant), os.environ, mode, base) for folder, run in runs.items()
    }

    passed = True
    for folder, own in to_judge(runs, inputs).items():
        settings = own.settings
        delivery = Delivery(settings, os.environ, report_paths(reports, folder), files)
        run = with_base(replace(runs[folder], partial=partial, base=base, commit=own.base.head), own.base)
        verdict = decide_united(own, run, mode, prune=prune)
        write_last_run(settings.root, verdict.run)
        reviewed = review(verdict)
        if as_json:
            report = render(reviewed, "json", settings)
        else:
            way = way_to(settings.root, folder, Path.cwd().resolve())
            report = heading(folder) + render(replace(reviewed, verbose=verbose, way=way), "text", settings)
        click.echo(report.encode(), nl=False)
        for line in delivery.send(reviewed):
            click.echo(line, err=True)
        passed = passed and verdict.passed
    if not passed:
        raise SystemExit(1)


def _checked_out(root: Path) -> set[str]:
    """Return the commits that a run of this checkout may name: a shard may have seen the CI event, or not."""
    repository = Repository.holding(root)
    if repository is None or repository.head is None:
        return set()
    return {repository.head, commit_under_test(repository, read_event(os.environ, ())) or repository.head}


def _runs_here(run: Run, top: Path) -> dict[str, Run]:
    """Return the runs to judge, by their project's folder from `top`: in a package, that is only its own."""
    for folder, own in sorted(run.packages.items(), reverse=True):
        if top.as_posix().endswith(f"/{folder}") and not (top / folder).is_dir():
            return {TOP: own}
    runs = runs_by_folder(run)
    # The commands that name the files must work from a package's folder too.
    sources = tuple(str(Path(source).absolute()) for source in run.sources)
    for folder, own in run.packages.items():
        if top not in (top / folder).resolve().parents or not is_package(top / folder):
            raise InputError(f"The results are of a package {folder!r}, which is not here. Run merge where pytest ran.")
        runs[folder] = replace(own, sources=sources)
    return runs
