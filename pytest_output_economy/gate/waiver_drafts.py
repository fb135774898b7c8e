"""Draft the waivers of one surface. A committed waiver is never deleted: it is chained on to, or corrected."""

from dataclasses import replace
from typing import Any, Literal

from .changes import Change
from .waiver_files import Span, Waiver
from .waiver_rules import follow_chain


class SurfaceDraft:
    """The waivers that one surface needs: `waivers` has the new ones, and `corrections` the edits to committed ones.

    `variant` is that of the baseline. `committed` has the surface's unspent waivers that HEAD holds.
    """

    def __init__(self, surface: str, variant: str | None, committed: list[Waiver]) -> None:
        self._blank = Waiver(surface, "", variant=variant)
        self._committed = committed
        self._corrected = list(committed)
        self._by_parts = False
        self.waivers: list[Waiver] = []

    @property
    def corrections(self) -> list[tuple[Waiver, Waiver]]:
        """Each committed waiver that allowed too much, with what it becomes."""
        corrections = []
        for old, new in zip(self._committed, self._corrected, strict=True):
            if new is not old:
                corrections.append((old, new))
        return corrections

    def cover(self, change: Change, reason: str) -> None:
        """Add what `change` needs beyond the committed waivers. A new waiver gets this `reason`."""
        if change.waivers and all(waiver in self._committed for waiver in change.waivers):
            return
        if change.kind == "renamed":
            self._cover_rename(change)
        elif change.kind == "dropped":
            self._cover_drops(change, reason)
        elif change.kind in ("removed", "redefined"):
            if not any(getattr(waiver, change.kind) for waiver in self._committed):
                self._add(reason, **{change.kind: True})
        elif change.parts and not any("bytes" in waiver.spans for waiver in self._committed):
            for name, move in change.parts.items():
                self._cover_move("parts", name, move, reason)
            self._by_parts = True
        elif change.metric == "lines" and self._by_parts and change.within_parts:
            return  # The waiver of a file's bytes covers its lines.
        else:
            self._cover_move("spans", change.metric, (change.before, change.after), reason)

    def _cover_rename(self, change: Change) -> None:
        """Copy each rename without its figures, which are written anew under the new name."""
        for step in change.waivers:
            if step not in self._committed:
                self.waivers.append(Waiver(step.surface, step.reason, renamed_to=step.renamed_to, variant=step.variant))

    def _cover_drops(self, change: Change, reason: str) -> None:
        for waiver in change.inexact:
            if waiver in self._committed:
                index = self._committed.index(waiver)
                still_lost = tuple(key for key in waiver.drops if key in change.names)
                self._corrected[index] = replace(self._corrected[index], drops=still_lost)
        listed: set[str] = set()
        for waiver in self._corrected:
            listed.update(waiver.drops)
        needed = set(change.names) - listed
        if needed:
            self._add(reason, drops=tuple(sorted(needed)))

    def _cover_move(self, field: Literal["spans", "parts"], key: str, move: Span, reason: str) -> None:
        """Cover the `move` of the metric or part `key`. `field` is where a waiver holds the figures for that key."""
        spans = []
        for waiver in self._corrected:
            if key in getattr(waiver, field):
                spans.append((getattr(waiver, field)[key], waiver))
        _, goal = move
        reached, _ = follow_chain(move, spans, merged=False)
        if reached == goal:
            return
        for (start, end), waiver in spans:
            rises_too_far = start <= reached < goal < end
            falls_too_far = start >= reached > goal > end
            if rises_too_far or falls_too_far:
                corrected: dict[str, Any] = {field: {**getattr(waiver, field), key: (start, goal)}}
                self._corrected[self._corrected.index(waiver)] = replace(waiver, **corrected)
                return
        self._add(reason, **{field: {key: (reached, goal)}})

    def _add(self, reason: str, **fields: Any) -> None:
        """Put the fields in a drafted waiver that has this reason, or else in a new one."""
        for index, waiver in enumerate(self.waivers):
            # A waiver holds one span for each metric, and the two views of a result may each need one.
            has_room = waiver.spans.keys().isdisjoint(fields.get("spans", ()))
            if waiver.reason == reason and has_room and not waiver.renamed_to:
                self.waivers[index] = _joined(waiver, fields)
                return
        self.waivers.append(replace(self._blank, reason=reason, **fields))


def _joined(waiver: Waiver, fields: dict[str, Any]) -> Waiver:
    joined = dict(fields)
    joined["spans"] = {**waiver.spans, **fields.get("spans", {})}
    joined["parts"] = {**waiver.parts, **fields.get("parts", {})}
    joined["drops"] = tuple(sorted({*waiver.drops, *fields.get("drops", ())}))
    return replace(waiver, **joined)
