"""The one list of levers, and the settings that turn each on or off."""

from typing import Literal, get_args

from ..settings import Settings

Lever = Literal[
    "compaction",
    "context-profiles",
    "boot-delta",
    "resume-pack",
    "findings",
    "output-contract",
    "agent-contract",
    "loop-breaker",
    "patch-economy",
    "lean-loop",
    "measurement",
]
LEVERS: tuple[Lever, ...] = get_args(Lever)
# The keys of the settings that are not switches.
OPTIONS = {"mode": str, "profiles": dict, "boot": list, "controllers": list, "reply": dict}


def is_on(settings: Settings, lever: Lever) -> bool:
    """A lever is on unless its own switch, or `enabled`, is false."""
    if lever not in LEVERS:
        raise ValueError(f"There is no lever {lever!r}. Known: {', '.join(LEVERS)}.")
    switches = settings.section("levers")
    return bool(switches.get("enabled", True) and switches.get(lever, True))


def is_plausible(key: str, value: object) -> bool:
    """Whether a setting is known and of the right type, for a caller that cannot wait for the schema."""
    if key == "mode":
        return value in ("advisory", "blocking")
    if key == "enabled" or key in LEVERS:
        return type(value) is bool
    return type(value) is OPTIONS.get(key)


def is_blocking(settings: Settings) -> bool:
    """Whether the hook denies a wasteful call, and does not only warn of it."""
    return settings.section("levers").get("mode") == "blocking"
