"""Changes in words. Each phrase follows the name of a surface."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..gate.changes import Change
from ..gate.entry import Entry, figure
from ..gate.losses import view_of
from ..gate.verdict import Finding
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
            said = loss_phrases(change.losses)
            return said[0] if is_said_in_full(change) else f"has {count(_number_of(change.losses), 'loss', 'losses')}"
        case "redefined":
            return f"was redefined: {listing(change.names)}"
        case "renamed":
            return f"was renamed from {listing(change.names)}"
        case "removed":
            return "was removed"


def is_said_in_full(change: Change) -> bool:
    """Whether `describe` says all of a change. If not, `loss_phrases` has the rest."""
    return len({(loss.noun, loss.view) for loss in change.losses}) <= 1 and all(loss.noun for loss in change.losses)


def loss_phrases(losses: Sequence[Loss]) -> list[str]:
    """Return a line for each loss. Names of one kind share a line, and so does one loss that many tools have."""
    groups: dict[tuple[str, ...], list[Loss]] = {}
    for loss in losses:
        if loss.message:
            what = loss.key.partition("(")[2] or loss.key
            groups.setdefault((loss.noun, loss.view) if loss.noun else (what,), []).append(loss)
    phrases = []
    for alike in groups.values():
        first = alike[0]
        if first.noun:
            names = listing([loss.message for loss in alike], 10)
            phrases.append(f"lost {count(len(alike), first.noun)}{_VIEW_NAMES[first.view]}: {names}")
        elif len(alike) > _MOST_ALIKE:
            others = listing([loss.key.partition("(")[0] for loss in alike[1:]], 3)
            phrases.append(f"{clip(first.message, 200)}; likewise {others}")
        else:
            phrases += [clip(loss.message, 200) + _VIEW_NAMES[loss.view] for loss in alike]
    return phrases


def phrases(finding: Finding) -> list[str]:
    """Say how a surface differs from the base, losses first, with the true figures rather than a waiver's."""
    base, head = finding.base, finding.head
    if head is None:
        return [f"was removed ({count(base['bytes'], 'byte')})" if base else "was removed"]
    if base is None:
        return [size_of(head)]
    said = []
    for change in gravest_first(finding.changes):
        is_exception = change.waivers and finding.violations
        said.append(f"{describe(change)} (waived)" if is_exception else describe(change))
    said += moved_figures(base, head, besides={change.metric for change in finding.changes})
    if ("version" in base) == ("version" in head):
        said += _gains(base, head)
    return said or differences(base, head, most=2)


def gravest_first(changes: Sequence[Change]) -> list[Change]:
    """Sort the changes of a surface: those with no waiver first, and losses before growth."""
    return sorted(changes, key=lambda change: (bool(change.waivers), not change.is_loss, not _is_failure(change)))


def staleness(finding: Finding) -> str:
    """Say how what was measured differs from the committed entry."""
    old, new = finding.committed, finding.head
    assert new is not None
    if old is None:
        return f"new, {count(new['bytes'], 'byte')}"
    if "version" not in old and "version" in new:
        return ", ".join(moved_figures(old, new)) or "it differs from its version 1 entry"
    return ", ".join(moved_figures(old, new) or differences(old, new, most=2))


def moved_figures(before: Entry, after: Entry, besides: set[str] | None = None) -> list[str]:
    """Return a phrase for each figure that differs, `besides` those of the metrics named."""
    said = []
    for name, metric in METRICS.items():
        old, new = figure(before, name), figure(after, name)
        if old != new and metric.role != "rough floor" and name not in (besides or ()):
            said.append(movement(metric.unit, old, new))
    return said


def size_of(entry: Entry) -> str:
    """Return the figures of an entry that are not zero, as in `431 bytes, 9 lines, 3 refs`."""
    figures = []
    for name, metric in METRICS.items():
        is_held = name in OUTPUT_METRICS or metric.role == "ceiling"
        if name == "bytes" or (is_held and figure(entry, name)):
            figures.append(count(figure(entry, name), metric.noun, metric.unit))
    return ", ".join(figures)


def differences(before: Mapping[str, Any], after: Mapping[str, Any], most: int = 4) -> list[str]:
    """Return how two entries or definitions differ, key by key, where the figures alone do not show it."""
    old, new = dict(_flat(before)), dict(_flat(after))
    lines = set()
    for place in old.keys() | new.keys():
        if old.get(place) == new.get(place):
            continue
        if place[0] == "parts" and place[-1] == "follows":
            lines.add("its order changed (if that varies, sort it or set ordered=False)")
        else:
            one, other = clip(str(old.get(place, "none")), 60), clip(str(new.get(place, "none")), 60)
            lines.add(f"{clip(' '.join(place), 80)}: {one} -> {other}")
    return sorted(lines)[:most]


def _flat(table: Mapping[str, Any], place: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        if key in _UNSHOWN_KEYS:
            continue
        if key in ("keeps", "fields", "help") and isinstance(value, list):
            value = dict.fromkeys(value, "present")
        if isinstance(value, Mapping):
            yield from _flat(value, (*place, key))
        else:
            yield (*place, key), value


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
    for noun, old, new in (("keep", base, head), ("field", view_of(base, "text"), view_of(head, "text"))):
        key = f"{noun}s"
        if gained := sorted(set(_names(new, key)) - set(_names(old, key))):
            yield f"gained {count(len(gained), noun)}: {listing(gained, 3)}"


def _names(table: Mapping[str, Any], key: str) -> list[str]:
    return list(table.get(key, ()))


def _number_of(losses: Sequence[Loss]) -> int:
    return len([loss for loss in losses if loss.message])


def _is_failure(change: Change) -> bool:
    """An output that has turned into an error loses much else, and that is the cause to name first."""
    return "success" in change.names
