"""`output-economy money`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from msgspec.structs import asdict

from ..errors import InputError
from ..sessions.billing import Pricer
from ..sessions.comparison import compare, saved_account
from ..sessions.history import read_history
from ..sessions.money import Account, account
from ..sessions.period import ALL_TIME, Period, period_of
from ..sessions.reports.money import money_text
from ..sessions.rules import options_of, rates_of
from ..sessions.scanning import Scanned
from ..settings import Settings, load
from .options import emit, json_option
from .transcripts import paths_argument, progress, quick_pricer, since_option, top_option, until_option


@click.command()
@paths_argument
@click.option(
    "--against",
    multiple=True,
    type=click.Path(path_type=Path),
    help="An earlier period, to compare per unit of work: transcripts, or a saved --json.",
)
@since_option
@until_option
@top_option
@json_option
def command(
    paths: Sequence[Path], against: Sequence[Path], since: str | None, until: str | None, top: int, as_json: bool
) -> None:
    """Account for the tokens and cost of the sessions in PATHS: transcripts, or folders of them."""
    settings, period = load(Path.cwd()), period_of(since, until)
    comparison = None
    with quick_pricer() as pricer:
        this = _account(paths, period, settings, pricer)
        if against:
            earlier = ALL_TIME
            if since and set(against) == set(paths):
                earlier = Period(end=period.start)
            comparison = compare(this, _saved(against) or _account(against, earlier, settings, pricer))
    with_credits = "credits" in settings.section("sessions")
    emit(as_json, {**asdict(this), "comparison": comparison}, money_text(this, comparison, top, with_credits))


def _saved(paths: Sequence[Path]) -> Account | None:
    for path in paths:
        saved = saved_account(path)
        if saved and len(paths) > 1:
            raise InputError(f"{path} is a saved report, which cannot be added to others. Give one --against.")
        if saved:
            return saved
    return None


def _account(paths: Sequence[Path], period: Period, settings: Settings, pricer: Pricer) -> Account:
    def price_meanwhile(files: Iterator[Scanned], size: int) -> Iterator[Scanned]:
        for scanned in progress(files, size):
            yield scanned  # The joiner looks at its parts before this goes on.
            for part in scanned.parts:
                if period == ALL_TIME and not part.is_copy:
                    pricer.bill(part)

    history = read_history(paths, options_of(settings), watch=price_meanwhile)
    history.require_a_reading()
    return account(history.calls_in(period), rates_of(settings), pricer)
