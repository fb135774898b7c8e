"""Hold an output to the limits past which a host would cut or reject it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec

from ..errors import InputError
from ..metrics.measurement import Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.sample import Sample
from ..metrics.tokens import Tokenizer
from ..settings import Settings, matches
from ..wording import clip, listing, suggestion
from .cuts import Sizer, describe_cut, sizer
from .table import AS_OF, CHANNELS, HOSTS, Host, SchemaRule
from .tool_lists import schema_faults
from .views import shown_texts

# Instructions and a hook's output are plain text like any other, so only the surface's name can mark them.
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
    """A sentence for each cut or rejection by a host, and a phrase for each limit that could not be checked."""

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
    if not definition.scrub:
        return measurement
    return measure_sample(sample, replace(definition, scrub=()), placeholders)


def fit(
    hosts: Iterable[HostLimits],
    name: str,
    measurement: Measurement,
    tokenizer: Tokenizer | None,
    channel: str | None = None,
) -> Fit:
    """Hold the surface `name` to each host's limits, for `channel` or else the one that it would arrive by."""
    cuts = []
    unchecked = []
    faults = _schema_faults(measurement)
    for host in hosts:
        route = channel_of(host, name, measurement, channel)
        if route and not any(host.limits.values()):
            unchecked.append(f"{host.name}, as none of its limits is known")
        for tool, rule in faults:
            if rule in host.host.rejects:
                cuts.append(f"{host.name} would reject the tool {clip(tool)}: {rule.value} (reported as of {AS_OF}).")
        for limit in host.limits.get(route, ()):
            size = sizer(limit.unit, tokenizer)
            if size is None:
                unchecked.append(f"{host.name}'s limit of {limit.most:,} tokens, as no tokenizer is set")
                continue
            unit = limit.unit
            if tokenizer and unit == "tokens":
                unit = f"{tokenizer.name} tokens"
            for what, text, figure in _too_long(host, measurement, size, limit):
                cuts.append(
                    f"{host.name} would cut {what}: {figure:,} {unit} is over its limit of {limit.most:,} "
                    f"for {CHANNELS[route]} ({limit.source}).\n  "
                    + describe_cut(text, size, limit.most, host.host.head_share)
                )
    if len(cuts) > _MOST_CUTS:
        cuts[_MOST_CUTS:] = [f"and {len(cuts) - _MOST_CUTS:,} more like these."]
    return Fit(cuts, unchecked)


def host_notice(name: str, measurement: Measurement) -> str | None:
    """Return one line if a known host would cut or reject the surface `name`, for a project that sets no `hosts`.

    The line does not name the surface. Limits in tokens are left out, as they need a tokenizer.
    """
    faults = _schema_faults(measurement)
    objections = {}
    for host in _known_hosts():
        if objection := _first_objection(host, name, measurement, faults):
            objections[host.name] = objection
    if not objections:
        return None
    first, *others = objections
    notice = f"{first} would {objections[first]}."
    if others:
        notice += f" It does not fit {listing(others)} either."
    return f"{notice} Set hosts to fail on this."


def _first_objection(
    host: HostLimits, name: str, measurement: Measurement, faults: list[tuple[str, SchemaRule]]
) -> str | None:
    for tool, rule in faults:
        if rule in host.host.rejects:
            return f"reject the tool {clip(tool)}: {rule.value}"
    for limit in host.limits.get(channel_of(host, name, measurement, None), ()):
        size = sizer(limit.unit, None)
        # No text has more characters or lines than bytes, so most surfaces need no look.
        if size and measurement.bytes + len(measurement.parts) > limit.most:
            for what, _, figure in _too_long(host, measurement, size, limit):
                return f"cut {what}: {figure:,} {limit.unit} is over its limit of {limit.most:,}"
    return None


def _too_long(host: HostLimits, measurement: Measurement, size: Sizer, limit: Limit) -> Iterator[tuple[str, str, int]]:
    """Yield what to call each text that is over the limit, the text, and its size."""
    for what, text in shown_texts(host.host, measurement):
        figure = size(text)
        if figure > limit.most:
            yield clip(what), text, figure


def _schema_faults(measurement: Measurement) -> list[tuple[str, SchemaRule]]:
    faults = []
    if measurement.kind == "tools":
        for tool in msgspec.json.decode(measurement.text):
            faults += [(str(tool.get("name")), rule) for rule in schema_faults(tool)]
    return faults


@cache
def _known_hosts() -> list[HostLimits]:
    return [_host(name, {}, None) for name in HOSTS]


def _host(name: str, overrides: Mapping[str, Mapping[str, Any]], source: str | None) -> HostLimits:
    host = HOSTS.get(name, Host(name))
    limits: dict[str, list[Limit]] = {}
    surfaces = {}
    for channel in CHANNELS:
        own = overrides.get(channel, {})
        row: dict[str, Any] = {**host.limits.get(channel, {}), **own}
        if row:
            surfaces[channel] = row.pop("surfaces", _NAMED.get(channel, []))
        limits[channel] = []
        for unit, most in row.items():
            origin = f"host-limits in {source}" if unit in own else f"as of {AS_OF}"
            if most:
                limits[channel].append(Limit(unit, int(most), origin))
    limits["shell-error"] = limits["shell-error"] or limits["shell"]
    return HostLimits(host, limits, surfaces)


def channel_of(host: HostLimits, name: str, measurement: Measurement, given: str | None) -> str:
    if measurement.kind == "files":
        return ""  # Context files arrive by none of these channels, and the context audit knows their limits.
    if measurement.kind == "tools":
        return "description"
    channel = given or _usual_channel(host, name, measurement)
    if channel == "shell" and (measurement.failed or measurement.definition.error):
        return "shell-error"
    return channel


def _usual_channel(host: HostLimits, name: str, measurement: Measurement) -> str:
    for channel, globs in host.surfaces.items():
        if globs and matches(name, globs):
            return channel
    return "shell" if measurement.kind == "command" else "result"
