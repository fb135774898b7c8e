"""Tables that any format can render, and the sections that a run's attachments add to a report."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..wording import clip

# The module whose `tables(items)` renders each kind of attachment.
_RENDERERS = {
    "workflow": "..workflow.report",
    "scale": "..scale.report",
    "signal": "..signals.report",
    "lever": "..levers.check",
}


@dataclass(frozen=True)
class Chart:
    """A picture for the HTML report. `template` is a path from the top of the package, and gets `data` as `chart`."""

    template: str
    data: Any


@dataclass(frozen=True)
class Table:
    """Cells are raw text, for each format to escape. Integers are aligned right."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int, ...], ...]
    note: str = ""
    charts: tuple[Chart, ...] = ()


def sections(attachments: Mapping[str, list[Any]]) -> list[Table]:
    """Return the tables for a run's `attachments`, which are listed by kind."""
    tables = []
    for kind, module in _RENDERERS.items():
        if attachments.get(kind):
            tables += import_module(module, __package__).tables(attachments[kind])
    return tables


def table_lines(table: Table) -> list[str]:
    """Return the table as aligned plain text. Pass the result through `escape_controls` before printing it."""
    columns = []
    for index, heading in enumerate(table.columns):
        columns.append(_aligned(heading, [row[index] for row in table.rows]))
    lines = [clip(table.title, 200)]
    for cells in zip(*columns, strict=True):
        lines.append("  " + "  ".join(cells).rstrip())
    if table.note:
        lines.append(f"  {table.note}")
    return lines


def _aligned(heading: str, cells: list[str | int]) -> list[str]:
    texts = [heading]
    align = str.ljust
    for cell in cells:
        if isinstance(cell, int):
            texts.append(f"{cell:,}")
            align = str.rjust
        else:
            texts.append(clip(cell))
    width = max(map(len, texts))
    return [align(text, width) for text in texts]
