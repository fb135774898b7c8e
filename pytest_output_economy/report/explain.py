"""Say what changed within one surface: by JSON path, by tool, and by keep."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..gate.changes import Change
from ..gate.entry import Entry
from ..metrics.table import METRICS
from ..wording import clip, count, listing, movement


@dataclass(frozen=True)
class Shift:
    """How many bytes one row of the shape gained or lost."""

    delta: int
    where: str
    note: str = ""


def describe(change: Change) -> str:
    """Return a change as a phrase that follows the surface's name."""
    match change.kind:
        case "grew":
            return f"grew: {movement(METRICS[change.metric].unit, change.before, change.after)}"
        case "fell" if change.metric in ("bytes", "media"):
            return f"is now empty: {movement(METRICS[change.metric].unit, change.before, change.after)}"
        case "fell":
            return f"lost {change.metric}: {change.before:,} -> {change.after:,} ({change.after - change.before:+,})"
        case "dropped":
            return f"lost {count(len(change.names), 'keep')}: {listing(change.names)}"
        case "redefined":
            return f"was redefined: {listing(change.names)}"
        case "renamed":
            return f"was renamed from {listing(change.names)}"
        case "removed":
            return "was removed"


def shifts(before: Entry, after: Entry, most: int = 5) -> list[Shift]:
    """Return the rows of the shape that moved, the largest growth first, with the rest summed in a last one."""
    old, new = before.get("shape", {}), after.get("shape", {})
    if not old or not new:
        return []
    deltas = {row: new.get(row, 0) - old.get(row, 0) for row in old.keys() | new.keys()}
    sign = -1 if after["bytes"] >= before["bytes"] else 1
    moved = sorted((row for row in deltas if deltas[row]), key=lambda row: (sign * deltas[row], row))
    old_keeps, new_keeps = set(before.get("keeps", ())), set(after.get("keeps", ()))
    shown = moved if len(moved) <= most + 1 else moved[:most]
    result = [Shift(deltas[row], row, _note(row, old, new, old_keeps, new_keeps)) for row in shown]
    if rest := moved[len(shown) :]:
        noun = "tool" if f"{rest[0]}()" in old_keeps | new_keeps else "part"
        result.append(Shift(sum(deltas[row] for row in rest), f"{len(rest):,} more {noun}s"))
    return result


def differences(before: Entry, after: Entry, most: int = 4) -> list[str]:
    """Return how two entries differ, field by field, where the figures alone do not show it."""
    from deepdiff import DeepDiff

    def flat(entry: Entry) -> dict[str, object]:
        return {
            **entry,
            "keeps": dict.fromkeys(entry.get("keeps", ()), "present"),
            "definition": entry.get("definition", {}),
        }

    lines = []
    for kind, levels in DeepDiff(flat(before), flat(after), view="tree", threshold_to_diff_deeper=0).items():
        for level in levels:
            place = " ".join(str(step) for step in level.path(output_format="list") if isinstance(step, str))
            old = "none" if kind.endswith("added") else clip(str(level.t1), 60)
            new = "none" if kind.endswith("removed") else clip(str(level.t2), 60)
            lines.append(f"{clip(place, 80)}: {old} -> {new}")
    return sorted(lines)[:most]


def _note(row: str, old: Mapping[str, int], new: Mapping[str, int], old_keeps: set[str], new_keeps: set[str]) -> str:
    if row not in old or row not in new:
        return "gone" if row in old else "new"
    gained, lost = _parameters(row, new_keeps - old_keeps), _parameters(row, old_keeps - new_keeps)
    phrases = [
        f"{verb} parameter{'s' * (len(names) > 1)}: {listing(names, 3)}"
        for verb, names in (("lost", lost), ("new", gained))
        if names
    ]
    return "; ".join(phrases)


def _parameters(tool: str, keeps: Iterable[str]) -> list[str]:
    inside = (keep[len(tool) + 1 : -1] for keep in keeps if keep.startswith(f"{tool}(") and keep.endswith(")"))
    return sorted(filter(None, inside))
