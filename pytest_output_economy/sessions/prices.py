"""List prices, from the data that genai-prices bundles. Nothing is fetched.

Asking the library about each request would take several times as long as reading the transcripts. Within one tier a
price is linear in the tokens, so the library is asked for each tier's rates, and requests are summed by tier.
"""

from bisect import bisect_right
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice


class Rate(Struct):
    """Dollars for a token of each kind, and for a request."""

    input: float
    cache_write: float
    cache_write_1h: float
    cache_read: float
    output: float
    request: float
    #: Set for prompts that are larger than any the price list knows of, and so may cost more than this.
    is_minimum: bool = False


class Tariff(Struct, eq=False):
    """A prompt longer than `steps[n]` pays `rates[n + 1]` for the whole request."""

    steps: list[int]
    rates: list[Rate]


class Schedule(Struct):
    """From the midnight `changes[n]` on, a model costs `tariffs[n + 1]`."""

    changes: list[float]
    tariffs: list[Tariff | None]

    def at(self, moment: float) -> Tariff | None:
        return self.tariffs[bisect_right(self.changes, moment)]


#: By model and speed.
Schedules = dict[tuple[str, str], Schedule | None]


def library() -> Path | None:
    """Return the folder of genai-prices, without loading it, or None if it is not installed."""
    spec = find_spec("genai_prices")
    return Path(spec.origin).parent if spec and spec.origin else None


def schedule(model: str, speed: str) -> Schedule | None:
    """Return all of a model's tariffs, or None if they turn on more than the date, as off-peak prices do."""
    info = _model(model)
    if info is None:
        return Schedule([], [None])
    from genai_prices.types import StartDateConstraint

    changes = set()
    for each in (*(info.prices if isinstance(info.prices, list) else ()), *(info.price_variants or ())):
        if isinstance(each.constraint, StartDateConstraint):
            changes.add(datetime.combine(each.constraint.start_date, time.min, UTC).timestamp())
        elif each.constraint is not None:
            return None
    return Schedule(sorted(changes), [tariff(model, speed, moment) for moment in (0, *sorted(changes))])


def tariff(model: str, speed: str, moment: float) -> Tariff | None:
    """Return what a model cost at that moment, or None if that is not known."""
    info = _model(model)
    if info is None:
        return None
    when = datetime.fromtimestamp(moment, UTC)
    # Anthropic's name for it is speed, and OpenAI's is service tier.
    prices = info.get_prices(when, {"speed": speed, "service_tier": speed} if speed else None)
    if speed and prices == info.get_prices(when):
        return None  # The library falls back on the standard price, which is a fraction of the real one.
    name = f"{prices!r} {info.context_window}"
    if name not in _tariffs:
        _tariffs[name] = _tariff(prices, info.context_window)
    return _tariffs[name]


def _tariff(prices: "ModelPrice", window: int | None) -> Tariff:
    starts: set[int] = set()
    for price in vars(prices).values():
        starts.update(tier.start for tier in getattr(price, "tiers", ()))
    steps = sorted(starts)
    rates = [_rate(prices, step + 1) for step in (0, *steps)]
    # A tier that starts at the end of the window is the price of the larger window that the model has on request.
    if window and window > max(steps, default=0):
        steps.append(window)
        rates.append(replace(rates[-1], is_minimum=True))
    return Tariff(steps, rates)


_tariffs: dict[str, Tariff] = {}


@cache
def _model(name: str) -> "ModelInfo | None":
    if not name:
        return None
    from genai_prices import Usage, calc_price

    # The first accepts a bare name as well as `anthropic/claude-...`, and the second knows Bedrock's ids.
    for provider in ("litellm", "aws"):
        with suppress(LookupError):
            return calc_price(Usage(), name, provider_id=provider).model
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
