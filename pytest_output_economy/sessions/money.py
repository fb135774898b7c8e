"""Account for the tokens, the cost and the credits of sessions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from .billing import CATEGORIES, Bill, Pricer, Spend
from .history import Coverage, History
from .parts import leader
from .rules import Rates


class SessionSpend(Spend):
    #: The largest prompt of the main conversation, where prompts were recorded.
    peak_context: int | None = None
    active_minutes: float | None = None


class Category(Struct, frozen=True):
    tokens: int
    cost_usd: float | None


class PerUnit(Struct, frozen=True):
    """All the spend, that of sessions which closed nothing included, over the units closed."""

    closed: int
    tokens: int | None
    cost_usd: float | None
    #: Whether every token has a price.
    complete: bool


class Credits(Struct, frozen=True):
    """`used` is None where no session has the figures. It leaves out what `unmetered_sessions` do not record."""

    used: float | None
    runway: float
    left: float | None
    active_minutes: float
    unmetered_sessions: int


class Account(Struct, frozen=True):
    scope: Coverage
    totals: Spend
    by_model: dict[str, Spend]
    by_day: dict[str, Spend]
    by_session: dict[str, SessionSpend]
    by_category: dict[str, Category]
    per_unit: PerUnit
    credits: Credits
    #: The tokens of each model that has no price.
    unpriced_models: dict[str, int]
    #: The kind of prices. It is None if the price list is not installed.
    prices: str | None
    #: Claude Code does not always write a response's final count.
    output_is_lower_bound: bool
    #: The sessions that record neither tokens nor a cost.
    uncounted_sessions: int = 0


def account(history: History, rates: Rates, pricer: Pricer | None = None) -> Account:
    """Return what the sessions of `history` spent. `rates` turn their time and tokens into credits.

    Pass a `pricer` that has already priced some of the history, so that the work is not done twice.
    """
    pricer = pricer or Pricer()
    by_model: dict[str, list[Spend]] = defaultdict(list)
    by_day: dict[str, list[Spend]] = defaultdict(list)
    by_session = {}
    costs: dict[str, float] = defaultdict(float)
    for parts in history.groups:
        bills = [pricer.bill(part) for part in parts]
        for bill in bills:
            for item in bill.items:
                by_model[item.model].append(item.spend)
                by_day[item.day].append(item.spend)
                for category, cost in item.costs.items():
                    costs[category] += cost
        by_session[leader(parts).session.id] = _session_spend(bills, rates)

    models = {name: Spend.of_spends(spends) for name, spends in by_model.items()}
    totals = Spend.of_spends(list(models.values()))
    uncounted = [spend for spend in by_session.values() if not spend.total and not spend.cost_usd]
    return Account(
        scope=history.scope,
        totals=totals,
        by_model=dict(sorted(models.items(), key=_dearest_first)),
        by_day={day: Spend.of_spends(by_day[day]) for day in sorted(by_day)},
        by_session=dict(sorted(by_session.items(), key=_dearest_first)),
        by_category=_by_category(totals, costs),
        per_unit=_per_unit(totals, uncounted),
        credits=_credits(totals, list(by_session.values()), rates),
        unpriced_models={name: spend.unpriced for name, spend in models.items() if spend.unpriced},
        prices="API-equivalent" if pricer.available else None,
        output_is_lower_bound="claude-code" in history.scope.files,
        uncounted_sessions=len(uncounted),
    )


def _by_category(totals: Spend, costs: dict[str, float]) -> dict[str, Category]:
    categories = {}
    for name in CATEGORIES:
        cost = round(costs[name], 8) if name in costs else None
        categories[name] = Category(getattr(totals, name), cost)
    return categories


def _session_spend(bills: Sequence[Bill], rates: Rates) -> SessionSpend:
    spends = []
    times: list[float] = []
    for bill in bills:
        spends += [item.spend for item in bill.items]
        times += bill.times
    spend = SessionSpend.of_spends(spends)
    spend.peak_context = max(bill.peak_context for bill in bills) or None
    if times and not spend.unsplit:
        spend.active_minutes = _active_minutes(times, rates.idle_minutes)
    return spend


def _active_minutes(times: list[float], idle_minutes: float) -> float:
    """Add up the gaps between calls, apart from those longer than `idle_minutes`."""
    longest_gap = idle_minutes * 60
    seconds = 0.0
    for earlier, later in pairwise(sorted(times)):
        gap = later - earlier
        if gap <= longest_gap:
            seconds += gap
    return round(seconds / 60, 3)


def _dearest_first(item: tuple[str, Spend]) -> tuple[float, int]:
    _, spend = item
    return -(spend.cost_usd or 0), -spend.total


def _per_unit(totals: Spend, uncounted: Sequence[Spend]) -> PerUnit:
    """Work that an `uncounted` session closed was not free, so it is left out."""
    units = totals.closed - sum(spend.closed for spend in uncounted)
    tokens = cost = None
    if units:
        tokens = round(totals.total / units)
        if totals.cost_usd is not None:
            cost = round(totals.cost_usd / units, 8)
    return PerUnit(units, tokens, cost, complete=totals.cost_usd is not None and totals.is_complete)


def _credits(totals: Spend, sessions: Sequence[SessionSpend], rates: Rates) -> Credits:
    minutes = round(sum(each.active_minutes or 0 for each in sessions), 3)
    unmetered = sum(each.active_minutes is None for each in sessions)
    if totals.total == totals.unsplit:
        return Credits(None, rates.runway, None, minutes, unmetered)
    for_tokens = (totals.output * rates.per_1k_output + totals.input * rates.per_1k_input) / 1_000
    used = round(minutes * rates.per_minute + for_tokens, 3)
    return Credits(used, rates.runway, round(rates.runway - used, 3), minutes, unmetered)
