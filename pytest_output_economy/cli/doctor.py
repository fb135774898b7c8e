"""`output-economy doctor`."""

import json
import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import click

from ..gate.baseline import UPDATE_COMMAND
from ..gate.git import Repository
from ..gate.judge import Standing, judge
from ..gate.project import load_standing
from ..gate.run import Run
from ..gate.verdict import Mode
from ..metrics.hosts import hosts_for
from ..report.waivers import waiver_line
from ..settings import load, matches
from ..wording import count, listing
from .options import base_option, emit, json_option, variant_option

_EXTRAS = {"mcp": "mcp", "tokens": "tiktoken", "prices": "genai_prices", "signals": "openai"}


@click.command()
@base_option
@variant_option
@json_option
def command(base: str | None, variant: str | None, as_json: bool) -> None:
    """Show the settings in force, the base and why it was chosen, the state of the waivers, and what is missing."""
    settings = load(Path.cwd(), variant)
    hosts_for(settings)  # Raises for a misspelt host.
    standing = load_standing(settings, os.environ, Mode.DIFF, base)
    verdict = judge(standing, Run(), Mode.DIFF)
    used = {waiver.identity for each in verdict.findings for change in each.changes for waiver in change.waivers}
    states = [(waiver, "in use" if waiver.identity in used else "unused") for waiver in standing.unspent]
    in_force = {"baseline": settings.baseline, "waivers": settings.waivers, "fetch": settings.fetch}
    in_force = {**settings.table, **in_force}
    missing = list(_missing(standing))
    if verdict.failures:
        missing.append(
            f"The baseline fails for {listing([each.name for each in verdict.failures])}: output-economy diff"
        )
    extras = {extra: find_spec(module) is not None for extra, module in _EXTRAS.items()}
    chosen = standing.base
    data = {
        "root": str(settings.root),
        "source": settings.source,
        "settings": in_force,
        "surfaces": None if standing.committed is None else len(standing.committed),
        "base": {"commit": chosen.commit, "label": chosen.label, "why": chosen.why, "notes": chosen.notes},
        "ci": standing.in_ci,
        "waivers": [
            {"file": waiver.file, "state": state, **waiver.table()}
            for waiver, state in (*states, *((waiver, "spent") for waiver in standing.spent))
        ],
        "extras": extras,
        "missing": missing,
    }
    lines = [
        f"project: {settings.root}",
        f"settings: {settings.source or 'the defaults'}",
        *(f"  {key} = {json.dumps(value, ensure_ascii=False)}" for key, value in in_force.items()),
        f"baseline: {'none' if standing.committed is None else count(len(standing.committed), 'surface')}",
        f"base: {chosen.title}; {chosen.why}",
        *(f"  {note}" for note in chosen.notes),
        f"waivers: {len(states)} unspent, {len(standing.spent)} spent"
        + " (output-economy tidy)" * bool(standing.spent),
        *(f"  {state}: {waiver.file}: {waiver_line(waiver)}" for waiver, state in states[:20]),
        "extras: "
        + ", ".join(f"{extra} {'installed' if found else 'not installed'}" for extra, found in extras.items()),
        *(f"missing: {each}" for each in missing or ["nothing"]),
    ]
    emit(as_json, data, "\n".join(lines))
    if chosen.problem:
        raise SystemExit(1)


def _missing(standing: Standing) -> Iterator[str]:
    settings = standing.settings
    if standing.base.problem:
        yield standing.base.problem
    if standing.committed is None:
        yield f"There is no baseline. Record a surface, then run: {UPDATE_COMMAND}"
    if repository := Repository.holding(settings.root):
        for path in (settings.baseline, f"{settings.waivers}/any.toml"):
            if repository.run("check-ignore", "--", repository.prefix + path):
                yield f"git ignores {path}, so CI would not see it. Correct .gitignore."
    for key, globs in (("optional", settings.optional), ("caps", settings.section("caps"))):
        for glob in globs if standing.committed else ():
            if not any(matches(name, [glob]) for name in standing.committed or ()):
                yield f"{key} has {glob!r}, which matches no surface."
