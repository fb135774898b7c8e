"""Where agent hosts cut what they show the model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from ..errors import InputError
from ..settings import Settings, matches
from ..settings.documents import suggestion
from .cuts import describe_cut, sizer
from .measurement import Measurement
from .measuring import measure_sample
from .places import Places
from .sample import Sample
from .tokens import Tokenizer

AS_OF = "2026"
#: By host and channel, in the form that the `host-limits` setting overrides.
TABLE: dict[str, dict[str, dict[str, Any]]] = {
    "claude-code": {
        "result": {"characters": 50_000, "tokens": 25_000},
        "shell": {"characters": 30_000},
        "shell-error": {"characters": 10_000},
        "description": {"characters": 2_048},
        "instructions": {"characters": 2_048},
        "hook": {"characters": 10_000},
    },
    "codex": {"result": {"tokens": 10_000}, "shell": {"tokens": 10_000}},
    "gemini-cli": {"result": {"characters": 40_000}, "shell": {"characters": 40_000}},
    "opencode": {"result": {"lines": 2_000, "bytes": 51_200}, "shell": {"lines": 2_000, "bytes": 51_200}},
}
_REMOVE_THE_MIDDLE = ("codex",)
_SHOW_ONLY_STRUCTURED = ("claude-code",)

CHANNELS = {
    "result": "a tool result",
    "shell": "a command's output",
    "shell-error": "a failed command's output",
    "description": "a tool's description",
    "instructions": "a server's instructions",
    "hook": "a hook's output",
}
# No kind of value tells these two from other text, so the surface's name does.
_NAMED = {"instructions": ["*.instructions"], "hook": ["*.hook"]}
_MOST_CUTS = 5


@dataclass(frozen=True, slots=True)
class Limit:
    unit: str
    most: int
    source: str


@dataclass(frozen=True, slots=True)
class Host:
    """`limits` and the globs of `surfaces` are by channel."""

    name: str
    limits: Mapping[str, list[Limit]]
    surfaces: Mapping[str, list[str]]


@dataclass(frozen=True, slots=True)
class Fit:
    """A sentence for each cut that a host would make, and a phrase for each limit that could not be checked."""

    cuts: list[str]
    unchecked: list[str]


def hosts_for(settings: Settings, names: Iterable[str] = ()) -> list[Host]:
    """Return the named hosts, or else those of the settings. Raise InputError for one that has no limits."""
    overrides = settings.section("host-limits")
    listed = settings.table.get("hosts", ())
    for name in overrides:
        # A misspelt name would leave the real host's limits unchanged, in silence.
        if name not in TABLE and name not in listed:
            known = suggestion(name, list(TABLE))
            raise InputError(f"{settings.source}: host-limits has {name!r}, which hosts does not list. {known}")
    for name in names or listed:
        if name not in TABLE and name not in overrides:
            place = "" if names else f"{settings.source}: hosts: "
            known = suggestion(name, list(TABLE | dict(overrides)))
            raise InputError(f"{place}unknown host {name!r}. {known} For another, give its limits in host-limits.")
    return [_host(name, overrides.get(name, {}), settings.source) for name in dict.fromkeys(names or listed)]


def unscrubbed(sample: Sample, measurement: Measurement, places: Places) -> Measurement:
    """Return the measurement of what a host gets, which is the volatile parts too."""
    definition = measurement.definition
    return measure_sample(sample, replace(definition, scrub=()), places) if definition.scrub else measurement


def fit(
    hosts: Iterable[Host], name: str, measurement: Measurement, tokenizer: Tokenizer | None, channel: str | None = None
) -> Fit:
    """Hold the surface `name` to each host's limits, for `channel` or else the one that it would arrive by."""
    cuts, unchecked = [], []
    for host in hosts:
        route = _channel(host, name, measurement, channel)
        for limit in host.limits.get(route, ()):
            if size := sizer(limit.unit, tokenizer):
                unit = f"{tokenizer.name} tokens" if tokenizer and limit.unit == "tokens" else limit.unit
                cuts += [
                    f"{host.name} would cut {what}: {figure:,} {unit} is over its limit of {limit.most:,} "
                    f"for {CHANNELS[route]} ({limit.source}).\n  "
                    + describe_cut(text, size, limit.most, middle=host.name in _REMOVE_THE_MIDDLE)
                    for what, text in _shown(host, measurement)
                    if (figure := size(text)) > limit.most
                ]
            else:
                unchecked.append(f"{host.name}'s limit of {limit.most:,} tokens, as no tokenizer is set")
    if len(cuts) > _MOST_CUTS:
        cuts[_MOST_CUTS:] = [f"and {len(cuts) - _MOST_CUTS:,} more like these."]
    return Fit(cuts, unchecked)


def _host(name: str, overrides: Mapping[str, Mapping[str, Any]], source: str | None) -> Host:
    limits, surfaces = {}, {}
    for channel in CHANNELS:
        own = overrides.get(channel, {})
        row = TABLE.get(name, {}).get(channel, {}) | dict(own)
        surfaces[channel] = row.pop("surfaces", _NAMED.get(channel, []) if row else [])
        limits[channel] = [
            Limit(unit, int(most), f"host-limits in {source}" if unit in own else f"as of {AS_OF}")
            for unit, most in row.items()
            if most
        ]
    limits["shell-error"] = limits["shell-error"] or limits["shell"]
    return Host(name, limits, surfaces)


def _channel(host: Host, name: str, measurement: Measurement, given: str | None) -> str:
    if measurement.kind == "files":
        return ""  # Context files arrive by none of these channels, and the context audit knows their limits.
    if measurement.kind == "tools":
        return "description"
    named = (channel for channel, globs in host.surfaces.items() if globs and matches(name, globs))
    channel = given or next(named, "shell" if measurement.kind == "command" else "result")
    is_error = measurement.failed or measurement.definition.error
    return "shell-error" if channel == "shell" and is_error else channel


def _shown(host: Host, measurement: Measurement) -> Iterator[tuple[str, str]]:
    """Yield each text that the host limits as one piece, after what to call it."""
    if measurement.kind == "tools":
        for tool in msgspec.json.decode(measurement.text):
            yield f"the description of {tool['name']}", str(tool.get("description") or "")
    elif measurement.kind != "result":
        yield "it", measurement.text
    else:
        # A host shows one channel or the other, so a copy in the second does not bring the first nearer to a limit.
        structured = [part.content for part in measurement.parts if part.channel == "structured"]
        yield from (("its structuredContent", text) for text in structured)
        if not structured or host.name not in _SHOW_ONLY_STRUCTURED:
            yield "its text", "\n".join(part.content for part in measurement.parts if part.channel != "structured")
