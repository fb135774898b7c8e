"""`[[agents]]`."""

from pathlib import Path

from ..fixture import OutputEconomy
from .sources import Entry, picked


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    paths = [folder / entry["path"]] if "path" in entry else []
    economy.agents(*paths, **picked(entry, "skip"))
