"""`[[context]]`: what one host loads on every turn. A session starts at the project's root, and so do its paths."""

from pathlib import Path

from ..fixture import OutputEconomy
from .sources import Entry


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    economy.context(**entry)
