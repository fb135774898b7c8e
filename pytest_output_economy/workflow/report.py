"""One table for each workflow: what each step cost, and where the agent learnt the refs that it used."""

from collections.abc import Iterator
from typing import Any

from ..report.tables import Table
from ..wording import count

_MOST_USES = 5


def tables(items: list[dict[str, Any]]) -> list[Table]:
    """Return a table for each workflow in the JSON `items` that a run recorded."""
    # Several tests may record one workflow. If they disagree, the verdict says so.
    by_name = {workflow["name"]: workflow for workflow in items}
    return [_table(by_name[name]) for name in sorted(by_name)]


def _table(workflow: dict[str, Any]) -> Table:
    figures = [
        count(workflow["commands"], "command"),
        count(workflow["retries"], "retry", "retries"),
        count(workflow["fallbacks"], "fallback"),
        f"{count(workflow['bytes'], 'byte')} ({workflow['replayed_bytes']:,} replayed)",
    ]
    rows: list[tuple[str | int, ...]] = []
    for step in workflow["steps"]:
        rows += _rows(step)
    return Table(
        title=f"workflow.{workflow['name']}: {', '.join(figures)}",
        columns=("step", "bytes", "uses", "surfaced by"),
        rows=tuple(rows),
        note="" if workflow["session_preserved"] else "The session is not preserved.",
    )


def _rows(step: dict[str, Any]) -> Iterator[tuple[str | int, ...]]:
    """Yield a row for each ref that the step used, fallbacks first."""
    uses = sorted(step["uses"], key=lambda use: not use["gap"])
    cells = []
    for use in uses[:_MOST_USES]:
        cells.append((use["ref"], use["source"] or f"FALLBACK: {use['gap']}"))
    if len(uses) > _MOST_USES:
        cells.append((f"{len(uses) - _MOST_USES:,} more", ""))
    name = step["name"]
    if step["retry_of"]:
        name += f" (retries {step['retry_of']})"
    first, *others = cells or [("", "")]
    yield name, step["bytes"], *first
    for other in others:
        yield "", "", *other
