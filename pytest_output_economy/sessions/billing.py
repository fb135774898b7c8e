"""Add up and price the calls of one part of a session."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cache, partial
from itertools import filterfalse
from operator import attrgetter
from time import time
from typing import Self, TypeVar

import msgspec

from . import prices
from .model import DAY, Call
from .parts import SessionPart
from .prices import Rate, Schedule, Schedules, Tariff

Key = TypeVar("Key")

_US_ONLY_PREMIUM = 1.1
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
    #: The tokens of requests too large for the price list. `cost_usd` has them at the highest rate that it knows.
    underpriced: int = 0
    #: None where nothing has a price.
    cost_usd: float | None = None

    @property
    def is_complete(self) -> bool:
        """Whether `cost_usd` is the whole cost, and not a lower bound."""
        return not self.unpriced and not self.underpriced

    @classmethod
    def of_calls(cls, calls: Iterable[Call]) -> "Spend":
        """Add up the tokens of `calls`, with no cost."""
        columns = zip(*map(_FIGURES, calls), strict=True)
        spend = cls(*map(sum, columns))
        spend.total = spend.input + spend.cache_write + spend.cache_read + spend.output + spend.unsplit
        return spend

    @classmethod
    def of_spends(cls, spends: Sequence["Spend"]) -> Self:
        """Add up `spends`. The cost is the sum of those that are known."""
        if not spends:
            return cls()
        *counts, costs = zip(*map(msgspec.structs.astuple, spends), strict=True)
        spend = cls(*map(sum, counts))
        known = [cost for cost in costs if cost is not None]
        if known:
            spend.cost_usd = round(sum(known), 8)
        return spend


class Item(msgspec.Struct):
    """Calls of one model and day, at one rate."""

    model: str
    day: str
    spend: Spend
    #: By category, where known.
    costs: dict[str, float]


class Bill(msgspec.Struct):
    #: The calls that were billed.
    packed: bytes
    items: list[Item]
    peak_context: int
    times: Sequence[float]


class Pricer:
    """It remembers each bill, so a part may be priced while other files are still being read."""

    def __init__(self, schedules: Schedules | None = None) -> None:
        """`schedules` are prices that are known already. Those that have to be looked up are added to it."""
        self.available = prices.library() is not None
        self._schedules = {} if schedules is None else schedules
        self._bills: dict[SessionPart, Bill] = {}

    def bill(self, part: SessionPart) -> Bill:
        """Return the bill of one `part`. It is worked out again only if the part's calls have changed."""
        bill = self._bills.get(part)
        if bill and bill.packed is part.packed:
            return bill
        calls = part.unpack()
        main = () if part.session.subagent else filterfalse(attrgetter("thread"), calls)
        keys = [(call.model, call.speed, call.us_only, call.time and call.time // DAY) for call in calls]
        items: list[Item] = []
        for _, batch in _grouped(calls, keys):
            items += self._items(batch)
        times = array("d", [call.time for call in calls if call.time is not None])
        bill = self._bills[part] = Bill(part.packed, items, max(_prompts(main), default=0), times)
        return bill

    def total(self, sessions: Iterable[Sequence[SessionPart]]) -> Spend:
        """Return what some sessions spent, given the parts of each."""
        spends = []
        for parts in sessions:
            for part in parts:
                spends += [item.spend for item in self.bill(part).items]
        return Spend.of_spends(spends)

    def rate(self, call: Call) -> Rate | None:
        """Return the list price of one call, or None if it is not known."""
        tariff = self._tariff(call)
        if tariff is None:
            return None
        return _with_premium(tariff.rates[bisect_left(tariff.steps, call.prompt)], call)

    def _items(self, calls: list[Call]) -> Iterator[Item]:
        """The calls are of one model, speed, region and day."""
        first = calls[0]
        day = date_of(first.time)
        label = first.model or "unrecorded"
        if first.speed:
            label += f" ({first.speed})"
        recorded = [call for call in calls if call.cost_usd is not None]
        if recorded:
            spend = Spend.of_calls(recorded)
            spend.cost_usd = sum(call.cost_usd or 0 for call in recorded)
            yield Item(label, day, spend, {"unsplit": spend.cost_usd})
            calls = [call for call in calls if call.cost_usd is None]
        for rate, alike in self._by_rate(calls):
            spend = Spend.of_calls(alike)
            if rate is None or (spend.total and spend.total == spend.unsplit):
                spend.unpriced = spend.total
                yield Item(label, day, spend, {})
                continue
            costs = costs_of(spend, spend.calls, _with_premium(rate, first))
            spend.unpriced = spend.unsplit
            spend.cost_usd = sum(costs)
            if rate.is_minimum:
                spend.underpriced = spend.total
            yield Item(label, day, spend, dict(zip(CATEGORIES, costs, strict=False)))

    def _by_rate(self, calls: list[Call]) -> Iterator[tuple[Rate | None, list[Call]]]:
        for tariff, alike in self._by_tariff(calls):
            if tariff is None:
                yield None, alike
                continue
            tiers = map(partial(bisect_left, tariff.steps), _prompts(alike))
            for tier, of_tier in _grouped(alike, tiers):
                yield tariff.rates[tier], of_tier

    def _by_tariff(self, calls: list[Call]) -> Iterable[tuple[Tariff | None, list[Call]]]:
        if calls and self._schedule(calls[0]):
            return [(self._tariff(calls[0]), calls)]  # A schedule changes only at midnight.
        return _grouped(calls, map(self._tariff, calls))

    def _tariff(self, call: Call) -> Tariff | None:
        schedule = self._schedule(call)
        if schedule:
            return schedule.at(_moment(call))
        return prices.tariff(call.model, call.speed, _moment(call))

    def _schedule(self, call: Call) -> Schedule | None:
        if not self.available:
            return Schedule([], [None])
        key = call.model, call.speed
        if key not in self._schedules:
            self._schedules[key] = prices.schedule(*key)
        return self._schedules[key]


def _with_premium(rate: Rate, call: Call) -> Rate:
    if not call.us_only:
        return rate
    *dollars, is_minimum = msgspec.structs.astuple(rate)
    return msgspec.structs.replace(Rate(*[each * _US_ONLY_PREMIUM for each in dollars]), is_minimum=is_minimum)


def _moment(call: Call) -> float:
    """An undated call pays today's price."""
    return time() if call.time is None else call.time


def costs_of(tokens: Spend | Call, requests: int, rate: Rate) -> tuple[float, float, float, float]:
    """Return the dollars for uncached input, cache writes, cache reads and output, of `tokens` at a `rate`.

    `requests` is how many requests they were spread over, since some models also charge for each.
    """
    short_lived = tokens.cache_write - tokens.cache_write_1h
    return (
        tokens.input * rate.input + requests * rate.request,
        short_lived * rate.cache_write + tokens.cache_write_1h * rate.cache_write_1h,
        tokens.cache_read * rate.cache_read,
        tokens.output * rate.output,
    )


def _prompts(calls: Iterable[Call]) -> list[int]:
    return [call.prompt for call in calls]


def _grouped(calls: list[Call], keys: Iterable[Key]) -> Iterable[tuple[Key, list[Call]]]:
    groups = defaultdict(list)
    for key, call in zip(keys, calls, strict=True):
        groups[key].append(call)
    return groups.items()


def date_of(time: float | None) -> str:
    """Return the day of a moment, in UTC."""
    return "undated" if time is None else _date(time // DAY)


@cache
def _date(day: float) -> str:
    return (date(1970, 1, 1) + timedelta(day)).isoformat()
