"""Hold an output to the limits past which a host would cut it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from ..errors import InputError
from ..metrics.measurement import Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.sample import Sample
from ..metrics.tokens import Tokenizer
from ..settings import Settings, matches
from ..wording import suggestion
from .cuts import describe_cut, sizer
from .table import AS_OF, CHANNELS, HOSTS, Host

# No kind of value tells these two from other text, so the surface's name does.
_NAMED = {"instructions": ["*.instructions"], "hook": ["*.hook"]}
_MOST_CUTS = 5


@dataclass(frozen=True, slots=True)
class Limit:
    unit: str
    most: int
    source: str


@dataclass(frozen=True, slots=True)
class HostLimits:
    """`limits` and the globs of `surfaces` are by channel."""

    host: Host
    limits: Mapping[str, list[Limit]]
    surfaces: Mapping[str, list[str]]

    @property
    def name(self) -> str:
        return self.host.name


@dataclass(frozen=True, slots=True)
class Fit:
    """A sentence for each cut that a host would make, and a phrase for each limit that could not be checked."""

    cuts: list[str]
    unchecked: list[str]


def hosts_for(settings: Settings, names: Iterable[str] = ()) -> list[HostLimits]:
    """Return the named hosts, or else those of the settings. Raise InputError for one that is unknown."""
    overrides = settings.section("host-limits")
    listed = settings.table.get("hosts", ())
    for name in overrides:
        # A misspelt name would leave the real host's limits unchanged, in silence.
        if name not in HOSTS and name not in listed:
            known = suggestion(name, list(HOSTS))
            raise InputError(f"{settings.source}: host-limits has {name!r}, which hosts does not list. {known}")
    for name in names or listed:
        if name not in HOSTS and name not in overrides:
            place = "" if names else f"{settings.source}: hosts: "
            known = suggestion(name, [*HOSTS, *overrides])
            raise InputError(f"{place}unknown host {name!r}. {known} For another, give its limits in host-limits.")
    return [_host(name, overrides.get(name, {}), settings.source) for name in dict.fromkeys(names or listed)]


def unscrubbed(sample: Sample, measurement: Measurement, placeholders: PathPlaceholders) -> Measurement:
    """Return the measurement of what a host gets, which is the volatile parts too."""
    definition = measurement.definition
    return measure_sample(sample, replace(definition, scrub=()), placeholders) if definition.scrub else measurement


def fit(
    hosts: Iterable[HostLimits],
    name: str,
    measurement: Measurement,
    tokenizer: Tokenizer | None,
    channel: str | None = None,
) -> Fit:
    """Hold the surface `name` to each host's limits, for `channel` or else the one that it would arrive by."""
    cuts, unchecked = [], []
    for host in hosts:
        route = _channel(host, name, measurement, channel)
        if route and not any(host.limits.values()):
            unchecked.append(f"{host.name}, as none of its limits is known")
        for limit in host.limits.get(route, ()):
            if size := sizer(limit.unit, tokenizer):
                unit = f"{tokenizer.name} tokens" if tokenizer and limit.unit == "tokens" else limit.unit
                cuts += [
                    f"{host.name} would cut {what}: {figure:,} {unit} is over its limit of {limit.most:,} "
                    f"for {CHANNELS[route]} ({limit.source}).\n  "
                    + describe_cut(text, size, limit.most, middle=host.host.cuts_middle)
                    for what, text in _shown(host, measurement)
                    if (figure := size(text)) > limit.most
                ]
            else:
                unchecked.append(f"{host.name}'s limit of {limit.most:,} tokens, as no tokenizer is set")
    if len(cuts) > _MOST_CUTS:
        cuts[_MOST_CUTS:] = [f"and {len(cuts) - _MOST_CUTS:,} more like these."]
    return Fit(cuts, unchecked)


def _host(name: str, overrides: Mapping[str, Mapping[str, Any]], source: str | None) -> HostLimits:
    host = HOSTS.get(name, Host(name))
    limits, surfaces = {}, {}
    for channel in CHANNELS:
        own = overrides.get(channel, {})
        row: dict[str, Any] = {**host.limits.get(channel, {}), **own}
        surfaces[channel] = row.pop("surfaces", _NAMED.get(channel, []) if row else [])
        limits[channel] = [
            Limit(unit, int(most), f"host-limits in {source}" if unit in own else f"as of {AS_OF}")
            for unit, most in row.items()
            if most
        ]
    limits["shell-error"] = limits["shell-error"] or limits["shell"]
    return HostLimits(host, limits, surfaces)


def _channel(host: HostLimits, name: str, measurement: Measurement, given: str | None) -> str:
    if measurement.kind == "files":
        return ""  # Context files arrive by none of these channels, and the context audit knows their limits.
    if measurement.kind == "tools":
        return "description"
    named = (channel for channel, globs in host.surfaces.items() if globs and matches(name, globs))
    channel = given or next(named, "shell" if measurement.kind == "command" else "result")
    is_error = measurement.failed or measurement.definition.error
    return "shell-error" if channel == "shell" and is_error else channel


def _shown(host: HostLimits, measurement: Measurement) -> Iterator[tuple[str, str]]:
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
        if not structured or not host.host.prefers_structured:
            yield "its text", "\n".join(part.content for part in measurement.parts if part.channel != "structured")
