"""Draft the waivers of one surface. A committed waiver is never deleted: it is chained on to, or corrected."""

from dataclasses import replace
from typing import Any

from .changes import Change
from .waiver_files import Span, Waiver
from .waiver_rules import follow_chain


class SurfaceDraft:
    """`committed` are the unspent waivers of the surface that HEAD holds."""

    def __init__(self, surface: str, variant: str | None, committed: list[Waiver]) -> None:
        self._blank = Waiver(surface, "", variant=variant)
        self._committed = committed
        self._corrected = list(committed)
        self._by_parts = False
        self.waivers: list[Waiver] = []

    @property
    def corrections(self) -> list[tuple[Waiver, Waiver]]:
        """Each committed waiver that allowed too much, with what it becomes."""
        return [(old, new) for old, new in zip(self._committed, self._corrected, strict=True) if new is not old]

    def cover(self, change: Change, reason: str) -> None:
        """Add what a change needs beyond the committed waivers."""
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
        """Only the step itself is kept: any figures are written anew, under the new name."""
        for step in change.waivers:
            if step not in self._committed:
                self.waivers.append(Waiver(step.surface, step.reason, renamed_to=step.renamed_to, variant=step.variant))

    def _cover_drops(self, change: Change, reason: str) -> None:
        for waiver in change.inexact:
            if waiver in self._committed:
                index = self._committed.index(waiver)
                still_lost = tuple(key for key in waiver.drops if key in change.names)
                self._corrected[index] = replace(self._corrected[index], drops=still_lost)
        listed = {key for waiver in self._corrected for key in waiver.drops}
        if needed := set(change.names) - listed:
            self._add(reason, drops=tuple(sorted(needed)))

    def _cover_move(self, table: str, key: str, move: Span, reason: str) -> None:
        """Cover the move of one metric or part. `table` is the field of a waiver that holds such spans."""
        spans = [(getattr(each, table)[key], each) for each in self._corrected if key in getattr(each, table)]
        reached, _ = follow_chain(move, spans, merged=False)
        if reached == move[1]:
            return
        for (start, end), waiver in spans:
            overshoots = start <= reached < move[1] < end or start >= reached > move[1] > end
            if overshoots:
                corrected: dict[str, Any] = {table: {**getattr(waiver, table), key: (start, move[1])}}
                self._corrected[self._corrected.index(waiver)] = replace(waiver, **corrected)
                return
        self._add(reason, **{table: {key: (reached, move[1])}})

    def _add(self, reason: str, **fields: Any) -> None:
        """Put the fields in the waiver that has this reason. The two views of a result may each need their own."""
        for index, waiver in enumerate(self.waivers):
            is_free = waiver.spans.keys().isdisjoint(fields.get("spans", ()))
            if waiver.reason == reason and is_free and not waiver.renamed_to:
                self.waivers[index] = _joined(waiver, fields)
                return
        self.waivers.append(replace(self._blank, reason=reason, **fields))


def _joined(waiver: Waiver, fields: dict[str, Any]) -> Waiver:
    joined = dict(fields)
    joined["spans"] = {**waiver.spans, **fields.get("spans", {})}
    joined["parts"] = {**waiver.parts, **fields.get("parts", {})}
    joined["drops"] = tuple(sorted({*waiver.drops, *fields.get("drops", ())}))
    return replace(waiver, **joined)
