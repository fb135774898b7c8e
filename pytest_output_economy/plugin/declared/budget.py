"""`[[budget]]`."""

from pathlib import Path
from typing import Any

from ..fixture import OutputEconomy


def run(economy: OutputEconomy, entry: dict[str, Any], folder: Path) -> None:
    paths = [entry["paths"]] if isinstance(entry["paths"], str) else entry["paths"]
    limits = {key: value for key, value in entry.items() if key not in ("name", "paths")}
    economy.budget([folder / Path(path).expanduser() for path in paths], **limits)
