"""`output-economy budget`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..sessions.check import check_budget
from ..sessions.limits import Limits
from ..sessions.period import period_of
from ..sessions.reports.budget import budget_text, findings_of, prompt_text, skip_text
from ..sessions.reports.budget_page import budget_page
from ..settings import load
from .options import emit, json_option
from .transcripts import format_option, paths_argument, progress, since_option, until_option


@click.command()
@paths_argument
@click.option("--ceiling", type=int, metavar="TOKENS", help="The ceiling in force.")
@click.option("--wrap-up", type=int, metavar="TOKENS", help="Where the wrap-up notice is sent.")
@click.option("--min-conversion", type=float, metavar="SHARE", help="Of nudged sessions, that must end cleanly.")
@click.option("--max-cost-per-unit", type=float, metavar="USD", help="The most that a unit of work may cost.")
@click.option("--runway", type=float, metavar="CREDITS", help="The most credits that the sessions may use.")
@click.option("--max-loops", type=int, metavar="N", help="The most loops of repeated calls.")
@click.option("--max-wasted-bytes", type=int, metavar="N", help="The most bytes wasted on whole-file writes.")
@click.option("--max-prefix-tokens", type=int, metavar="TOKENS", help="The largest first prompt of the median session.")
@click.option("--max-rebuild-share", type=float, metavar="SHARE", help="Of the cost, that may go on cache rebuilds.")
@since_option
@until_option
@click.option("--prompt", is_flag=True, help="Print the paragraph that tells an agent the prescribed budget.")
@format_option
@json_option
def command(
    paths: Sequence[Path], since: str | None, until: str | None, prompt: bool, form: str, as_json: bool, **given: Any
) -> None:
    """Prescribe a wrap-up point and a ceiling from the sessions in PATHS: transcripts, or folders of them.

    With any limit it is a check too, which exits 1 if one is broken, and 2 if there is too little history to tell.
    """
    limits = Limits(**given)
    checking = limits != Limits()
    budget, ruling = check_budget(paths, limits, load(Path.cwd()), watch=progress, period=period_of(since, until))
    paragraph = prompt_text(budget)
    if as_json or form == "json":
        data = {**vars(budget), "findings": findings_of(budget, ruling), "prompt": paragraph}
        emit(True, data | {"check": ruling if checking else None}, "")
    elif prompt:
        if paragraph is None:
            raise InputError(f"There is no budget to tell: {budget.closers} sessions closed work, too few to size one.")
        emit(False, None, paragraph)
    elif form == "html":
        click.echo(budget_page(budget, ruling).encode(), nl=False)
    else:
        emit(False, None, budget_text(budget, ruling))
    if checking and ruling.failures:
        raise SystemExit(1)
    if checking and ruling.unjudged:
        raise InputError(skip_text(budget, ruling))
