"""The limits of a worker's reply."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from ..errors import InputError
from ..settings import Settings
from ..wording import suggestion
from .fail_open import in_force
from .findings import URGENT


@dataclass(frozen=True)
class Contract:
    """`medium` and `low` count findings. `tokens` applies only where a tokenizer is set."""

    lines: int = 40
    tokens: int = 1_200
    medium: int = 8
    low: int = 5


def contract_for(
    agent: str | None = None, override: Mapping[str, int] | None = None, *, settings: Settings | None = None
) -> Contract:
    """Return the limits of a reply from `agent`.

    Each of these beats the next: `override`, the `settings` for that agent, those for all agents, and the defaults.
    A cap on critical or high findings raises InputError, even with the lever off: ignoring it would hide a mistake.
    """
    shared = dict(in_force(settings).section("levers").get("reply", {}))
    agents = shared.pop("agents", {})
    layers = {"levers.reply": shared, f"levers.reply.agents.{agent}": agents.get(agent, {}), "override": override or {}}
    limits: dict[str, int] = {}
    for source, layer in layers.items():
        for key, limit in layer.items():
            _check(key, limit, source)
        limits |= layer
    return Contract(**limits)


def _check(key: str, limit: object, source: str) -> None:
    known = [field.name for field in fields(Contract)]
    if key in URGENT:
        raise InputError(f"{source}: {key} findings are never capped. Remove the key.")
    if key not in known:
        raise InputError(f"{source}: unknown key {key!r}. {suggestion(str(key), known)}")
    least = 1 if key in ("lines", "tokens") else 0
    if type(limit) is not int or limit < least:
        raise InputError(f"{source}: {key} is a whole number from {least}, not {limit!r:.40}.")
