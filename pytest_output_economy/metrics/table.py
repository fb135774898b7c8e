"""The one table of metrics. The baseline, the waivers, the caps and the reports all follow it."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    """A figure of a surface. A `ceiling` may not rise, a `floor` may not fall, and a `reported` one is only shown."""

    name: str
    role: Literal["ceiling", "floor", "reported"]
    #: What messages call one of it, and several.
    noun: str
    unit: str
    #: Whether every output has it, as the attribute of its `Measurement`. A workflow's whole has the others.
    of_outputs: bool = True


_ROWS = (
    Metric("bytes", "ceiling", "byte", "bytes"),
    Metric("lines", "ceiling", "line", "lines"),
    Metric("media", "ceiling", "media byte", "media bytes"),
    Metric("commands", "ceiling", "command", "commands", of_outputs=False),
    Metric("fallbacks", "ceiling", "fallback", "fallbacks", of_outputs=False),
    Metric("retries", "ceiling", "retry", "retries", of_outputs=False),
    Metric("replayed_bytes", "reported", "replayed byte", "replayed bytes", of_outputs=False),
    Metric("refs", "floor", "ref", "refs"),
    Metric("hints", "floor", "hint", "hints"),
)
METRICS = {metric.name: metric for metric in _ROWS}
CEILINGS = tuple(metric.name for metric in _ROWS if metric.role == "ceiling")
FLOORS = tuple(metric.name for metric in _ROWS if metric.role == "floor")
OUTPUT_METRICS = tuple(metric.name for metric in _ROWS if metric.of_outputs)
