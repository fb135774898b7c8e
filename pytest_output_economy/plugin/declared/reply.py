"""`[[reply]]`."""

from pathlib import Path

from ..fixture import OutputEconomy
from .sources import Entry, picked, value_of


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    options = picked(entry, "agent", "override", "refs", "keep", "scrub")
    economy.reply(entry["name"], value_of(economy, entry, folder), **options)
