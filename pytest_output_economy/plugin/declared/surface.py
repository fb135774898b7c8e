"""`[[surface]]`: one `check`."""

from pathlib import Path

from ..fixture import OutputEconomy
from .sources import Entry, check_options, value_of


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    economy.check(entry["name"], value_of(economy, entry, folder), **check_options(entry))
