"""`[[handoff]]`: one handoff file."""

from pathlib import Path

from ..fixture import OutputEconomy
from .sources import Entry, picked


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    template = folder / entry["template"] if "template" in entry else None
    economy.handoff(folder / entry["path"], template=template, **picked(entry, "max_lines", "sections"))
