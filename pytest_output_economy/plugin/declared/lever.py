"""`[[lever]]`: one `lever`."""

from pathlib import Path

from ..fixture import OutputEconomy
from .sources import Entry, picked, resolve, value_of


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    options = picked(entry, "refs", "keep", "min_saving", "error", "scrub")
    economy.lever(entry["name"], resolve(entry["function"], folder), value_of(economy, entry, folder), **options)
