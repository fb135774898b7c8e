"""Tables that any format can render, and the sections that a run's attachments add to a report."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..wording import clip

# The module whose `tables(items)` renders each kind of attachment.
_RENDERERS = {"workflow": "..workflow.report", "signal": "..signals.report", "lever": "..levers.check"}


@dataclass(frozen=True)
class Table:
    """Cells are raw text, for each format to escape. Integers are aligned right."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int, ...], ...]
    note: str = ""


def sections(attachments: Mapping[str, list[Any]]) -> list[Table]:
    present = ((module, attachments[kind]) for kind, module in _RENDERERS.items() if attachments.get(kind))
    return [table for module, items in present for table in import_module(module, __package__).tables(items)]


def table_lines(table: Table) -> list[str]:
    """Return the table as aligned plain text. Pass the result through `escape_controls` before printing it."""
    grid = [table.columns, *([f"{c:,}" if isinstance(c, int) else clip(c) for c in row] for row in table.rows)]
    indices = range(len(table.columns))
    widths = [max(len(row[index]) for row in grid) for index in indices]
    aligns = [str.rjust if any(isinstance(row[i], int) for row in table.rows) else str.ljust for i in indices]
    lines = ["  " + "  ".join(aligns[i](row[i], widths[i]) for i in indices).rstrip() for row in grid]
    return [clip(table.title, 200), *lines, *([f"  {table.note}"] if table.note else [])]
