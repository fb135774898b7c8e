"""Account for the tokens, the cost and the credits of sessions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import filterfalse, pairwise
from operator import attrgetter

import msgspec

from . import prices
from .history import History, Scope
from .model import Call, Session
from .prices import DAY, Rate
from .rules import Rates

CATEGORIES = ("input", "cache_write", "cache_read", "output", "unsplit")
_FIGURES = attrgetter("requests", *CATEGORIES, "cache_write_1h", "reasoning", "closed")


class Spend(msgspec.Struct):
    """Tokens, and their cost. `input` is uncached, `cache_write_1h` is in `cache_write`, `reasoning` in `output`."""

    calls: int = 0
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    unsplit: int = 0
    cache_write_1h: int = 0
    reasoning: int = 0
    closed: int = 0
    total: int = 0
    #: The tokens that `cost_usd` leaves out.
    unpriced: int = 0
    #: None where nothing has a price.
    cost_usd: float | None = None

    @classmethod
    def of_calls(cls, calls: Iterable[Call]) -> "Spend":
        spend = cls(*map(sum, zip(*map(_FIGURES, calls), strict=True)))
        spend.total = spend.input + spend.cache_write + spend.cache_read + spend.output + spend.unsplit
        return spend

    @classmethod
    def of_spends(cls, spends: Sequence["Spend"]) -> "Spend":
        if not spends:
            return cls()
        *counts, costs = zip(*map(msgspec.structs.astuple, spends), strict=True)
        spend = cls(*map(sum, counts))
        if known := [cost for cost in costs if cost is not None]:
            spend.cost_usd = round(sum(known), 8)
        return spend


class SessionSpend(Spend):
    #: The largest prompt of the main conversation, where prompts were recorded.
    peak_context: int | None = None
    active_minutes: float | None = None


@dataclass(frozen=True)
class Category:
    tokens: int
    cost_usd: float | None


@dataclass(frozen=True)
class PerUnit:
    """All the spend, that of sessions which closed nothing included, over the units closed."""

    closed: int
    tokens: int | None
    cost_usd: float | None
    #: Whether every token has a price.
    complete: bool


@dataclass(frozen=True)
class Credits:
    """`used` is None where no session has the figures. It leaves out what `unmetered_sessions` do not record."""

    used: float | None
    runway: float
    left: float | None
    active_minutes: float
    unmetered_sessions: int


@dataclass(frozen=True)
class Account:
    scope: Scope
    totals: Spend
    by_model: dict[str, Spend]
    by_day: dict[str, Spend]
    by_session: dict[str, SessionSpend]
    by_category: dict[str, Category]
    per_unit: PerUnit
    credits: Credits
    #: The tokens of each model that has no price.
    unpriced_models: dict[str, int]
    #: None without the extra.
    prices: str | None
    #: Claude Code does not always write a response's final count.
    output_is_lower_bound: bool


@dataclass(frozen=True)
class Comparison:
    """This period against another. Changes are fractions; `missing` says why one is None."""

    against: Account
    tokens_change: float | None
    cost_change: float | None
    missing: list[str]


def account(history: History, rates: Rates) -> Account:
    pricer = _Pricer()
    by_model, by_day = defaultdict[str, list[Spend]](list), defaultdict[str, list[Spend]](list)
    by_session = {}
    for session in history:
        spends = []
        for (model, speed, day), calls in _batches(session).items():
            label = (model or "unrecorded") + (f" ({speed})" if speed else "")
            for spend in pricer.spends(calls):
                spends.append(spend)
                by_model[label].append(spend)
                by_day[_date(day)].append(spend)
        by_session[session.id] = _session_spend(session, spends, rates)

    models = {name: Spend.of_spends(spends) for name, spends in by_model.items()}
    totals = Spend.of_spends(list(models.values()))
    return Account(
        scope=history.scope,
        totals=totals,
        by_model=dict(sorted(models.items(), key=_dearest_first)),
        by_day={day: Spend.of_spends(by_day[day]) for day in sorted(by_day)},
        by_session=dict(sorted(by_session.items(), key=_dearest_first)),
        by_category=pricer.categories(totals),
        per_unit=_per_unit(totals),
        credits=_credits(totals, list(by_session.values()), rates),
        unpriced_models={name: spend.unpriced for name, spend in models.items() if spend.unpriced},
        prices="API-equivalent" if pricer.available else None,
        output_is_lower_bound="claude-code" in history.scope.files,
    )


def compare(this: Account, against: Account) -> Comparison:
    missing = []
    for side, each in (("this period", this), ("the --against period", against)):
        if not each.scope.sessions:
            missing.append(f"{side} has no sessions")
        elif not each.per_unit.closed:
            missing.append(f"{side} closed no work")
        elif not each.per_unit.complete:
            missing.append(f"{side} has tokens with no price")
    now, before = this.per_unit, against.per_unit
    cost_change = None if missing else _change(now.cost_usd, before.cost_usd)
    return Comparison(against, _change(now.tokens, before.tokens), cost_change, missing)


class _Pricer:
    """Prices batches of calls, and keeps the cost of each category."""

    def __init__(self) -> None:
        self.available = prices.available()
        self._costs: Counter[str] = Counter()

    def spends(self, calls: list[Call]) -> Iterator[Spend]:
        """Price the calls of one model, speed and day."""
        if recorded := [call for call in calls if call.cost_usd is not None]:
            spend = Spend.of_calls(recorded)
            spend.cost_usd = sum(call.cost_usd or 0 for call in recorded)
            self._costs.update({"unsplit": spend.cost_usd})
            yield spend
            calls = [call for call in calls if call.cost_usd is None]
        for rate, alike in self._by_rate(calls).items() if calls else ():
            spend = Spend.of_calls(alike)
            spend.unpriced = spend.unsplit if rate else spend.total
            if rate:
                costs = _costs(spend, rate)
                spend.cost_usd = sum(costs.values())
                self._costs.update(costs)
            yield spend

    def categories(self, totals: Spend) -> dict[str, Category]:
        costs = {name: round(cost, 8) for name, cost in self._costs.items()}
        return {name: Category(getattr(totals, name), costs.get(name)) for name in CATEGORIES}

    def _by_rate(self, calls: list[Call]) -> dict[Rate | None, list[Call]]:
        model, speed, time = calls[0].model, calls[0].speed, calls[0].time
        tariff = _tariff_of_day(model, speed, None if time is None else time // DAY) if self.available else None
        if tariff is None:
            return {None: calls}
        timed = prices.varies_within_a_day(model)
        if not timed and (not tariff.steps or max(_prompts(calls)) <= tariff.steps[0]):
            return {tariff.rates[0]: calls}
        groups: dict[Rate | None, list[Call]] = defaultdict(list)
        for call, prompt in zip(calls, _prompts(calls), strict=True):
            current = (timed and prices.tariff(model, speed, call.time)) or tariff
            groups[current.rate(prompt)].append(call)
        return groups


@cache
def _tariff_of_day(model: str, speed: str, day: float | None) -> prices.Tariff | None:
    return prices.tariff(model, speed, None if day is None else day * DAY)


def _costs(spend: Spend, rate: Rate) -> dict[str, float]:
    short_lived = spend.cache_write - spend.cache_write_1h
    return {
        "input": spend.input * rate.input + spend.calls * rate.request,
        "cache_write": short_lived * rate.cache_write + spend.cache_write_1h * rate.cache_write_1h,
        "cache_read": spend.cache_read * rate.cache_read,
        "output": spend.output * rate.output,
    }


def _prompts(calls: Iterable[Call]) -> list[int]:
    return [call.context or call.input + call.cache_write + call.cache_read for call in calls]


def _batches(session: Session) -> dict[tuple[str, str, float | None], list[Call]]:
    batches = defaultdict(list)
    for call in session.calls:
        batches[call.model, call.speed, None if call.time is None else call.time // DAY].append(call)
    return batches


@cache
def _date(day: float | None) -> str:
    return "undated" if day is None else (date(1970, 1, 1) + timedelta(day)).isoformat()


def _session_spend(session: Session, spends: Sequence[Spend], rates: Rates) -> SessionSpend:
    spend = SessionSpend(*msgspec.structs.astuple(Spend.of_spends(spends)))
    spend.peak_context = max(_prompts(filterfalse(attrgetter("thread"), session.calls)), default=0) or None
    times = sorted([call.time for call in session.calls if call.time is not None])
    if times and not spend.unsplit:
        idle = rates.idle_minutes * 60
        spend.active_minutes = round(sum([b - a for a, b in pairwise(times) if b - a <= idle]) / 60, 3)
    return spend


def _dearest_first(item: tuple[str, Spend]) -> tuple[float, int]:
    return -(item[1].cost_usd or 0), -item[1].total


def _per_unit(totals: Spend) -> PerUnit:
    units, cost = totals.closed, totals.cost_usd
    return PerUnit(
        closed=units,
        tokens=round(totals.total / units) if units else None,
        cost_usd=round(cost / units, 8) if units and cost is not None else None,
        complete=cost is not None and not totals.unpriced,
    )


def _credits(totals: Spend, sessions: Sequence[SessionSpend], rates: Rates) -> Credits:
    minutes = round(sum(each.active_minutes or 0 for each in sessions), 3)
    unmetered = sum(each.active_minutes is None for each in sessions)
    if totals.total == totals.unsplit:
        return Credits(None, rates.runway, None, minutes, unmetered)
    for_tokens = (totals.output * rates.per_1k_output + totals.input * rates.per_1k_input) / 1_000
    used = round(minutes * rates.per_minute + for_tokens, 3)
    return Credits(used, rates.runway, round(rates.runway - used, 3), minutes, unmetered)


def _change(now: float | None, before: float | None) -> float | None:
    return None if now is None or not before else round(now / before - 1, 6)
