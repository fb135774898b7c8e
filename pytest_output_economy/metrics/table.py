"""The one table of metrics. The baseline, the waivers and the reports all follow it."""

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from .measurement import Measurement


class Metric(NamedTuple):
    """A figure of a surface.

    A `ceiling` may not rise, and a `floor` may not fall. A `rough floor` may not fall by over half, and a `reported`
    figure is only shown.
    """

    name: str
    role: Literal["ceiling", "floor", "rough floor", "reported"]
    #: What messages call one of it, and several.
    noun: str
    unit: str
    #: How to get it from the measurement of any output. The others belong to a workflow's whole, or to one view.
    read: Callable[["Measurement"], int] | None = None


_ROWS = (
    Metric("bytes", "ceiling", "byte", "bytes", attrgetter("bytes")),
    Metric("lines", "ceiling", "line", "lines", attrgetter("lines")),
    Metric("media", "ceiling", "media byte", "media bytes", attrgetter("media")),
    Metric("commands", "ceiling", "command", "commands"),
    Metric("fallbacks", "ceiling", "fallback", "fallbacks"),
    Metric("retries", "ceiling", "retry", "retries"),
    Metric("replayed_bytes", "reported", "replayed byte", "replayed bytes"),
    Metric("refs", "floor", "ref", "refs", attrgetter("refs")),
    Metric("hints", "floor", "hint", "hints", attrgetter("hints")),
    Metric("words", "rough floor", "distinct word", "distinct words"),
)
METRICS = {metric.name: metric for metric in _ROWS}
CEILINGS = tuple(metric.name for metric in _ROWS if metric.role == "ceiling")
FLOORS = tuple(metric.name for metric in _ROWS if metric.role == "floor")
#: The metrics for which a waiver can give a `from` and a `to`.
WAIVABLE = tuple(metric.name for metric in _ROWS if metric.role != "reported")
OUTPUT_METRICS = tuple(metric.name for metric in _ROWS if metric.read)


def figures_of(measurement: "Measurement") -> dict[str, int]:
    """Return the figures that every output has, by metric."""
    return {metric.name: metric.read(measurement) for metric in _ROWS if metric.read}
