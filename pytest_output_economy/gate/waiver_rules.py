"""Rule 3 for one surface: which waivers allow each of its changes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..metrics.table import METRICS
from ..metrics.words import is_halved
from .changes import BYTES_PER_FREE_LINE, Change, compare, dropped, new_lines_in
from .entry import Entry
from .losses import has_fallen, is_within
from .waiver_files import Span, Waiver


class Leeway(NamedTuple):
    """How a surface is judged. The usual way, on a branch, has none of these set."""

    #: The push has already merged, so a later commit may have undone some of what a waiver allows.
    merged: bool = False
    #: Several commits of that push changed the surface. Each passed alone, so their sum must pass too.
    repeatedly: bool = False
    ceilings_only: bool = False


def judge_changes(base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway) -> list[Change]:
    """Return each change from `base` to `head`, with those of the surface's unspent `waivers` that allow it."""
    changes: list[Change] = []
    for change in compare(base, head, leeway.ceilings_only):
        if change.kind == "dropped":
            changes += _judge_drops(change, waivers, leeway, _keeps_gone(base, head))
        elif not (leeway.repeatedly and change.metric == "words"):
            changes.append(apply_waivers(change, waivers, leeway.merged))
    for index, change in enumerate(changes):
        is_unwaived_rise = change.kind == "grew" and not change.waivers
        if is_unwaived_rise and (allowing := _allowing_in_sum(change, base, head, waivers, leeway)):
            changes[index] = replace(change, waivers=allowing, inexact=())
    return changes


def apply_waivers(change: Change, waivers: Sequence[Waiver], merged: bool) -> Change:
    """Return the change with the `waivers` that allow it, or else with those that are about it and fail to."""
    if not waivers:
        return change
    if change.kind == "redefined":
        return replace(change, waivers=tuple(waiver for waiver in waivers if waiver.redefined))
    spans = [(waiver.spans[change.metric], waiver) for waiver in waivers if change.metric in waiver.spans]
    if METRICS[change.metric].role == "rough floor":
        used = _rough_chain(change, spans)
    else:
        reached, used = follow_chain((change.before, change.after), spans, merged)
        used = used if reached == change.after else []
    about = [waiver for _, waiver in spans]
    if not used and change.parts:
        covered, used = _covered_parts(change, waivers, merged)
        uncovered_rise = change.after - change.before - sum(after - before for before, after in covered.values())
        used = used if uncovered_rise <= 0 else []
        about += [waiver for waiver in waivers if (waiver.parts.keys() & change.parts.keys()) - covered.keys()]
    return replace(change, waivers=tuple(used)) if used else replace(change, inexact=tuple(about))


def follow_chain(move: Span, spans: Iterable[tuple[Span, Waiver]], merged: bool) -> tuple[int, list[Waiver]]:
    """Follow waivers along a move with no gap, and return the figure that they reach, with those waivers.

    One that goes past the end of the move is not used, unless the push has `merged`.
    """
    sign = 1 if move[1] > move[0] else -1  # A fall is a rise of the negated figures.
    reached, goal = sign * move[0], sign * move[1]
    steps = [(sign * start, sign * end, waiver) for (start, end), waiver in spans if merged or sign * end <= goal]
    chain = []
    while reached < goal:
        onward = [(end, waiver) for start, end, waiver in steps if start <= reached < end]
        if not onward:
            break
        reached, waiver = max(onward, key=lambda step: step[0])
        chain.append(waiver)
    return sign * min(reached, goal), chain


def _rough_chain(change: Change, spans: list[tuple[Span, Waiver]]) -> list[Waiver]:
    """A rough count can move by itself, so its waiver need only be within a factor of two of the true figures."""
    reached, chain = change.before, []
    for (start, end), waiver in sorted(spans, key=lambda span: -span[0][1]):
        if not is_halved(reached, start) and end < reached and not is_halved(change.after, end):
            reached = end
            chain.append(waiver)
    return [] if has_fallen(change.metric, reached, change.after) else chain


def _covered_parts(change: Change, waivers: Sequence[Waiver], merged: bool) -> tuple[dict[str, Span], list[Waiver]]:
    """Return the parts whose whole rise is waived, and the waivers that do it."""
    spans: dict[str, list[tuple[Span, Waiver]]] = {}
    for waiver in waivers:
        for name, span in waiver.parts.items():
            spans.setdefault(name, []).append((span, waiver))
    covered, used = {}, {}
    for name, move in change.parts.items():
        reached, chain = follow_chain(move, spans.get(name, ()), merged)
        if reached == move[1]:
            covered[name] = move
            used.update({id(waiver): waiver for waiver in chain})
    return covered, list(used.values())


def _allowing_in_sum(
    change: Change, base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway
) -> tuple[Waiver, ...]:
    """Return the waivers that allow a rise of `bytes` or `lines` only once the rest of the surface is considered."""
    rise = change.after - change.before
    growth = head["bytes"] - base["bytes"]
    about_size = tuple(waiver for waiver in waivers if waiver.parts or waiver.spans.keys() & {"bytes", "lines"})
    waived_bytes = 0
    if leeway.repeatedly:
        waived_bytes = sum(_rise_of(waiver, "bytes") for waiver in waivers)
        rise -= sum(_rise_of(waiver, change.metric) for waiver in waivers)
        if change.metric == "bytes":
            return about_size if rise <= 0 and "parts" in head else ()
    if change.metric != "lines":
        return ()
    if "parts" in base and "parts" in head:
        # The waiver of a file's bytes covers its lines, or two changes to different files could not both merge.
        covered = _waived_files(base, head, waivers, leeway)
        rise -= new_lines_in(covered, base, head)
        waived_bytes = max(waived_bytes, sum(after - before for before, after in covered.values()))
    elif not leeway.repeatedly:
        return ()
    is_allowed = rise <= 0 or waived_bytes - growth >= BYTES_PER_FREE_LINE * rise
    return about_size if is_allowed else ()


def _waived_files(base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway) -> dict[str, Span]:
    old = base.get("shape", {})
    moves = {name: (old.get(name, 0), size) for name, size in head.get("shape", {}).items()}
    if leeway.repeatedly:
        return {name: moves[name] for waiver in waivers for name in waiver.parts if name in moves}
    risen = {name: move for name, move in moves.items() if move[1] > move[0]}
    return _covered_parts(Change("grew", parts=risen), waivers, leeway.merged)[0]


def _rise_of(waiver: Waiver, metric: str) -> int:
    spans = [waiver.spans.get(metric, (0, 0))]
    if metric == "bytes":
        spans += waiver.parts.values()
    return sum(max(end - start, 0) for start, end in spans)


def _keeps_gone(base: Entry, head: Entry) -> set[str]:
    """Return the keeps that left a channel. Losing one can be free, but a waiver that lists it is still exact."""
    return set(base.get("keeps", ())).difference(head.get("keeps", ())) if "version" in base else set()


def _judge_drops(change: Change, waivers: Sequence[Waiver], leeway: Leeway, also_gone: set[str]) -> list[Change]:
    """Return the losses that no waiver lists as one change, and those that are waived as another."""
    losses = [loss for loss in change.losses if not (leeway.repeatedly and loss.halved)]
    lost = {loss.key for loss in losses}
    used, inexact, waived = [], [], set()
    for waiver in waivers:
        listed = _loosely_listed(lost, waiver) if leeway.repeatedly else lost.intersection(waiver.drops)
        if not listed:
            continue
        if leeway.merged or _is_exact(waiver, lost | also_gone):
            used.append(waiver)
            waived |= listed
        else:
            inexact.append(waiver)
    changes = []
    if unwaived := [loss for loss in losses if loss.key not in waived]:
        changes.append(replace(dropped(unwaived), inexact=tuple(inexact)))
    if waived:
        changes.append(replace(dropped([loss for loss in losses if loss.key in waived]), waivers=tuple(used)))
    return changes


def _is_exact(waiver: Waiver, lost: set[str]) -> bool:
    """Whether all that a waiver drops is among the keys that are `lost`, or went with a tool or parameter that is."""
    return all(any(is_within(key, broader) for broader in lost) for key in set(waiver.drops) - lost)


def _loosely_listed(lost: set[str], waiver: Waiver) -> set[str]:
    """One commit may undo a part of another's loss, so in a sum neither a key's figure nor its extent need match."""
    subjects = {key.partition(": ")[0] for key in waiver.drops}
    wholes = [key for key in waiver.drops if key.endswith(")")]
    return {key for key in lost if key.partition(": ")[0] in subjects or any(is_within(key, each) for each in wholes)}
