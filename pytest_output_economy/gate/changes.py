"""Rule 2 for one surface: how it differs from the base in ways that take a waiver."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from ..metrics.loss import Loss
from ..metrics.table import CEILINGS
from .entry import Entry, figure, is_workflow
from .losses import falls, named_losses
from .staleness import as_version_1
from .waiver_files import Span, Waiver

#: About one token. A change that saves this much for each new line may add lines freely.
BYTES_PER_FREE_LINE = 4


class Change(Struct, frozen=True):
    """A difference from the base that takes a waiver.

    `grew` and `fell` have a metric and its figures. `names` has the keys of what was `dropped`, the parts of the
    definition that were `redefined`, or the name that a surface was `renamed` from.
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
    #: What was `dropped`, with the words for each.
    losses: tuple[Loss, ...] = ()
    #: The one view of an MCP result in which a figure `fell`, if it is not both.
    view: str = ""
    #: Where a surface that has parts `grew`: the bytes of each part that rose.
    parts: Mapping[str, Span] = {}
    #: Where its `lines` grew: whether all of that is in those parts.
    within_parts: bool = False

    @property
    def is_loss(self) -> bool:
        return self.kind != "grew"


def compare(base: Entry, head: Entry, ceilings_only: bool = False) -> Iterator[Change]:
    """Yield each change from `base` to `head`. Against a version 1 base, the head is counted as that version did."""
    if "version" in head and "version" not in base:
        head = as_version_1(head, like=base)
    elif "version" in base and "version" not in head:
        base = as_version_1(base, like=head)
    yield from _rises(base, head)
    if ceilings_only:
        return
    for fall in falls(base, head):
        yield Change("fell", fall.metric, fall.before, fall.after, view=fall.view)
    losses = named_losses(base, head)
    if losses:
        yield dropped(losses)
    if parts := tuple(_redefined(base, head)):
        yield Change("redefined", names=parts)


def dropped(losses: list[Loss]) -> Change:
    """Return the change that stands for these losses."""
    return Change("dropped", names=tuple(dict.fromkeys(loss.key for loss in losses)), losses=tuple(losses))


def _rises(base: Entry, head: Entry) -> Iterator[Change]:
    saving = base["bytes"] - head["bytes"]
    for metric in CEILINGS:
        before, after = figure(base, metric), figure(head, metric)
        if after <= before or (metric == "bytes" and is_workflow(base) and is_workflow(head)):
            continue
        if metric == "lines" and saving >= BYTES_PER_FREE_LINE * (after - before):
            continue
        if metric == "lines" and (risen := _risen_parts(base, head)):
            yield Change("grew", metric, before, after, within_parts=new_lines_in(risen, base, head) >= after - before)
        else:
            yield Change("grew", metric, before, after, parts=_risen_parts(base, head) if metric == "bytes" else {})


def new_lines_in(files: Iterable[str], base: Entry, head: Entry) -> int:
    """Return how many lines these files of a context have gained together."""
    lines = 0
    for name in files:
        lines += head["parts"][name].get("lines", 0) - base["parts"].get(name, {}).get("lines", 0)
    return lines


def _risen_parts(base: Entry, head: Entry) -> dict[str, Span]:
    if "parts" not in base or "parts" not in head or head.get("other_bytes", 0) > base.get("other_bytes", 0):
        return {}
    old = base.get("shape", {})
    return {name: (old.get(name, 0), size) for name, size in head.get("shape", {}).items() if size > old.get(name, 0)}


def _redefined(base: Entry, head: Entry) -> Iterator[str]:
    old, new = base.get("definition", {}), head.get("definition", {})
    if old == new:
        return
    for key in sorted(old.keys() | new.keys()):
        if key != "keep" and old.get(key) != new.get(key):
            yield key
    old_keep, new_keep = old.get("keep", {}), new.get("keep", {})
    gone: set[str] = set()
    for keep in set(base.get("keeps", ())).difference(head.get("keeps", ())):
        gone.update(_spellings(keep))
    for name, selector in old_keep.items():
        # A keep that goes with its selector is a drop, and one waiver field is enough for it.
        if new_keep.get(name) != selector and (name in new_keep or name not in gone):
            yield f"keep {name}"
    # Adding a keep is free, unless it takes the name of a recovery field that has gone, and so hides the loss.
    for keep in sorted(_selector_only(head).intersection(base.get("keeps", ())) - _selector_only(base)):
        if old_keep.keys().isdisjoint(_spellings(keep)):
            yield f"keep {keep}"


def _spellings(keep: str) -> tuple[str, str]:
    """Return the name of a keep with its channel, and without."""
    return keep, keep.partition(":")[2]


def _selector_only(entry: Entry) -> set[str]:
    return {*entry.get("selector_only_keeps", ()), *entry.get("stand_ins", ())}
