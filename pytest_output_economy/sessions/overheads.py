"""What the size of prompts shows with no look at their content: the start-up prefix, lost caches, late compactions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil
from statistics import median

from .billing import Pricer
from .compacting import CompactionReplay
from .model import Call, Session
from .period import ALL_TIME, Period
from .priced_calls import PricedCall, priced_threads

#: The shortest life of a provider's cache.
IDLE_SECONDS = 5 * 60
# Caches work in blocks, and hosts rewrite the last few lines, so a small miss is normal.
_SMALLEST_REBUILD = 1_024
_SMALLEST_REBUILD_SHARE = 0.1


@dataclass
class CacheRebuilds:
    """Calls that paid again for context which the call before had left in the cache."""

    count: int = 0
    tokens: int = 0
    #: What those tokens cost. None where nothing has a price.
    cost_usd: float | None = 0
    #: How many followed a gap of over five minutes, and what those cost.
    after_idle: int = 0
    after_idle_cost_usd: float | None = 0


@dataclass
class Overheads:
    """Only the calls in `period` count."""

    period: Period = ALL_TIME
    #: The first prompt of each session that started afresh.
    prefixes: list[int] = field(default_factory=list)
    rebuilds: CacheRebuilds = field(default_factory=CacheRebuilds)
    compaction: CompactionReplay = field(default_factory=CompactionReplay)
    #: The calls that follow one which used the cache. Without any, a rebuild cannot show.
    cached_calls: int = 0

    @property
    def prefix_tokens(self) -> int | None:
        """The median session's prefix, or None if no session shows its own."""
        return ceil(median(self.prefixes)) if self.prefixes else None

    def add_thread(self, thread: Sequence[PricedCall]) -> None:
        prompts = [each for each in thread if each.prompt and each.call.requests]
        if not prompts:
            return
        first = prompts[0].call
        starts_afresh = not (first.thread or first.inherited_prefix or first.compacted)
        if starts_afresh and first.requests == 1 and self.period.holds(first.time):
            self.prefixes.append(first.prompt)
        for previous, priced in pairwise(prompts):
            if not priced.call.compacted and self.period.holds(priced.call.time):
                self._look_for_rebuild(previous.call, priced)
        if self.period != ALL_TIME:
            prompts = [each for each in prompts if self.period.holds(each.call.time)]
        self.compaction.add_thread(prompts, first.inherited_prefix or first.prompt)

    def _look_for_rebuild(self, previous: Call, priced: PricedCall) -> None:
        left_cached = previous.cache_read + previous.cache_write
        if not left_cached:
            return
        self.cached_calls += 1
        # Some providers cache the whole prompt and report no writes. A record of several requests overstates both.
        expected = min(left_cached, previous.prompt) if previous.cache_write else previous.prompt
        lost = min(expected, priced.prompt) - priced.cached
        if lost < _SMALLEST_REBUILD or lost < _SMALLEST_REBUILD_SHARE * expected:
            return
        rebuilds = self.rebuilds
        cost = lost * priced.fresh_rate
        time = priced.call.time
        rebuilds.count += 1
        rebuilds.tokens += round(lost)
        rebuilds.cost_usd = (rebuilds.cost_usd or 0) + cost
        if time is not None and previous.time is not None and time - previous.time > IDLE_SECONDS:
            rebuilds.after_idle += 1
            rebuilds.after_idle_cost_usd = (rebuilds.after_idle_cost_usd or 0) + cost


def find_overheads(sessions: Iterable[Session], pricer: Pricer) -> Overheads:
    """Return the overheads of all the calls of `sessions`, at the prices that `pricer` gives."""
    overheads = Overheads()
    for session in sessions:
        for thread in priced_threads(session, pricer).values():
            overheads.add_thread(thread)
    return overheads
