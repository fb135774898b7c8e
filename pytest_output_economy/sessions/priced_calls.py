"""A session's calls by thread, each with what its prompt and its output cost."""

from msgspec import Struct

from .billing import Pricer, costs_of
from .model import Call, Session
from .prices import Rate

# A recorded cost with no list price to go by is split as if every token cost the same.
_EVEN = Rate(1, 1, 1, 1, 1, 0)


class PricedCall(Struct, gc=False):
    """Costs are in dollars, and are zero for a call that has no price."""

    call: Call
    prompt: int
    #: The oldest tokens of the prompt, which came from the cache.
    cached: float
    #: The cost of one cached token of the prompt, and of one of the rest.
    cached_rate: float
    fresh_rate: float
    output_cost: float
    cost: float
    rate: Rate | None


def priced_threads(session: Session, pricer: Pricer) -> dict[str, list[PricedCall]]:
    """Return the calls of each thread in order. The main conversation has the empty name."""
    threads: dict[str, list[PricedCall]] = {}
    for call in session.calls:
        threads.setdefault(call.thread, []).append(_priced(call, pricer.rate(call)))
    return threads


def _priced(call: Call, rate: Rate | None) -> PricedCall:
    input_cost, write_cost, read_cost, output_cost = costs_of(call, call.requests, rate or _EVEN)
    listed = input_cost + write_cost + read_cost + output_cost
    cost = call.cost_usd
    if cost is None:
        cost = listed if rate else 0
    scale = cost / listed if listed else 0

    # One record may cover several requests, and is then billed for more tokens than its prompt holds.
    billed = call.input + call.cache_write + call.cache_read
    if not billed:
        return PricedCall(call, 0, 0, 0, 0, output_cost * scale, cost, rate)
    prompt = call.prompt
    cached = prompt * call.cache_read / billed
    cached_rate = read_cost * scale / cached if cached else 0
    fresh_rate = (input_cost + write_cost) * scale / (prompt - cached) if prompt > cached else 0
    return PricedCall(call, prompt, cached, cached_rate, fresh_rate, output_cost * scale, cost, rate)
