"""The text of `output-economy money`."""

from collections.abc import Iterator, Mapping

from ...report.tables import Table, table_lines
from ...wording import count, listing
from ..billing import Spend
from ..comparison import Comparison
from ..money import Account, Credits, PerUnit
from ..prescription import FEWEST_CLOSERS
from .figures import aligned_right, dollars
from .scope import rest_note, scope_lines

LIST_PRICES = "Costs that a session does not record are API-equivalent list prices, not what a subscription bills."


def money_text(account: Account, comparison: Comparison | None, top: int, with_credits: bool) -> str:
    """Return the report of an `account`, with `top` rows to each table.

    `comparison` adds how it differs from another period, and `with_credits` adds the line on credits.
    """
    lines = ["No session was found."]
    if account.scope.sessions:
        lines = [headline(account.totals), f"per unit of closed work: {_per_unit(account.per_unit)}"]
    if with_credits:
        lines.append(f"credits: {_credits(account.credits)}")
    if comparison:
        lines += _comparison_lines(comparison)
    if account.scope.sessions:
        for table in _tables(account, top):
            lines += ["", *table_lines(aligned_right(table, "cost"))]
    return "\n".join([*lines, "", *_caveats(account), *scope_lines(account.scope)])


def headline(totals: Spend) -> str:
    """Return the first line of a report: the tokens, the calls and the cost."""
    if not totals.total and not totals.cost_usd:
        return "tokens and cost unavailable, as no session records them"
    calls = f" in {count(totals.calls, 'call')}" if totals.calls else ""
    return f"{totals.total:,} tokens{calls}; cost {dollars(totals.cost_usd, totals.is_complete)}"


def _tables(account: Account, top: int) -> Iterator[Table]:
    rows = []
    for name, category in account.by_category.items():
        if category.tokens or category.cost_usd:
            rows.append((name, category.tokens, dollars(category.cost_usd, unknown="-")))
    yield Table("By category", ("category", "tokens", "cost"), tuple(rows))
    yield _spend_table("model", account.by_model, top)
    yield _spend_table("day", dict(reversed(account.by_day.items())), top)
    yield _spend_table("session", account.by_session, top)


def _spend_table(noun: str, spends: Mapping[str, Spend], top: int) -> Table:
    rows = []
    for name, spend in list(spends.items())[:top]:
        cost = dollars(spend.cost_usd, spend.is_complete, unknown="-")
        rows.append((name, spend.calls or "-", spend.total, spend.closed, cost))
    columns = (noun, "calls", "tokens", "closed", "cost")
    return Table(f"By {noun}", columns, tuple(rows), rest_note(len(spends), top, noun))


def _per_unit(unit: PerUnit) -> str:
    if unit.tokens is None:
        return "unavailable, as no work was closed"
    return f"{unit.tokens:,} tokens, cost {dollars(unit.cost_usd, unit.complete)} ({count(unit.closed, 'unit')})"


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
    changes = f"tokens {_change(comparison.tokens_change)}, cost {_change(comparison.cost_change)}"
    if comparison.missing:
        changes += f" ({'; '.join(comparison.missing)})"
    yield f"change per unit: {changes}"
    if comparison.tokens_interval:
        yield f"  tokens: {_interval(*comparison.tokens_interval)}"
    elif comparison.tokens_change is not None:
        yield f"  inconclusive: too few sessions for an interval, which takes {FEWEST_CLOSERS} closers on each side"
    if comparison.cost_interval:
        yield f"  cost: {_interval(*comparison.cost_interval)}"
    yield f"  against: {_per_unit(comparison.against.per_unit)}"
    for line in scope_lines(comparison.against.scope):
        yield f"  {line}"


def _change(fraction: float | None) -> str:
    return "unavailable" if fraction is None else f"{fraction:+.1%}"


def _interval(low: float, high: float) -> str:
    verdict = "within noise"
    if high < 0:
        verdict = "a saving"
    elif low > 0:
        verdict = "a rise"
    return f"{verdict} (95% interval {low:+.1%} to {high:+.1%})"


def _caveats(account: Account) -> Iterator[str]:
    if account.prices and account.totals.calls:
        yield LIST_PRICES
    if account.unpriced_models and not account.prices:
        yield "For prices: pip install 'pytest-output-economy[prices]'"
    elif account.unpriced_models:
        names = list(account.unpriced_models)
        yield f"{account.totals.unpriced:,} tokens of {count(len(names), 'model')} have no price: {listing(names)}"
    if account.totals.underpriced:
        yield f"{account.totals.underpriced:,} tokens are in prompts too large for the price list, and may cost more."
    if account.uncounted_sessions:
        yield f"Left out, for want of a count of tokens: {count(account.uncounted_sessions, 'session')}."
    if account.output_is_lower_bound:
        yield "Output is a lower bound: Claude Code does not always record a response's final count."
