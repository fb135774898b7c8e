"""The text of `output-economy usage`."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple

from ...report.tables import Table, table_lines
from ...wording import count
from ..billing import Spend
from ..causes import CAUSES, EXACT, CostByCause, Culprit
from ..changes import SuggestedChange
from ..history import Coverage
from ..usage import ToolUsage
from ..waste import SessionWaste
from .figures import aligned_right, dollars
from .money import LIST_PRICES, headline
from .scope import rest_note, scope_lines

_LONGEST_PATH = 70


def usage_text(
    scope: Coverage,
    breakdown: CostByCause,
    tools: Sequence[ToolUsage],
    waste: SessionWaste,
    changes: Sequence[SuggestedChange],
    top: int,
) -> str:
    """Return the report, with `top` rows to each table that may be long."""
    if not scope.sessions:
        return "\n".join(["No session was found.", "", *scope_lines(scope)])
    lines = [headline(breakdown.totals), *overhead_lines(breakdown)]
    for table in (cause_table(breakdown), *culprit_tables(breakdown, top)):
        if table.rows:
            lines += ["", *table_lines(table)]
    if tools:
        columns = ("tool", "uses", "successes", "sessions", "bytes", "replayed")
        table = Table("Tools", columns, tuple(map(astuple, tools[:top])), rest_note(len(tools), top, "tool"))
        lines += ["", *table_lines(table), "", *_waste_lines(waste, top)]
    else:
        lines += ["", "No session records a tool."]
    lines += ["", *price_lines(breakdown.totals), *scope_lines(scope)]
    if changes:
        lines += ["", "What would save most (the estimates overlap)"]
    for number, change in enumerate(changes, start=1):
        lines += [f"  {number}. {change_line(change)}", f"     {change.step}"]
    return "\n".join(lines)


def overhead_lines(breakdown: CostByCause) -> Iterator[str]:
    """Yield the size of the start-up prefix, and the cost of rebuilding the cache."""
    if breakdown.prefix_tokens is None:
        yield "prefix: unavailable, as no session records its first prompt"
    else:
        yield f"prefix: {breakdown.prefix_tokens:,} tokens in the median session"
    rebuilds = breakdown.cache_rebuilds
    totals = breakdown.totals
    if not totals.cache_read and not totals.cache_write:
        yield "cache rebuilds: unavailable, as no session records a cache"
    elif rebuilds.count:
        cost = dollars(rebuilds.cost_usd, totals.is_complete)
        if rebuilds.cost_usd and totals.cost_usd:
            cost += f" ({rebuilds.cost_usd / totals.cost_usd:.0%}, spread over the causes)"
        yield f"cache rebuilds: {rebuilds.count:,}, cost {cost}; {rebuilds.after_idle:,} followed an idle gap"
    else:
        yield "cache rebuilds: none"


def price_lines(totals: Spend) -> Iterator[str]:
    """Yield the caveats on the cost in `totals`."""
    if totals.cost_usd and totals.calls:
        yield LIST_PRICES
    if not totals.is_complete:
        lacking = totals.unpriced + totals.underpriced
        yield f"The costs lack a price for {lacking:,} tokens. To see why: output-economy money"


def cause_table(breakdown: CostByCause) -> Table:
    """Return the tokens and the cost of each cause, the dearest first."""
    causes = sorted(breakdown.causes.items(), key=lambda item: (item[1].cost_usd or 0, item[1].tokens), reverse=True)
    rows = []
    for name, cause in causes:
        if cause.tokens or cause.cost_usd:
            share = _share(cause.tokens, cause.cost_usd, breakdown.totals)
            rows.append((name, cause.tokens, dollars(cause.cost_usd, unknown="-"), share, CAUSES[name]))
    note = f"The total, {' and '.join(EXACT)} are exact. The rest is each prompt's counted growth, split by bytes."
    table = Table("By cause", ("cause", "tokens", "cost", "share", ""), tuple(rows), note)
    return aligned_right(table, "cost", "share")


def culprit_tables(breakdown: CostByCause, top: int) -> Iterator[Table]:
    """Yield tables of the `top` dearest files, programs and MCP tools."""
    kinds = (("file", breakdown.files), ("program", breakdown.programs), ("MCP tool", breakdown.mcp_tools))
    for noun, culprits in kinds:
        if culprits:
            rows = tuple(map(_culprit_row, culprits[:top]))
            note = rest_note(len(culprits), top, noun)
            yield aligned_right(Table(f"Dearest {noun}s", (noun, "uses", "tokens", "cost"), rows, note), "cost")


def change_line(change: SuggestedChange) -> str:
    """Return a change, its estimated saving and what that assumes, as one sentence."""
    saving = dollars(change.saving_usd) if change.saving_usd else f"{change.saving_tokens:,} tokens"
    return f"{change.title}: an estimated {saving}, if {change.assumes}."


def _share(tokens: int, cost: float | None, totals: Spend) -> str:
    if cost is not None and totals.cost_usd:
        return f"{cost / totals.cost_usd:.0%}"
    return f"{tokens / totals.total:.0%}"


def _culprit_row(culprit: Culprit) -> tuple[str | int, ...]:
    name = culprit.name
    if len(name) > _LONGEST_PATH:
        name = "..." + name[3 - _LONGEST_PATH :]
    return name, culprit.uses, culprit.tokens, dollars(culprit.cost_usd, unknown="-")


def _table_or_title(table: Table) -> list[str]:
    return table_lines(table) if table.rows else [table.title]


def _waste_lines(waste: SessionWaste, top: int) -> Iterator[str]:
    loops = tuple((loop.session, ", ".join(loop.tools), loop.repeats) for loop in waste.loops[:top])
    title = f"Loops: {len(waste.loops):,}"
    note = rest_note(len(waste.loops), top, "loop")
    yield from _table_or_title(Table(title, ("session", "calls", "repeats"), loops, note))

    rewrites = tuple(map(astuple, waste.rewrites[:top]))
    title = f"Needless rewrites: {len(waste.rewrites):,}, wasting {count(waste.wasted_bytes, 'byte')}"
    note = rest_note(len(waste.rewrites), top, "rewrite")
    yield from _table_or_title(Table(title, ("session", "tool", "wasted"), rewrites, note))
    if waste.unjudged_writes:
        yield f"  {count(waste.unjudged_writes, 'large write')} not judged: the old file is not in the transcript"
