"""List prices, from the data that genai-prices bundles. Nothing is fetched.

Asking the library about each request would take several times as long as reading the transcripts. Within one tier a
price is linear in the tokens, so the library is asked for each tier's rates, and requests are summed by tier.
"""

from bisect import bisect_left
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

DAY = 86_400


class Rate(NamedTuple):
    """Dollars for a token of each kind, and for a request."""

    input: float
    cache_write: float
    cache_write_1h: float
    cache_read: float
    output: float
    request: float


class Tariff(NamedTuple):
    """A prompt longer than `steps[n]` pays `rates[n + 1]` for the whole request."""

    steps: list[int]
    rates: list[Rate]

    def rate(self, prompt: int) -> Rate:
        return self.rates[bisect_left(self.steps, prompt)]


def available() -> bool:
    return find_spec("genai_prices") is not None


def preload() -> None:
    """Load the prices, which is slow enough to be worth doing while other processes read."""
    if available():
        from genai_prices.data_snapshot import get_snapshot

        get_snapshot()


@cache
def varies_within_a_day(model: str) -> bool:
    info = _model(model)
    prices = info.prices if info and isinstance(info.prices, list) else []
    return any(hasattr(each.constraint, "start_time") for each in prices)


def tariff(model: str, speed: str, time: float | None) -> Tariff | None:
    """Return what a model cost at that time (or now), or None if that is not known."""
    info = _model(model)
    if info is None:
        return None
    moment = datetime.now(UTC) if time is None else datetime.fromtimestamp(time, UTC)
    prices = info.get_prices(moment, {"speed": speed} if speed else None)
    if speed and prices == info.get_prices(moment):
        return None  # The library falls back on the standard price, which is a fraction of the real one.
    name = repr(prices)
    if name not in _tariffs:
        tiers = (tier for price in vars(prices).values() for tier in getattr(price, "tiers", ()))
        steps = sorted({tier.start for tier in tiers})
        _tariffs[name] = Tariff(steps, [_rate(prices, step + 1) for step in (0, *steps)])
    return _tariffs[name]


_tariffs: dict[str, Tariff] = {}


@cache
def _model(name: str) -> "ModelInfo | None":
    if not name:
        return None
    from genai_prices import Usage, calc_price

    try:
        # This provider accepts a bare name as well as `anthropic/claude-...`.
        return calc_price(Usage(), name, provider_id="litellm").model
    except LookupError:
        return None


def _rate(prices: "ModelPrice", prompt: int) -> Rate:
    from genai_prices import Usage

    fee = prices.calc_price(Usage(input_tokens=0))["total_price"]
    uncached = prices.calc_price(Usage(input_tokens=prompt))["total_price"]

    def per_token(*kinds: str) -> float:
        usage = Usage(input_tokens=prompt, **dict.fromkeys(kinds, prompt))
        return float((prices.calc_price(usage)["total_price"] - fee) / prompt)

    return Rate(
        input=per_token(),
        cache_write=per_token("cache_write_tokens"),
        cache_write_1h=per_token("cache_write_tokens", "cache_write_1h_tokens"),
        cache_read=per_token("cache_read_tokens"),
        output=float(prices.calc_price(Usage(input_tokens=prompt, output_tokens=1))["total_price"] - uncached),
        request=float(fee),
    )
