"""The `sessions` table of the settings."""

import re
from typing import Any, NamedTuple

from ..errors import InputError
from ..settings import Settings
from .tools import Inspector, Options


class Rates(NamedTuple):
    """How credits are metered."""

    per_minute: float = 2
    per_1k_output: float = 1
    per_1k_input: float = 0.1
    runway: float = 1_000
    #: A longer gap between two calls is not active time.
    idle_minutes: float = 5


def rates_of(settings: Settings) -> Rates:
    """Return the rates in the setting `sessions.credits`, with defaults for those that it leaves out."""
    table: dict[str, Any] = settings.section("sessions").get("credits", {})
    return Rates(**{key.replace("-", "_"): value for key, value in table.items()})


def options_of(settings: Settings, *, budget: bool = False, inspect: Inspector | None = None) -> Options:
    """Return what to look for in transcripts, given the project's `settings`.

    `budget` adds notices and edits, which take time to find. `inspect` adds each use of a tool, and is called on it.
    """
    closes = _pattern(settings, "closes")
    notice = _pattern(settings, "notice")
    return Options(closes, notice if budget else None, inspect, edits=budget, signatures=inspect is not None)


def _pattern(settings: Settings, key: str) -> re.Pattern[str] | None:
    source = settings.section("sessions").get(key)
    if source is None:
        return None
    try:
        pattern = re.compile(source, re.MULTILINE)
    except re.error as error:
        raise InputError(f"{settings.source}: sessions.{key} is not a regular expression: {error}.") from None
    if pattern.search(""):
        raise InputError(f"{settings.source}: sessions.{key} matches empty text, and so everything. Narrow it.")
    return pattern
