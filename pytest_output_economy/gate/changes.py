"""Find how one surface differs from the base in ways that take a waiver (rule 2 of docs/how-it-works.md)."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from ..metrics.loss import Loss
from ..metrics.table import CEILINGS
from .entry import Entry, figure, is_workflow
from .losses import falls, keeps_gone, named_losses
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
    #: If the bytes of a tool list or a context `grew`: those of each tool or file that grew, before and after.
    parts: Mapping[str, Span] = {}
    #: If the lines of a context `grew`: whether the files whose bytes grew hold all the new lines.
    within_parts: bool = False

    @property
    def is_loss(self) -> bool:
        return self.kind != "grew"


def compare(base: Entry, head: Entry, ceilings_only: bool = False) -> Iterator[Change]:
    """Yield each change from `base` to `head`, or with `ceilings_only` just the growth.

    If one entry is of version 1, the other is counted as that version would have counted it.
    """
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
    redefined = tuple(_redefined(base, head))
    if redefined:
        yield Change("redefined", names=redefined)


def dropped(losses: list[Loss]) -> Change:
    """Return the change that stands for these losses."""
    return Change("dropped", names=tuple(dict.fromkeys(loss.key for loss in losses)), losses=tuple(losses))


def _rises(base: Entry, head: Entry) -> Iterator[Change]:
    for metric in CEILINGS:
        before, after = figure(base, metric), figure(head, metric)
        if after <= before:
            continue
        if metric == "bytes":
            if not (is_workflow(base) and is_workflow(head)):  # A workflow's steps have ceilings of their own.
                yield Change("grew", metric, before, after, parts=_parts_to_waive(base, head))
        elif metric == "lines":
            new_lines = after - before
            saving = base["bytes"] - head["bytes"]
            if saving < BYTES_PER_FREE_LINE * new_lines:
                within_parts = new_lines_in(_parts_to_waive(base, head), base, head) >= new_lines
                yield Change("grew", metric, before, after, within_parts=within_parts)
        else:
            yield Change("grew", metric, before, after)


def new_lines_in(files: Iterable[str], base: Entry, head: Entry) -> int:
    """Return how many lines these files of a context have gained together."""
    lines = 0
    for name in files:
        lines += head["parts"][name].get("lines", 0) - base["parts"].get(name, {}).get("lines", 0)
    return lines


def part_sizes(base: Entry, head: Entry) -> dict[str, Span]:
    """Return the bytes of each of the head's tools or files, at the base and now. A new one starts from 0."""
    at_base = base.get("shape", {})
    sizes = {}
    for name, size in head.get("shape", {}).items():
        sizes[name] = (at_base.get(name, 0), size)
    return sizes


def grown_parts(base: Entry, head: Entry) -> dict[str, Span]:
    """Return the `part_sizes` of the tools or files that are larger than at the base."""
    grown = {}
    for name, (before, after) in part_sizes(base, head).items():
        if after > before:
            grown[name] = (before, after)
    return grown


def _parts_to_waive(base: Entry, head: Entry) -> dict[str, Span]:
    """Growth can be waived part by part only if both sides have parts, and nothing outside them grew."""
    if "parts" not in base or "parts" not in head:
        return {}
    if head.get("other_bytes", 0) > base.get("other_bytes", 0):
        return {}
    return grown_parts(base, head)


def _redefined(base: Entry, head: Entry) -> Iterator[str]:
    old, new = base.get("definition", {}), head.get("definition", {})
    if old == new:
        return
    for key in sorted(old.keys() | new.keys()):
        if key != "keep" and old.get(key) != new.get(key):
            yield key
    old_keep, new_keep = old.get("keep", {}), new.get("keep", {})
    gone: set[str] = set()
    for keep in keeps_gone(base, head):
        gone.update(_spellings(keep))
    for name, selector in old_keep.items():
        # A keep that went together with its selector is already a drop, and needs no second waiver.
        is_dropped = name in gone and name not in new_keep
        if new_keep.get(name) != selector and not is_dropped:
            yield f"keep {name}"
    # Adding a keep is free, unless it takes the name of a recovery field that has gone, and so hides the loss.
    newly_selector_only = _selector_only(head) - _selector_only(base)
    for keep in sorted(newly_selector_only.intersection(base.get("keeps", ()))):
        if old_keep.keys().isdisjoint(_spellings(keep)):
            yield f"keep {keep}"


def _spellings(keep: str) -> tuple[str, str]:
    """Return the name of a keep with its channel, and without."""
    return keep, keep.partition(":")[2]


def _selector_only(entry: Entry) -> set[str]:
    return {*entry.get("selector_only_keeps", ()), *entry.get("stand_ins", ())}
