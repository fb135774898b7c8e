"""Rules 2 and 3 for one surface: how it differs from the base, and which waivers allow that."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..metrics.table import CEILINGS, FLOORS
from .entry import Entry, figure
from .waiver_files import Waiver


class Change(Struct, frozen=True):
    """A difference from the base that takes a waiver.

    `grew` and `fell` have a metric and its figures. `names` has the keeps `dropped`, the parts `redefined`, or the
    name that a surface was `renamed` from.
    """

    kind: Literal["grew", "fell", "dropped", "redefined", "removed", "renamed"]
    metric: str = ""
    before: int = 0
    after: int = 0
    names: tuple[str, ...] = ()
    #: The waivers that allow it; none means that it fails.
    waivers: tuple[Waiver, ...] = ()
    #: Unspent waivers that are about this change but have other figures.
    inexact: tuple[Waiver, ...] = ()

    @property
    def is_loss(self) -> bool:
        return self.kind != "grew"


def compare(base: Entry, head: Entry, ceilings_only: bool = False) -> Iterator[Change]:
    is_whole_workflow = base.get("definition", {}).get("workflow") and head.get("definition", {}).get("workflow")
    size = "bytes" if base["bytes"] else "media"  # An output that is only an image can vanish too.
    for metric in CEILINGS:
        before, after = figure(base, metric), figure(head, metric)
        if metric == "bytes" and is_whole_workflow:
            continue
        if after > before:
            yield Change("grew", metric, before, after)
        elif metric == size and before > after == 0 == head["bytes"] and not ceilings_only:
            yield Change("fell", metric, before, after)
    if ceilings_only:
        return
    for metric in FLOORS:
        if figure(head, metric) < figure(base, metric):
            yield Change("fell", metric, figure(base, metric), figure(head, metric))
    if lost := set(base.get("keeps", ())).difference(head.get("keeps", ())):
        yield Change("dropped", names=tuple(sorted(lost)))
    if parts := tuple(_redefined(base, head, lost)):
        yield Change("redefined", names=parts)


def apply_waivers(change: Change, waivers: Sequence[Waiver], merged: bool) -> Change:
    """Return the change with the unspent `waivers` of its surface that allow it, or that fail to."""
    if not waivers:
        return change
    if change.kind == "redefined":
        return replace(change, waivers=tuple(waiver for waiver in waivers if waiver.redefined))
    if change.kind == "dropped":
        lost = set(change.names)
        about = [waiver for waiver in waivers if lost.intersection(waiver.drops)]
        used = [waiver for waiver in about if merged or lost.issuperset(waiver.drops)]
        allowed = lost <= {name for waiver in used for name in waiver.drops}
    else:
        about = [waiver for waiver in waivers if change.metric in waiver.spans]
        used = _chain(change, about, merged)
        allowed = bool(used)
    if allowed:
        return replace(change, waivers=tuple(used))
    return replace(change, inexact=tuple(about)) if about else change


def _chain(change: Change, waivers: Sequence[Waiver], merged: bool) -> list[Waiver]:
    """Return waivers that cover the move with no gap and end on the new figure, or none."""
    sign = 1 if change.after > change.before else -1  # A fall is a rise of the negated figures.
    reached, goal = sign * change.before, sign * change.after
    spans = [
        (sign * waiver.spans[change.metric][0], sign * waiver.spans[change.metric][1], waiver) for waiver in waivers
    ]
    chain = []
    while reached < goal:
        onward = [(end, waiver) for start, end, waiver in spans if start <= reached < end and (merged or end <= goal)]
        if not onward:
            return []
        reached, waiver = max(onward, key=lambda step: step[0])
        chain.append(waiver)
    return chain


def _redefined(base: Entry, head: Entry, lost: set[str]) -> Iterator[str]:
    old, new = base.get("definition", {}), head.get("definition", {})
    if old == new:
        return
    yield from (key for key in sorted(old.keys() | new.keys()) if key != "keep" and old.get(key) != new.get(key))
    old_keep, new_keep = old.get("keep", {}), new.get("keep", {})
    dropped = {name for keep in lost for name in (keep, keep.partition(":")[2])}
    for name, selector in old_keep.items():
        # A keep that goes with its selector is a drop, and one waiver field is enough for it.
        if new_keep.get(name) != selector and (name in new_keep or name not in dropped):
            yield f"keep {name}"
    # Adding a keep is free, unless it takes the name of a recovery field that has gone, and so hides the loss.
    for keep in (
        set(head.get("stand_ins", ())).intersection(base.get("keeps", ())).difference(base.get("stand_ins", ()))
    ):
        if not old_keep.keys() & {keep, keep.partition(":")[2]}:
            yield f"keep {keep}"
