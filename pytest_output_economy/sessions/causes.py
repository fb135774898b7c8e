"""Attribute every token and every dollar of a history to a cause."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from .attribution import Attribution, Charge, Source, source_of
from .billing import Pricer, Spend
from .compacting import CheapestCompaction
from .history import History
from .money import Category
from .overheads import CacheRebuilds, Overheads
from .period import Period
from .priced_calls import priced_threads

CAUSES = {
    "prefix": "the first prompt: instructions, tool lists, context files",
    "assistant": "the model's own turns, sent back to it",
    "output": "what the model wrote",
    "reads": "files that were read",
    "search": "results of searches and fetches",
    "edits": "edits and their results, sent back",
    "shell": "commands' output",
    "mcp": "MCP tools' results",
    "subagents": "their first prompts, and their reports",
    "prompts": "later messages from the user",
    "other": "reminders, summaries, other tools, and what is not recorded",
}
#: These rest on recorded counts alone. The others share a recorded count by their bytes.
EXACT = ("prefix", "output")


@dataclass(frozen=True)
class Culprit:
    """A file, a program or an MCP tool, and what carrying its results cost."""

    name: str
    uses: int
    bytes: int
    tokens: int
    cost_usd: float | None
    #: The server of an MCP tool.
    server: str = ""


@dataclass(frozen=True)
class CostByCause:
    #: As `money` gives them. The causes add up to these.
    totals: Spend
    causes: dict[str, Category]
    exact_causes: tuple[str, ...]
    by_day: dict[str, dict[str, Category]]
    #: The median session's.
    prefix_tokens: int | None
    cache_rebuilds: CacheRebuilds
    compaction: CheapestCompaction | None
    #: The dearest comes first.
    files: list[Culprit]
    programs: list[Culprit]
    mcp_tools: list[Culprit]


def break_down(history: History, period: Period, pricer: Pricer) -> CostByCause:
    """Attribute the calls in `period`. `history` is whole, since earlier calls show what the context was made of."""
    attribution = Attribution(period)
    overheads = Overheads(period)
    uses: dict[Source, list[int]] = defaultdict(list)
    for session in history:
        for thread in priced_threads(session, pricer).values():
            attribution.add_thread(thread)
            overheads.add_thread(thread)
        for call in session.calls:
            for use in call.tools:
                if use.subject and period.holds(call.time):
                    uses[source_of(use)].append(use.bytes)

    totals = pricer.total(history.calls_in(period).groups)
    priced = totals.cost_usd is not None
    charges = _summed(attribution.by_day.values())
    rebuilds = overheads.rebuilds
    if not priced:
        rebuilds = replace(rebuilds, cost_usd=None, after_idle_cost_usd=None)
    return CostByCause(
        totals=totals,
        causes=_by_cause(charges, priced),
        exact_causes=EXACT,
        by_day={day: _by_cause(attribution.by_day[day], priced) for day in sorted(attribution.by_day)},
        prefix_tokens=overheads.prefix_tokens,
        cache_rebuilds=rebuilds,
        compaction=overheads.compaction.cheapest(),
        files=_culprits("reads", charges, uses, priced),
        programs=_culprits("shell", charges, uses, priced),
        mcp_tools=_culprits("mcp", charges, uses, priced),
    )


def _summed(days: Iterable[Mapping[Source, Charge]]) -> dict[Source, Charge]:
    total: dict[Source, Charge] = defaultdict(Charge)
    for charges in days:
        for source, charge in charges.items():
            total[source].tokens += charge.tokens
            total[source].cost += charge.cost
    return total


def _by_cause(charges: Mapping[Source, Charge], priced: bool) -> dict[str, Category]:
    sums = {cause: Charge() for cause in CAUSES}
    for (cause, _, _), charge in charges.items():
        total = sums.get(cause, sums["other"])  # An added reader may name a cause of its own.
        total.tokens += charge.tokens
        total.cost += charge.cost
    # Rounding the running sum keeps the whole numbers adding up to the total.
    causes = {}
    exact_sum = 0.0
    rounded_sum = 0
    for cause, total in sums.items():
        exact_sum += total.tokens
        causes[cause] = Category(round(exact_sum) - rounded_sum, _dollars(total, priced))
        rounded_sum = round(exact_sum)
    return causes


def _culprits(
    wanted: str, charges: Mapping[Source, Charge], uses: Mapping[Source, list[int]], priced: bool
) -> list[Culprit]:
    culprits = []
    for source in {*charges, *uses}:
        cause, subject, tool = source
        if cause != wanted or not subject:
            continue
        charge = charges.get(source, Charge())
        sizes = uses.get(source, [])
        # For an MCP tool, the subject is its server.
        name = tool or subject
        server = subject if tool else ""
        culprits.append(Culprit(name, len(sizes), sum(sizes), round(charge.tokens), _dollars(charge, priced), server))
    return sorted(culprits, key=lambda each: (-(each.cost_usd or 0), -each.tokens, each.name, each.server))


def _dollars(charge: Charge, priced: bool) -> float | None:
    return round(charge.cost, 8) if priced else None
