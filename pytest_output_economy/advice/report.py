"""One output's breakdown, for `output-economy measure`."""

from typing import Any

from ..hosts.table import HOSTS, ResultView
from ..metrics.measurement import Measurement
from ..metrics.table import OUTPUT_METRICS
from ..report.tables import Table, table_lines
from ..wording import count, listing
from .breakdown import Breakdown, Share
from .recipes import Recipe, recipe_for
from .waste import Waste

_KINDS = {"result": "an MCP result", "tools": "an MCP tool list"}
_FIGURES = ("kind", *OUTPUT_METRICS, "tokens", "tokenizer", "keeps")


def measured_data(breakdown: Breakdown) -> dict[str, Any]:
    """Return a breakdown as `measure --json` prints it."""
    data = {name: getattr(breakdown.measurement, name) for name in _FIGURES}
    return data | {
        "error": breakdown.measurement.failed,
        "shown_bytes": breakdown.list_sizes["loaded"] if breakdown.list_sizes else None,
        "list_sizes": breakdown.list_sizes,
        "largest": breakdown.largest,
        "kinds": breakdown.kinds,
        "waste": breakdown.waste,
        "saving": breakdown.together.bytes,
        "saving_tokens": breakdown.together.tokens,
        "prefixes": breakdown.prefixes,
        "tradeoffs": breakdown.tradeoffs,
        "recipes": {waste.kind: recipe._asdict() for waste, recipe in _recipes(breakdown)},
    }


def measured_lines(source: str, breakdown: Breakdown, sdk: str | None) -> list[str]:
    """Return a breakdown as text. `source` names the output, and `sdk` is the field of `Recipe` to show, if any."""
    measurement = breakdown.measurement
    lines = [_heading(source, measurement)]
    sizes = breakdown.list_sizes
    if sizes:
        lines.append(
            f"a model reads: {count(sizes['loaded'], 'byte')} with every tool loaded, "
            f"{sizes['up_front']:,} up front where a host defers tools"
        )
    if measurement.keeps and measurement.kind != "tools":
        lines.append(f"keeps: {listing(measurement.keeps)}")
    lines += _share_lines("largest parts", breakdown.largest, measurement)
    lines += _share_lines("by kind", breakdown.kinds, measurement)
    return lines + _advice_lines(breakdown) + _recipe_lines(breakdown, sdk)


def _heading(source: str, measurement: Measurement) -> str:
    if measurement.failed:
        source += " (an MCP error)"
    elif measurement.kind in _KINDS:
        source += f" ({_KINDS[measurement.kind]})"
    figures = [count(measurement.bytes, "byte"), count(measurement.lines, "line")]
    if measurement.tokens is not None:
        figures.append(count(measurement.tokens, f"{measurement.tokenizer} token"))
    if measurement.media:
        figures.append(count(measurement.media, "media byte"))
    figures += [count(measurement.refs, "ref"), count(measurement.hints, "hint")]
    return f"{source}: {', '.join(figures)}"


def _share_lines(title: str, shares: list[Share], measurement: Measurement) -> list[str]:
    if not shares:
        return []
    rows = []
    for share in shares:
        rows.append((share.bytes, f"{share.bytes / measurement.bytes:>5.0%}", share.where))
    return table_lines(Table(title, ("bytes", "share", "where"), tuple(rows)))


def _advice_lines(breakdown: Breakdown) -> list[str]:
    measurement = breakdown.measurement
    waste = list(breakdown.waste)
    if len(waste) > 1 or (breakdown.together.bytes and not waste):
        waste.append(breakdown.together)
    lines = _saving_lines("waste (--apply makes these fixes)", waste, measurement) or ["waste: none found"]
    if breakdown.prefixes:
        lines += _saving_lines("then, with --apply --prefixes", [breakdown.prefixes], measurement)
    lines += _saving_lines("not applied, since each may take a waiver", breakdown.tradeoffs, measurement)
    return lines + _structured_notes(breakdown)


def _saving_lines(title: str, savings: list[Waste], measurement: Measurement) -> list[str]:
    if not savings:
        return []
    rows: list[tuple[str | int, ...]] = []
    for each in savings:
        row = (each.bytes, f"{each.bytes / measurement.bytes:>5.0%}", each.fix)
        rows.append(row if each.tokens is None else (each.tokens, *row))
    columns = ("saves", "share", "fix") if measurement.tokens is None else ("tokens", "bytes", "share", "fix")
    return table_lines(Table(title, columns, tuple(rows)))


def _structured_notes(breakdown: Breakdown) -> list[str]:
    """Say what a change to a result's `structuredContent` is worth, and what it takes."""
    if not any(part.channel == "structured" for part in breakdown.measurement.parts):
        return []
    notes = []
    kinds = {each.kind for each in breakdown.waste + breakdown.tradeoffs}
    if kinds & {"copy", "wrapped-text"}:
        known = [host.name for host in HOSTS.values() if host.result_view is not ResultView.UNKNOWN]
        notes.append(
            f"note: {listing(known)} each show the model one copy, so dropping the other saves no tokens there. "
            "It does on a host that shows both."
        )
    if kinds & {"table", "nulls", "strings"} and "wrapped-text" not in kinds:
        notes.append("note: if the tool has an outputSchema, that must allow the new form of its structuredContent.")
    return notes


def _recipes(breakdown: Breakdown) -> list[tuple[Waste, Recipe]]:
    found = breakdown.waste + breakdown.tradeoffs
    if breakdown.prefixes:
        found.append(breakdown.prefixes)
    recipes = []
    for waste in found:
        recipe = recipe_for(waste.kind, in_list=breakdown.measurement.kind == "tools")
        if recipe:
            recipes.append((waste, recipe))
    return recipes


def _recipe_lines(breakdown: Breakdown, sdk: str | None) -> list[str]:
    recipes = _recipes(breakdown)
    if not recipes:
        return []
    if sdk is None:
        return [f"To see how in a server, add --sdk {'|'.join(Recipe._fields)}"]
    lines = [f"how, in {sdk}"]
    for waste, recipe in recipes:
        lines += [f"  {waste.fix}:", f"    {getattr(recipe, sdk)}"]
    return lines
