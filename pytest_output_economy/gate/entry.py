"""One surface, as the baseline holds it. Entries are plain dicts, so that `==` compares thousands at C speed."""

import sys
from typing import Any, Required, TypedDict, cast

from ..metrics.measurement import Measurement, View
from ..metrics.table import METRICS, figures_of

VERSION = 2
_SYSTEM = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}.get(sys.platform, sys.platform)
THIS_PLATFORM = f"Python {sys.version_info.major}.{sys.version_info.minor} on {_SYSTEM}"


class StoredDefinition(TypedDict, total=False):
    refs: list[str]
    keep: dict[str, str]
    scrub: list[str]
    error: bool
    optional: bool
    #: Set on a workflow's whole, whose `bytes` are no ceiling: its steps have theirs.
    workflow: bool
    #: Whatever else decides how a feature measures, such as a workflow's recovery fields.
    scope: dict[str, Any]


class Entry(View, total=False):
    """An output with one view has that view's keys here. An entry with no `version` is of version 1."""

    version: int
    bytes: Required[int]
    lines: int
    shape: dict[str, int]
    definition: StoredDefinition
    #: The keeps that bear a recovery field's name while only a selector found them. Version 1 calls them `stand_ins`.
    selector_only_keeps: list[str]
    stand_ins: list[str]
    #: For an MCP result that has `structuredContent`. The view `structured` is left out where it is like `text`.
    views: dict[str, View]
    lacks_structured: bool
    #: The tools or files of a surface that has them. The file then holds no total: see `with_totals`.
    parts: dict[str, dict[str, Any]]
    #: The bytes of a list that belong to no part, such as its opening bracket.
    other_bytes: int
    ordered: bool
    #: A workflow's steps in order, and the earlier steps that the `uses` of each draws on.
    steps: list[str]
    uses: dict[str, list[str]]
    commands: int
    fallbacks: int
    retries: int
    replayed_bytes: int
    #: The keys that version 1 would have filled in otherwise.
    in_version_1: dict[str, Any]
    #: The Python and the system that measured it. This only helps to explain a change, and is never compared.
    recorded_on: str
    #: Of the output that was measured. It only spares work, and is never compared either: see `checksums`.
    checksum: str


# Each metric is a key too. Decoding keeps only the keys that are declared.
Entry.__annotations__.update({name: int for name in METRICS if name not in Entry.__annotations__})


def entry_of(measurement: Measurement, scope: dict[str, Any] | None = None, *, ordered: bool = True) -> Entry:
    """Return the entry for a measurement. `scope` joins its definition. With `ordered`, a list's order is held."""
    entry: dict[str, Any] = figures_of(measurement)
    entry["version"] = VERSION
    if measurement.part_facts is None:
        _add_views(entry, measurement)
    else:
        _add_parts(entry, measurement, ordered)
    if measurement.floors.selector_only_keeps:
        entry["selector_only_keeps"] = list(measurement.floors.selector_only_keeps)
    if measurement.shape:
        entry["shape"] = measurement.shape
    if measurement.lacks_structured:
        entry["lacks_structured"] = True
    definition = measurement.definition.stored()
    if scope:
        definition["scope"] = scope
    if definition:
        entry["definition"] = definition
    _add_version_1(entry, measurement)
    return cast(Entry, entry)


def _add_views(entry: dict[str, Any], measurement: Measurement) -> None:
    views = measurement.floors.views
    if "structured" not in views:
        entry.update(views["text"])
    elif views["structured"] == views["text"]:
        entry["views"] = {"text": views["text"]}
    else:
        entry["views"] = views
    entry["keeps"] = list(measurement.keeps)
    entry["recorded_on"] = THIS_PLATFORM


def _add_parts(entry: dict[str, Any], measurement: Measurement, ordered: bool) -> None:
    assert measurement.part_facts is not None
    is_list = measurement.kind != "files"
    entry["parts"] = {}
    previous = None
    for name, facts in measurement.part_facts.items():
        entry["parts"][name] = part = {**facts, "recorded_on": THIS_PLATFORM}
        if is_list and ordered and previous is not None:
            part["follows"] = previous
        previous = name
    if is_list:
        entry["other_bytes"] = measurement.bytes - sum(measurement.shape.values())
    if not ordered:
        entry["ordered"] = False
    # The parts say what a list offers, and a total here would make any two changes conflict.
    own_keeps = measurement.definition.keep
    entry["keeps"] = [keep for keep in measurement.keeps if measurement.kind != "tools" or keep in own_keeps]
    if measurement.definition.refs is None:
        entry["refs"] = 0


def _add_version_1(entry: dict[str, Any], measurement: Measurement) -> None:
    if measurement.floors.version_1:
        usual = usual_version_1(cast(Entry, entry))
        differences = {key: value for key, value in measurement.floors.version_1.items() if usual.get(key, []) != value}
        if "parts" in entry:
            # Totals would conflict. A list's size is given as a difference, which stays the same as the list changes.
            differences.pop("shape", None)
            if differences.pop("bytes", None):
                differences["extra_bytes"] = measurement.floors.version_1["bytes"] - measurement.bytes
        if differences:
            entry["in_version_1"] = differences


def usual_version_1(entry: Entry) -> dict[str, Any]:
    """Return the version 1 entry for the same output, apart from what `in_version_1` corrects."""
    usual = {key: value for key, value in entry.items() if key in _VERSION_1_KEYS}
    if "selector_only_keeps" in entry:
        usual["stand_ins"] = entry["selector_only_keeps"]
    if "parts" in entry and "refs" not in entry.get("definition", {}):
        usual["refs"] = sum(part["type"] == "resource" for part in entry["parts"].values())
    return usual


_VERSION_1_KEYS = frozenset(
    {"bytes", "lines", "media", "refs", "hints", "keeps", "shape", "definition"}
    | {"commands", "fallbacks", "retries", "replayed_bytes", "steps"}
)


def with_totals(entry: Entry) -> Entry:
    """Return a stored entry that has parts, with the `bytes`, `lines` and `shape` that they add up to."""
    whole = entry.copy()
    shape = {name: part["bytes"] for name, part in entry["parts"].items() if "bytes" in part}
    whole["bytes"] = entry.get("other_bytes", 0) + sum(shape.values())
    if "other_bytes" not in entry:
        whole["lines"] = sum(part.get("lines", 0) for part in entry["parts"].values())
    if shape:
        whole["shape"] = shape
    return whole


def without_totals(entry: Entry) -> dict[str, Any]:
    """Undo `with_totals`."""
    derived = ("bytes", "shape") if "other_bytes" in entry else ("bytes", "shape", "lines")
    return {key: value for key, value in entry.items() if key not in derived}


def figure(entry: Entry | View, metric: str) -> int:
    """Return the figure of a metric, which is 0 where the entry or view has none."""
    return cast(int, entry.get(metric, 0))


def own_bytes(entry: Entry | None) -> int:
    """Return what an entry adds to a total. A workflow's whole adds nothing, since its steps are surfaces too."""
    return 0 if entry is None or is_workflow(entry) else entry["bytes"]


def is_workflow(entry: Entry) -> bool:
    """Whether the entry is that of a workflow's whole."""
    return "definition" in entry and entry["definition"].get("workflow", False)


def is_optional(entry: Entry) -> bool:
    """Whether a run may leave the surface unmeasured."""
    return "definition" in entry and entry["definition"].get("optional", False)


def with_optional(entry: Entry, optional: bool) -> Entry:
    """Return the entry with `optional` set or cleared in its definition."""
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
