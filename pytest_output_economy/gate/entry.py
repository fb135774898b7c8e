"""One surface, as the baseline holds it. Entries are plain dicts, so that `==` compares thousands at C speed."""

from typing import Any, Required, TypedDict, cast

from ..metrics.measurement import Measurement
from ..metrics.table import OUTPUT_METRICS


class StoredDefinition(TypedDict, total=False):
    refs: list[str]
    keep: dict[str, str]
    scrub: list[str]
    error: bool
    optional: bool
    #: Set on a workflow's whole, whose `bytes` are no ceiling: its steps have theirs.
    workflow: bool
    #: Whatever else decides how a capability measures, such as a workflow's recovery fields.
    scope: dict[str, Any]


class Entry(TypedDict, total=False):
    bytes: Required[int]
    lines: int
    media: int
    refs: int
    hints: int
    keeps: list[str]
    stand_ins: list[str]
    shape: dict[str, int]
    definition: StoredDefinition
    commands: int
    fallbacks: int
    retries: int
    replayed_bytes: int
    #: A workflow's steps, in order. Its `shape` has the bytes of each.
    steps: list[str]


def entry_of(measurement: Measurement, scope: dict[str, Any] | None = None) -> Entry:
    entry = cast(Entry, {metric: getattr(measurement, metric) for metric in OUTPUT_METRICS})
    entry["keeps"] = list(measurement.keeps)
    if measurement.stand_ins:
        entry["stand_ins"] = list(measurement.stand_ins)
    if measurement.shape:
        entry["shape"] = dict(measurement.shape)
    if definition := measurement.definition.stored() | ({"scope": scope} if scope else {}):
        entry["definition"] = StoredDefinition(**definition)  # type: ignore[typeddict-item]
    return entry


def figure(entry: Entry, metric: str) -> int:
    value = entry.get(metric, 0)
    assert isinstance(value, int)
    return value


def is_optional(entry: Entry) -> bool:
    return "definition" in entry and entry["definition"].get("optional", False)


def with_optional(entry: Entry, optional: bool) -> Entry:
    if optional == is_optional(entry):
        return entry
    entry = entry.copy()
    definition = entry.pop("definition", {}).copy()
    if optional:
        definition["optional"] = True
    else:
        del definition["optional"]
    if definition:
        entry["definition"] = definition
    return entry
