"""`output-economy usage`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..sessions.history import read_history
from ..sessions.reports.usage import usage_text
from ..sessions.rules import options_of
from ..sessions.usage import rank_tools
from ..sessions.waste import find_waste, inspect
from ..settings import load
from .options import emit, json_option
from .transcripts import paths_argument, progress, top_option

_RANKINGS = {"replayed": "replayed_bytes"} | {name: name for name in ("bytes", "uses", "successes", "sessions")}


@click.command()
@paths_argument
@click.option("--by", type=click.Choice(_RANKINGS), default="replayed", show_default=True, help="What to rank by.")
@top_option
@json_option
def command(paths: Sequence[Path], by: str, top: int, as_json: bool) -> None:
    """Rank the tools of the sessions in PATHS by what their results cost, and find loops and needless rewrites."""
    history = read_history(paths, options_of(load(Path.cwd()), inspect=inspect), watch=progress)
    tools, waste = rank_tools(history, _RANKINGS[by]), find_waste(history)
    emit(as_json, {"scope": history.scope, "tools": tools, **vars(waste)}, usage_text(history.scope, tools, waste, top))
