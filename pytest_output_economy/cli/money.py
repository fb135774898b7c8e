"""`output-economy money`."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from msgspec.structs import asdict

from ..sessions.billing import Pricer
from ..sessions.history import read_history
from ..sessions.money import Account, account, compare
from ..sessions.price_cache import remembered_prices
from ..sessions.reports.money import money_text
from ..sessions.rules import options_of, rates_of
from ..sessions.scanning import Scanned
from ..settings import Settings, load
from .options import emit, json_option
from .transcripts import paths_argument, progress, top_option


@click.command()
@paths_argument
@click.option(
    "--against", multiple=True, type=click.Path(path_type=Path), help="An earlier period, to compare per unit of work."
)
@top_option
@json_option
def command(paths: Sequence[Path], against: Sequence[Path], top: int, as_json: bool) -> None:
    """Account for the tokens and cost of the sessions in PATHS: transcripts, or folders of them."""
    settings = load(Path.cwd())
    with _collector_paused(), remembered_prices() as schedules:
        pricer = Pricer(schedules)
        this = _account(paths, settings, pricer)
        comparison = compare(this, _account(against, settings, pricer)) if against else None
    emit(as_json, {**asdict(this), "comparison": comparison}, money_text(this, comparison, top))


def _account(paths: Sequence[Path], settings: Settings, pricer: Pricer) -> Account:
    def price_meanwhile(files: Iterator[Scanned], size: int) -> Iterator[Scanned]:
        for scanned in progress(files, size):
            yield scanned  # The joiner looks at its parts before this goes on.
            for part in scanned.parts:
                if not part.is_copy:
                    pricer.bill(part)

    return account(read_history(paths, options_of(settings), watch=price_meanwhile), rates_of(settings), pricer)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The price list and the calls are many objects with no garbage among them, which the collector would rescan."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
