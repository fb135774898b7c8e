"""Follow what one thread's context is made of, and charge each call's prompt to those pieces.

A call's prompt, less the one before, is the true count of what was added between them. That count is split over what
the transcript shows to have been added. Cache reads then pay for the oldest pieces, and the other input for the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from .billing import date_of
from .model import Call, ToolUse
from .period import Period
from .priced_calls import PricedCall

_BYTES_PER_TOKEN = 4
_DENSEST_BYTES_PER_TOKEN = 2.5
# The wrapping of a result. It also gives one that has no text, such as an image, a claim on the tokens added.
_RESULT_OVERHEAD_BYTES = 40

#: A cause, and within it a file, a program or an MCP server, and an MCP tool.
Source = tuple[str, str, str]
_ASSISTANT = ("assistant", "", "")
_OUTPUT = ("output", "", "")
_PREFIX = ("prefix", "", "")
_PROMPTS = ("prompts", "", "")
_SUBAGENTS = ("subagents", "", "")
_OTHER = ("other", "", "")


class Charge(Struct, gc=False):
    tokens: float = 0
    cost: float = 0


class _Piece(Struct, gc=False):
    """A stretch of the context. It pays for the growth of the running totals past `sends_before` and `rate_before`."""

    source: Source
    tokens: float
    sends_before: float
    rate_before: float
    #: What it has paid above the running rate, in calls that did not find it in the cache.
    surcharge: float = 0


class Attribution:
    """The charges of all threads, by day and by source."""

    def __init__(self, period: Period) -> None:
        """Calls outside `period` shape the context, but are not charged."""
        self.by_day: dict[str, dict[Source, Charge]] = defaultdict(lambda: defaultdict(Charge))
        self._period = period
        self._pieces: list[_Piece] = []
        self._day = ""
        # Running totals spare each call a visit to every piece: how often a token was sent, and what that cost.
        self._sends = 0.0
        self._rate = 0.0

    def add_thread(self, thread: Sequence[PricedCall]) -> None:
        previous: PricedCall | None = None
        for priced in thread:
            call = priced.call
            day = date_of(call.time)
            if day != self._day:
                self._settle()
                self._day = day
            if priced.prompt:
                self._update_context(previous, priced)
                previous = priced
            if self._period.holds(call.time):
                self._charge(priced)
        self._settle()
        self._pieces = []

    def _update_context(self, previous: PricedCall | None, priced: PricedCall) -> None:
        call = priced.call
        prompt = priced.prompt
        if previous is None:
            prefix = min(call.inherited_prefix or prompt, prompt)
            self._add(_SUBAGENTS if call.thread else _PREFIX, prefix)
            self._add(_OTHER, prompt - prefix)
        elif call.compacted or prompt < previous.prompt:
            self._shrink(prompt, call.compacted)
        elif prompt > previous.prompt:
            for source, tokens in _additions(previous.call, call, prompt - previous.prompt):
                self._add(source, tokens)

    def _add(self, source: Source, tokens: float) -> None:
        if tokens:
            self._pieces.append(_Piece(source, tokens, self._sends, self._rate))

    def _shrink(self, prompt: int, compacted: bool) -> None:
        """The prefix stays. A compaction replaces the rest; otherwise the host dropped some, and does not say which."""
        self._settle()
        prefix, *rest = self._pieces
        prefix.tokens = min(prefix.tokens, prompt)
        left = prompt - prefix.tokens
        if compacted or not left:
            self._pieces = [prefix]
            self._add(_OTHER, left)
            return
        share = left / sum(piece.tokens for piece in rest)
        for piece in rest:
            piece.tokens *= share

    def _charge(self, priced: PricedCall) -> None:
        call = priced.call
        charges = self.by_day[self._day]
        output = charges[_OUTPUT]
        output.tokens += call.output
        output.cost += priced.output_cost
        if call.unsplit:
            charges[_OTHER].tokens += call.unsplit
        if not priced.prompt:
            charges[_OTHER].cost += priced.cost - priced.output_cost
            return
        self._sends += (call.input + call.cache_write + call.cache_read) / priced.prompt
        if not priced.cached:
            self._rate += priced.fresh_rate
            return
        self._rate += priced.cached_rate
        fresh = priced.prompt - priced.cached
        premium = priced.fresh_rate - priced.cached_rate
        for piece in reversed(self._pieces):
            if fresh <= piece.tokens:
                piece.surcharge += fresh * premium
                break
            piece.surcharge += piece.tokens * premium
            fresh -= piece.tokens

    def _settle(self) -> None:
        """Move what each piece owes to the day's charges, and start the running totals again."""
        if not self._sends:
            return
        charges = self.by_day[self._day]
        for piece in self._pieces:
            charge = charges[piece.source]
            charge.tokens += piece.tokens * (self._sends - piece.sends_before)
            charge.cost += piece.tokens * (self._rate - piece.rate_before) + piece.surcharge
            piece.sends_before = piece.rate_before = piece.surcharge = 0
        self._sends = self._rate = 0


def source_of(use: ToolUse) -> Source:
    """Return what a tool's result is charged to."""
    tool = use.name if use.cause == "mcp" else ""
    return use.cause, use.subject, tool


def _additions(previous: Call, call: Call, growth: int) -> Iterator[tuple[Source, float]]:
    """Split the tokens that were added between two calls, oldest first."""
    written = previous.said
    edits = 0
    received: list[tuple[Source, int]] = []
    for use in previous.tools:
        written += use.sent
        if use.cause == "edits":
            edits += use.sent
        received.append((source_of(use), use.bytes + _RESULT_OVERHEAD_BYTES))
    if call.prompted:
        received.append((_SUBAGENTS if call.thread else _PROMPTS, call.prompted))
    if call.injected:
        received.append((_OTHER, call.injected))
    received_bytes = sum([size for _, size in received])

    # The response is the one addition whose tokens were counted, thinking included, though at times only in part.
    response = max(previous.output, written / _BYTES_PER_TOKEN)
    expected = response + received_bytes / _BYTES_PER_TOKEN
    if expected > growth:
        response *= growth / expected
    rest = growth - response

    of_edits = 0.0
    if edits:
        # Hidden thinking has no bytes, so an edit is given no more tokens than its own bytes can hold.
        of_edits = min(response * edits / written, edits / _DENSEST_BYTES_PER_TOKEN)
    yield _ASSISTANT, response - of_edits
    yield ("edits", "", ""), of_edits
    if not received:
        yield _OTHER, rest
    for source, size in received:
        yield source, rest * size / received_bytes
