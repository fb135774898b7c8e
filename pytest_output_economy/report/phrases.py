"""Changes in words. Each phrase follows the name of a surface."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ..gate.changes import Change
from ..gate.entry import Entry, figure
from ..gate.losses import view_of
from ..gate.verdict import Finding
from ..gate.waiver_files import Waiver
from ..metrics.loss import Loss
from ..metrics.table import METRICS, OUTPUT_METRICS
from ..wording import clip, count, listing, movement

_VIEW_NAMES = {"text": " in its text", "structured": " in what hosts that prefer structuredContent show", "": ""}
#: More losses of one kind than this are said once.
_MOST_ALIKE = 3
_UNSHOWN_KEYS = ("version", "recorded_on", "checksum", "in_version_1")


def describe(change: Change) -> str:
    """Return a change as one phrase."""
    match change.kind:
        case "grew":
            return f"grew: {movement(METRICS[change.metric].unit, change.before, change.after)}"
        case "fell":
            return _fall(change)
        case "dropped":
            if is_said_in_full(change):
                return loss_phrases(change.losses)[0]
            shown = [loss for loss in change.losses if loss.message]
            return f"has {count(len(shown), 'loss', 'losses')}"
        case "redefined":
            return f"was redefined: {listing(change.names)}"
        case "renamed":
            return f"was renamed from {listing(change.names)}"
        case "removed":
            return "was removed"


def is_said_in_full(change: Change) -> bool:
    """Whether `describe` says all of a change. If not, `loss_phrases` has the rest."""
    kinds = {(loss.noun, loss.view) for loss in change.losses}
    are_all_names = all(loss.noun for loss in change.losses)
    return are_all_names and len(kinds) <= 1


def waived_mark(change: Change, finding: Finding) -> str:
    """Return what follows the phrase for a waived `change`, where other changes of its `finding` have no waiver."""
    if change.waivers and finding.violations:
        return " (waived)"
    return ""


def reason_line(waiver: Waiver) -> str:
    """Return a waiver's reason, and the file that holds it."""
    return f"reason: {clip(waiver.reason, 500)} ({clip(waiver.file)})"


def loss_phrases(losses: Sequence[Loss]) -> list[str]:
    """Return a line for each loss. Names of one kind share a line, and so does one loss that many tools have."""
    groups: dict[tuple[str, ...], list[Loss]] = {}
    for loss in losses:
        if loss.message:
            groups.setdefault(_kind_of(loss), []).append(loss)
    lines = []
    for alike in groups.values():
        first = alike[0]
        if first.noun:
            names = listing([loss.message for loss in alike], 10)
            lines.append(f"lost {count(len(alike), first.noun)}{_VIEW_NAMES[first.view]}: {names}")
        elif len(alike) > _MOST_ALIKE:
            other_tools = [loss.key.partition("(")[0] for loss in alike[1:]]
            lines.append(f"{clip(first.message, 200)}; likewise {listing(other_tools, 3)}")
        else:
            for loss in alike:
                lines.append(clip(loss.message, 200) + _VIEW_NAMES[loss.view])
    return lines


def phrases(finding: Finding) -> list[str]:
    """Say how a surface differs from the base, losses first, with the true figures rather than a waiver's."""
    base, head = finding.base, finding.head
    if head is None:
        if base:
            return [f"was removed ({count(base['bytes'], 'byte')})"]
        return ["was removed"]
    if base is None:
        return [size_of(head)]
    said = []
    for change in gravest_first(finding.changes):
        said.append(describe(change) + waived_mark(change, finding))
    said += moved_figures(base, head, besides={change.metric for change in finding.changes})
    if ("version" in base) == ("version" in head):
        said += _gains(base, head)
    return said or differences(base, head, most=2)


def gravest_first(changes: Sequence[Change]) -> list[Change]:
    """Sort the changes of a surface: those with no waiver first, and losses before growth."""

    def order(change: Change) -> tuple[bool, bool, bool]:
        # An output that has turned into an error loses much else, so that cause is named first.
        turned_into_error = "success" in change.names
        return bool(change.waivers), not change.is_loss, not turned_into_error

    return sorted(changes, key=order)


def staleness(finding: Finding) -> str:
    """Say how what was measured differs from the committed entry."""
    old, new = finding.committed, finding.head
    assert new is not None
    if old is None:
        return f"new, {count(new['bytes'], 'byte')}"
    if "version" not in old and "version" in new:
        return ", ".join(moved_figures(old, new)) or "it differs from its version 1 entry"
    return ", ".join(moved_figures(old, new) or differences(old, new, most=2))


def moved_figures(before: Entry, after: Entry, besides: Collection[str] = ()) -> list[str]:
    """Return a phrase for each figure that differs between two entries, `besides` those of the metrics named."""
    said = []
    for name, metric in METRICS.items():
        old, new = figure(before, name), figure(after, name)
        if old != new and metric.role != "rough floor" and name not in besides:
            said.append(movement(metric.unit, old, new))
    return said


def size_of(entry: Entry) -> str:
    """Return the figures of an entry that are not zero, as in `431 bytes, 9 lines, 3 refs`."""
    figures = []
    for name, metric in METRICS.items():
        is_shown = name in OUTPUT_METRICS or metric.role == "ceiling"
        if name == "bytes" or (is_shown and figure(entry, name)):
            figures.append(count(figure(entry, name), metric.noun, metric.unit))
    return ", ".join(figures)


def differences(before: Mapping[str, Any], after: Mapping[str, Any], most: int = 4) -> list[str]:
    """Return at `most` so many lines on how two entries or definitions differ, key by key."""
    old, new = dict(_flat(before)), dict(_flat(after))
    lines = set()
    for path in old.keys() | new.keys():
        if old.get(path) == new.get(path):
            continue
        if path[0] == "parts" and path[-1] == "follows":
            lines.add("its order changed (if that varies, sort it or set ordered=False)")
        else:
            old_value = clip(str(old.get(path, "none")), 60)
            new_value = clip(str(new.get(path, "none")), 60)
            lines.add(f"{clip(' '.join(path), 80)}: {old_value} -> {new_value}")
    return sorted(lines)[:most]


def _flat(table: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield each value of a nested table, after the keys that lead to it."""
    for key, value in table.items():
        if key in _UNSHOWN_KEYS:
            continue
        if key in ("keeps", "fields", "help") and isinstance(value, list):
            value = dict.fromkeys(value, "present")
        if isinstance(value, Mapping):
            yield from _flat(value, (*path, key))
        else:
            yield (*path, key), value


def _fall(change: Change) -> str:
    unit = METRICS[change.metric].unit
    if change.metric == "bytes":
        return f"is now empty: {movement(unit, change.before, change.after)}"
    if change.metric == "media":
        return f"lost its media: {movement(unit, change.before, change.after)}"
    what = "over half of its distinct words" if change.metric == "words" else unit
    figures = f"{change.before:,} -> {change.after:,} ({change.after - change.before:+,})"
    return f"lost {what}{_VIEW_NAMES[change.view]}: {figures}"


def _gains(base: Entry, head: Entry) -> Iterator[str]:
    old_text, new_text = view_of(base, "text"), view_of(head, "text")
    new_keeps = set(head.get("keeps", ())).difference(base.get("keeps", ()))
    new_fields = set(new_text.get("fields", ())).difference(old_text.get("fields", ()))
    for noun, names in (("keep", new_keeps), ("field", new_fields)):
        if names:
            yield f"gained {count(len(names), noun)}: {listing(sorted(names), 3)}"


def _kind_of(loss: Loss) -> tuple[str, ...]:
    """Return what a loss has in common with those that may share its line."""
    if loss.noun:
        return loss.noun, loss.view
    key_without_tool = loss.key.partition("(")[2] or loss.key
    return (key_without_tool,)
