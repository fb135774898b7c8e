"""Where the money went as one HTML page, with the causes over time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from ...report.pages import render_page
from ...report.tables import Table
from ..causes import CAUSES, CostByCause
from ..changes import SuggestedChange
from ..history import Coverage
from .figures import dollars
from .money import headline
from .scope import scope_lines
from .usage import cause_table, change_line, culprit_tables, overhead_lines, price_lines

_MOST_DAYS = 31


def usage_page(scope: Coverage, breakdown: CostByCause, changes: Sequence[SuggestedChange], top: int) -> str:
    """Return the HTML page for the sessions in `scope`, with `top` rows to each table that may be long."""
    priced = breakdown.totals.cost_usd is not None
    weekly = len(breakdown.by_day) > _MOST_DAYS
    amounts = _over_time(breakdown, weekly, priced)

    def label(amount: float) -> str:
        return dollars(amount) if priced else f"{amount:,.0f} tokens"

    tables: list[Table] = [cause_table(breakdown), *culprit_tables(breakdown, top)]
    return render_page(
        "sessions/reports/usage.html",
        headline=headline(breakdown.totals),
        overheads=list(overhead_lines(breakdown)),
        changes=[(change_line(change), change.step) for change in changes],
        causes=list(CAUSES),
        weekly=weekly,
        amounts=amounts,
        largest=max((sum(each.values()) for each in amounts.values()), default=0) or 1,
        label=label,
        tables=tables,
        scope=[*price_lines(breakdown.totals), *scope_lines(scope)],
    )


def _over_time(breakdown: CostByCause, weekly: bool, priced: bool) -> dict[str, dict[str, float]]:
    """Return each cause's dollars, or else its tokens, by day or by the Monday of each week."""
    amounts: dict[str, dict[str, float]] = defaultdict(lambda: dict.fromkeys(CAUSES, 0))
    for day, causes in breakdown.by_day.items():
        if weekly and day != "undated":
            start = date.fromisoformat(day)
            day = str(start - timedelta(start.weekday()))
        for cause, share in causes.items():
            if priced:
                amounts[day][cause] += share.cost_usd or 0
            else:
                amounts[day][cause] += share.tokens
    return amounts
