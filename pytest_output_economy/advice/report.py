"""One output's breakdown, for `output-economy measure`."""

from collections.abc import Iterator
from typing import Any

from ..metrics.measurement import Measurement
from ..metrics.table import OUTPUT_METRICS
from ..report.tables import Table, table_lines
from ..wording import count, listing
from .breakdown import Breakdown

_KINDS = {"result": "an MCP result", "tools": "an MCP tool list"}
_FIGURES = ("kind", *OUTPUT_METRICS, "tokens", "tokenizer", "keeps")


def measured_data(breakdown: Breakdown, problems: list[str], unchecked: list[str]) -> dict[str, Any]:
    return {
        **{name: getattr(breakdown.measurement, name) for name in _FIGURES},
        "error": breakdown.measurement.failed,
        "shown_bytes": breakdown.shown_bytes,
        "largest": breakdown.largest,
        "waste": breakdown.waste,
        "saving": breakdown.saving,
        "problems": problems,
        "unchecked": unchecked,
    }


def measured_text(source: str, breakdown: Breakdown, problems: list[str], unchecked: list[str]) -> str:
    lines = [*_figure_lines(source, breakdown), *_table_lines(breakdown)]
    return "\n".join([*lines, *(f"not checked: {phrase}" for phrase in unchecked), *problems])


def _figure_lines(source: str, breakdown: Breakdown) -> Iterator[str]:
    measurement = breakdown.measurement
    kind = "an MCP error" if measurement.failed else _KINDS.get(measurement.kind)
    yield f"{source}{f' ({kind})' if kind else ''}: {', '.join(_figures(measurement))}"
    if breakdown.shown_bytes is not None:
        yield f"every host shows: {count(breakdown.shown_bytes, 'byte')} (names, descriptions and input schemas)"
    if measurement.keeps:
        yield f"keeps: {listing(measurement.keeps)}"


def _figures(measurement: Measurement) -> Iterator[str]:
    yield count(measurement.bytes, "byte")
    yield count(measurement.lines, "line")
    if measurement.tokens is not None:
        yield count(measurement.tokens, f"{measurement.tokenizer} token")
    if measurement.media:
        yield count(measurement.media, "media byte")
    yield count(measurement.refs, "ref")
    yield count(measurement.hints, "hint")


def _table_lines(breakdown: Breakdown) -> Iterator[str]:
    whole = breakdown.measurement.bytes

    def row(size: int, what: str) -> tuple[int, str, str]:
        return size, f"{size / whole:>5.0%}", what

    if breakdown.largest:
        parts = tuple(row(each.bytes, each.where) for each in breakdown.largest)
        yield from table_lines(Table("largest parts", ("bytes", "share", "where"), parts))
    fixes = [row(each.bytes, each.fix) for each in breakdown.waste]
    if len(fixes) > 1:
        fixes.append(row(breakdown.saving, "All of these together"))
    yield from table_lines(Table("waste", ("saves", "share", "fix"), tuple(fixes))) if fixes else ["waste: none found"]
