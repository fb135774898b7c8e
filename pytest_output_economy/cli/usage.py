"""`output-economy usage`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..sessions.causes import break_down
from ..sessions.changes import best_changes
from ..sessions.history import read_history
from ..sessions.period import period_of
from ..sessions.reports.usage import usage_text
from ..sessions.reports.usage_page import usage_page
from ..sessions.rules import options_of
from ..sessions.usage import rank_tools
from ..sessions.waste import find_waste, inspect
from ..settings import load
from .options import emit, json_option
from .transcripts import format_option, paths_argument, progress, quick_pricer, since_option, top_option, until_option

_RANKINGS = {"replayed": "replayed_bytes"} | {name: name for name in ("bytes", "uses", "successes", "sessions")}


@click.command()
@paths_argument
@click.option(
    "--by", type=click.Choice(_RANKINGS), default="replayed", show_default=True, help="What to rank tools by."
)
@since_option
@until_option
@top_option
@format_option
@json_option
def command(
    paths: Sequence[Path], by: str, since: str | None, until: str | None, top: int, form: str, as_json: bool
) -> None:
    """Say where the money of the sessions in PATHS went, and what to change."""
    period = period_of(since, until)
    with quick_pricer() as pricer:
        whole = read_history(paths, options_of(load(Path.cwd()), inspect=inspect), watch=progress)
        whole.require_a_reading()
        history = whole.calls_in(period)
        breakdown = break_down(whole, period, pricer)
        tools, waste = rank_tools(history, _RANKINGS[by]), find_waste(history)
    changes = best_changes(breakdown)
    if as_json or form == "json":
        emit(True, {"scope": history.scope, **vars(breakdown), "changes": changes, "tools": tools, **vars(waste)}, "")
    elif form == "html":
        click.echo(usage_page(history.scope, breakdown, changes, top).encode(), nl=False)
    else:
        emit(False, None, usage_text(history.scope, breakdown, tools, waste, changes, top))
