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
    #: Set on the entry for a workflow as a whole. Its `bytes` are no ceiling, since each step has its own.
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
    #: The keeps that are named like a recovery field, but that only a selector found. Version 1 has `stand_ins`.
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
    #: The checksum of the measured output. It only saves work, and is never compared either: see checksums.py.
    checksum: str


# Each metric is a key too. Decoding keeps only the keys that are declared.
Entry.__annotations__.update({name: int for name in METRICS if name not in Entry.__annotations__})


def entry_of(measurement: Measurement, scope: dict[str, Any] | None = None, *, ordered: bool = True) -> Entry:
    """Return the baseline's entry for a measurement.

    `scope` has whatever else decided how it was measured, and is stored in the definition. With `ordered`, the order
    of a list's items is stored too.
    """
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
        part = {**facts, "recorded_on": THIS_PLATFORM}
        if is_list and ordered and previous is not None:
            part["follows"] = previous
        entry["parts"][name] = part
        previous = name
    if is_list:
        entry["other_bytes"] = measurement.bytes - sum(measurement.shape.values())
    if not ordered:
        entry["ordered"] = False
    # The parts already say what a list offers. Saying it here too would make any two changes conflict in git.
    if measurement.kind == "tools":
        entry["keeps"] = [keep for keep in measurement.keeps if keep in measurement.definition.keep]
    else:
        entry["keeps"] = list(measurement.keeps)
    if measurement.definition.refs is None:
        entry["refs"] = 0


def _add_version_1(entry: dict[str, Any], measurement: Measurement) -> None:
    """Store what version 1 would have measured, where that cannot be worked out from the rest of the entry."""
    version_1 = measurement.floors.version_1
    if not version_1:
        return
    usual = usual_version_1(cast(Entry, entry))
    differences = {}
    for key, value in version_1.items():
        if usual.get(key, []) != value:
            differences[key] = value
    if "parts" in entry:
        # Totals would conflict in git. So the size is stored as a difference, which stays the same as the list changes.
        differences.pop("shape", None)
        if differences.pop("bytes", None):
            differences["extra_bytes"] = version_1["bytes"] - measurement.bytes
    if differences:
        entry["in_version_1"] = differences


def usual_version_1(entry: Entry) -> dict[str, Any]:
    """Return the version 1 entry for the same output, apart from what `in_version_1` corrects."""
    usual = {key: value for key, value in entry.items() if key in _VERSION_1_KEYS}
    if "selector_only_keeps" in entry:
        usual["stand_ins"] = entry["selector_only_keeps"]
    if "parts" in entry and "refs" not in entry.get("definition", {}):
        types = [part["type"] for part in entry["parts"].values()]
        usual["refs"] = types.count("resource")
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
    if not is_item_list(entry):
        whole["lines"] = sum(part.get("lines", 0) for part in entry["parts"].values())
    if shape:
        whole["shape"] = shape
    return whole


def without_totals(entry: Entry) -> dict[str, Any]:
    """Undo `with_totals`."""
    derived = ["bytes", "shape"]
    if not is_item_list(entry):
        derived.append("lines")
    return {key: value for key, value in entry.items() if key not in derived}


def figure(entry: Entry | View, metric: str) -> int:
    """Return the figure of a metric, which is 0 where the entry or view has none."""
    return cast(int, entry.get(metric, 0))


def own_bytes(entry: Entry | None) -> int:
    """Return what an entry adds to a total. A workflow adds nothing, since its steps are surfaces too."""
    if entry is None or is_workflow(entry):
        return 0
    return entry["bytes"]


def is_item_list(entry: Entry) -> bool:
    """Whether the entry's parts are a server's tools, prompts or resources, and not a context's files."""
    return "other_bytes" in entry


def is_workflow(entry: Entry) -> bool:
    """Whether the entry is for a workflow as a whole, and not for one of its steps."""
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
