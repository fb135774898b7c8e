"""`[[surface]]`: one `check`."""

from pathlib import Path

from ..recorder import Recorder
from .sources import Declaration, check_declared, value_of


def run_surface(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    check_declared(recorder, entry["name"], value_of(entry, folder), entry)
