"""Replay history as if each conversation had been compacted at some size, to find the cheapest size."""

from collections.abc import Sequence
from dataclasses import dataclass

from .priced_calls import PricedCall

SIZES = (50_000, 75_000, 100_000, 150_000, 200_000, 300_000, 400_000, 600_000, 800_000)
#: What a compaction is assumed to write, and what the agent is assumed to read again after it.
SUMMARY_TOKENS = 5_000
REREAD_TOKENS = 20_000


@dataclass(frozen=True)
class CheapestCompaction:
    """An estimate. `context_tokens` is None where compacting any sooner than history did would save nothing."""

    context_tokens: int | None
    saving_usd: float
    compactions: int


class CompactionReplay:
    def __init__(self) -> None:
        self._savings = dict.fromkeys(SIZES, 0.0)
        self._compactions = dict.fromkeys(SIZES, 0)
        self._has_prices = False

    def add_thread(self, thread: Sequence[PricedCall], prefix: int) -> None:
        """Replay calls that have a prompt. `prefix` is the part of each that a compaction leaves as it is."""
        priced = [each for each in thread if each.rate]
        self._has_prices |= bool(priced)
        peak = max([each.prompt for each in priced], default=0)
        for size in SIZES:
            if peak > size:
                self._replay(priced, prefix, size)

    def cheapest(self) -> CheapestCompaction | None:
        """Return None if no call had a prompt with a list price."""
        if not self._has_prices:
            return None
        size = max(SIZES, key=self._savings.__getitem__)
        if self._savings[size] <= 0:
            return CheapestCompaction(None, 0, 0)
        return CheapestCompaction(size, round(self._savings[size], 8), self._compactions[size])

    def _replay(self, thread: Sequence[PricedCall], prefix: int, size: int) -> None:
        afterwards = prefix + SUMMARY_TOKENS + REREAD_TOKENS
        size_to_pass = max(size, afterwards)
        removed = 0
        saving = 0.0
        for each in thread:
            if removed and (each.call.compacted or each.prompt - removed < prefix):
                removed = 0  # The real conversation was cut here too.
            if each.prompt - removed > size_to_pass:
                saving -= _cost_of_compacting(each, each.prompt - removed)
                removed = each.prompt - afterwards
                self._compactions[size] += 1
            if not removed:
                continue
            # What is removed lay right after the prefix, so it was cached unless the cache had been lost.
            if each.cached >= prefix + removed:
                saving += removed * each.cached_rate
            else:
                cached = max(each.cached - prefix, 0)
                saving += cached * each.cached_rate + (removed - cached) * each.fresh_rate
        self._savings[size] += saving


def _cost_of_compacting(at: PricedCall, context: int) -> float:
    """One more call reads the context and writes the summary. The summary and what is read again are then new input."""
    assert at.rate is not None
    reading = context * (at.cached_rate or at.fresh_rate)
    return reading + SUMMARY_TOKENS * at.rate.output + (SUMMARY_TOKENS + REREAD_TOKENS) * at.fresh_rate
