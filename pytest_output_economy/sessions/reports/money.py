"""The text of `output-economy money`."""

from collections.abc import Iterator, Mapping, Sequence

from ...report.tables import Table, table_lines
from ...wording import count, listing
from ..billing import Spend
from ..money import Account, Comparison, Credits, PerUnit
from .scope import rest_note, scope_lines


def money_text(account: Account, comparison: Comparison | None, top: int) -> str:
    totals = account.totals
    calls = f" in {count(totals.calls, 'call')}" if totals.calls else ""
    lines = [
        f"{totals.total:,} tokens{calls}; cost {_cost(totals.cost_usd, not totals.unpriced)}",
        f"per unit of closed work: {_per_unit(account.per_unit)}",
        f"credits: {_credits(account.credits)}",
        *(_comparison_lines(comparison) if comparison else ()),
    ]
    for table in _tables(account, top) if account.scope.sessions else ():
        lines += ["", *table_lines(table)]
    return "\n".join([*lines, "", *_caveats(account), *scope_lines(account.scope)])


def _tables(account: Account, top: int) -> Iterator[Table]:
    categories = {name: each for name, each in account.by_category.items() if each.tokens or each.cost_usd}
    costs = _aligned([_cost(each.cost_usd, True, "-") for each in categories.values()])
    rows = tuple((name, each.tokens, cost) for (name, each), cost in zip(categories.items(), costs, strict=True))
    yield Table("By category", ("category", "tokens", "cost".rjust(len(costs[0]) if costs else 0)), rows)
    yield _spend_table("model", account.by_model, top)
    yield _spend_table("day", dict(reversed(account.by_day.items())), top)
    yield _spend_table("session", account.by_session, top)


def _spend_table(noun: str, spends: Mapping[str, Spend], top: int) -> Table:
    shown = list(spends.items())[:top]
    heading, *costs = _aligned(["cost", *(_cost(each.cost_usd, not each.unpriced, "-") for _, each in shown)])
    rows = tuple(
        (name, each.calls or "-", each.total, each.closed, cost)
        for (name, each), cost in zip(shown, costs, strict=True)
    )
    return Table(f"By {noun}", (noun, "calls", "tokens", "closed", heading), rows, rest_note(len(spends), top, noun))


def _aligned(cells: Sequence[str]) -> list[str]:
    return [cell.rjust(max(map(len, cells))) for cell in cells]


def _cost(dollars: float | None, complete: bool, unknown: str = "unavailable") -> str:
    if dollars is None:
        return unknown
    figure = f"${dollars:,.4f}" if 0 < dollars < 0.01 else f"${dollars:,.2f}"
    return figure if complete else f"at least {figure}"


def _per_unit(unit: PerUnit) -> str:
    if unit.tokens is None:
        return "unavailable, as no work was closed"
    return f"{unit.tokens:,} tokens, cost {_cost(unit.cost_usd, unit.complete)} ({count(unit.closed, 'unit')})"


def _credits(credits: Credits) -> str:
    if credits.used is None or credits.left is None:
        return "unavailable, as no session records its kinds of tokens"
    balance = f"{credits.left:,.1f} left" if credits.left >= 0 else f"{-credits.left:,.1f} over"
    gap = f"; {count(credits.unmetered_sessions, 'session')} not fully metered" if credits.unmetered_sessions else ""
    return (
        f"{credits.used:,.1f} of a runway of {credits.runway:,} ({balance}), "
        f"with {credits.active_minutes:,.0f} active minutes{gap}"
    )


def _comparison_lines(comparison: Comparison) -> Iterator[str]:
    changes = (("tokens", comparison.tokens_change), ("cost", comparison.cost_change))
    told = ", ".join(f"{name} {'unavailable' if change is None else f'{change:+.1%}'}" for name, change in changes)
    reasons = f" ({'; '.join(comparison.missing)})" if comparison.missing else ""
    yield f"change per unit: {told}{reasons}"
    yield f"  against: {_per_unit(comparison.against.per_unit)}"
    yield from (f"  {line}" for line in scope_lines(comparison.against.scope))


def _caveats(account: Account) -> Iterator[str]:
    if account.prices and account.totals.calls:
        yield "Costs that a session does not record are API-equivalent list prices, not what a subscription bills."
    if account.unpriced_models and not account.prices:
        yield "For prices: pip install 'pytest-output-economy[prices]'"
    elif account.unpriced_models:
        names = list(account.unpriced_models)
        yield f"{account.totals.unpriced:,} tokens of {count(len(names), 'model')} have no price: {listing(names)}"
    if account.output_is_lower_bound:
        yield "Output is a lower bound: Claude Code does not always record a response's final count."
