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
from .model import Call
from .parts import SessionPart
from .prices import Rate, Schedules, Tariff

Key = TypeVar("Key")

DAY = 86_400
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
    def of_spends(cls, spends: Sequence["Spend"]) -> Self:
        if not spends:
            return cls()
        *counts, costs = zip(*map(msgspec.structs.astuple, spends), strict=True)
        spend = cls(*map(sum, counts))
        if known := [cost for cost in costs if cost is not None]:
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
        if (bill := self._bills.get(part)) and bill.packed is part.packed:
            return bill
        calls = part.unpack()
        main = () if part.session.subagent else filterfalse(attrgetter("thread"), calls)
        keys = [(call.model, call.speed, None if call.time is None else call.time // DAY) for call in calls]
        bill = self._bills[part] = Bill(
            packed=part.packed,
            items=[item for key, batch in _grouped(calls, keys) for item in self._items(*key, batch)],
            peak_context=max(_prompts(main), default=0),
            times=array("d", [call.time for call in calls if call.time is not None]),
        )
        return bill

    def _items(self, model: str, speed: str, day: float | None, calls: list[Call]) -> Iterator[Item]:
        label = (model or "unrecorded") + (f" ({speed})" if speed else "")
        if recorded := [call for call in calls if call.cost_usd is not None]:
            spend = Spend.of_calls(recorded)
            spend.cost_usd = sum(call.cost_usd or 0 for call in recorded)
            yield Item(label, _date(day), spend, {"unsplit": spend.cost_usd})
            calls = [call for call in calls if call.cost_usd is None]
        for rate, alike in self._by_rate(calls) if calls else ():
            spend = Spend.of_calls(alike)
            costs = _costs(spend, rate) if rate and (spend.total > spend.unsplit or not spend.total) else {}
            spend.unpriced = spend.unsplit if costs else spend.total
            spend.cost_usd = sum(costs.values()) if costs else None
            yield Item(label, _date(day), spend, costs)

    def _by_rate(self, calls: list[Call]) -> Iterator[tuple[Rate | None, list[Call]]]:
        for tariff, alike in self._by_tariff(calls):
            if tariff and tariff.steps and max(prompts := _prompts(alike)) > tariff.steps[0]:
                for tier, of_tier in _grouped(alike, map(partial(bisect_left, tariff.steps), prompts)):
                    yield tariff.rates[tier], of_tier
            else:
                yield tariff.rates[0] if tariff else None, alike

    def _by_tariff(self, calls: list[Call]) -> Iterable[tuple[Tariff | None, list[Call]]]:
        """The calls are of one model, speed and day."""
        if not self.available:
            return [(None, calls)]
        key = calls[0].model, calls[0].speed
        if key not in self._schedules:
            self._schedules[key] = prices.schedule(*key)
        if schedule := self._schedules[key]:
            return [(schedule.at(_moment(calls[0])), calls)]
        return _grouped(calls, [prices.tariff(*key, _moment(call)) for call in calls])


def _moment(call: Call) -> float:
    """An undated call pays today's price."""
    return time() if call.time is None else call.time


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


def _grouped(calls: list[Call], keys: Iterable[Key]) -> Iterable[tuple[Key, list[Call]]]:
    groups = defaultdict(list)
    for key, call in zip(keys, calls, strict=True):
        groups[key].append(call)
    return groups.items()


@cache
def _date(day: float | None) -> str:
    return "undated" if day is None else (date(1970, 1, 1) + timedelta(day)).isoformat()
