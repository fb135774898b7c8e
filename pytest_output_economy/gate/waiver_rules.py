"""Decide which waivers allow each change of one surface (rule 3 of docs/how-it-works.md)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..metrics.table import METRICS
from ..metrics.words import is_halved
from .changes import BYTES_PER_FREE_LINE, Change, compare, dropped, grown_parts, new_lines_in, part_sizes
from .entry import Entry
from .losses import has_fallen, is_within, keeps_gone
from .waiver_files import Span, Waiver


class Leeway(NamedTuple):
    """How a surface is judged. The usual way, on a branch, has none of these set."""

    #: The push has already merged, so a later commit may have undone some of what a waiver allows.
    merged: bool = False
    #: Several commits of that push changed the surface. Each passed alone, so their sum must pass too.
    repeatedly: bool = False
    #: The base is the branch's own first baseline, so only growth is judged.
    ceilings_only: bool = False


def judge_changes(base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway) -> list[Change]:
    """Return each change from `base` to `head`, with those of the surface's unspent `waivers` that allow it."""
    changes: list[Change] = []
    for change in compare(base, head, leeway.ceilings_only):
        if change.kind == "dropped":
            changes += _judge_drops(change, base, head, waivers, leeway)
        elif change.kind == "grew":
            changes.append(_judge_growth(change, base, head, waivers, leeway))
        elif change.metric == "words" and leeway.repeatedly:
            continue  # Several commits may each cut under half of the words, and over half together.
        else:
            changes.append(apply_waivers(change, waivers, leeway.merged))
    return changes


def apply_waivers(change: Change, waivers: Sequence[Waiver], merged: bool) -> Change:
    """Return the change with the `waivers` that allow it, or else with those that name it but have other figures.

    `merged` is as in `Leeway`.
    """
    if not waivers:
        return change
    if change.kind == "redefined":
        return replace(change, waivers=tuple(waiver for waiver in waivers if waiver.redefined))

    spans = []
    inexact = []
    for waiver in waivers:
        if change.metric in waiver.spans:
            spans.append((waiver.spans[change.metric], waiver))
            inexact.append(waiver)
    chain = _whole_chain(change, spans, merged)
    if chain:
        return replace(change, waivers=tuple(chain))

    if change.parts:
        waived_parts, used = _waived_parts(change.parts, waivers, merged)
        if used and change.after - change.before <= _total_rise(waived_parts.values()):
            return replace(change, waivers=tuple(used))
        unwaived_parts = change.parts.keys() - waived_parts.keys()
        inexact += [waiver for waiver in waivers if not unwaived_parts.isdisjoint(waiver.parts)]
    return replace(change, inexact=tuple(inexact))


def follow_chain(move: Span, spans: Iterable[tuple[Span, Waiver]], merged: bool) -> tuple[int, list[Waiver]]:
    """Follow waivers from the start of `move` with no gap. Return the figure that they reach, and those waivers.

    `spans` has each waiver after its `from` and `to`. One that goes past the end of the move is not used, unless the
    push has `merged`.
    """
    before, after = move
    sign = 1 if after > before else -1  # With its figures negated, a fall is followed like a rise.
    goal = sign * after
    steps = []
    for (start, end), waiver in spans:
        if merged or sign * end <= goal:
            steps.append((sign * start, sign * end, waiver))

    reached = sign * before
    chain = []
    while reached < goal:
        furthest, best = reached, None
        for start, end, waiver in steps:
            if start <= reached and end > furthest:
                furthest, best = end, waiver
        if best is None:
            break
        reached = furthest
        chain.append(best)
    return sign * min(reached, goal), chain


def _whole_chain(change: Change, spans: list[tuple[Span, Waiver]], merged: bool) -> list[Waiver]:
    """Return the waivers that lead all the way from the base's figure to the head's, or none."""
    if METRICS[change.metric].role == "rough floor":
        return _rough_chain(change, spans)
    reached, chain = follow_chain((change.before, change.after), spans, merged)
    if reached != change.after:
        return []
    return chain


def _rough_chain(change: Change, spans: list[tuple[Span, Waiver]]) -> list[Waiver]:
    """A rough count can move by itself, so its waiver need only be within a factor of two of the true figures."""
    reached = change.before
    chain = []
    highest_end_first = sorted(spans, key=lambda span: -span[0][1])
    for (start, end), waiver in highest_end_first:
        leaves_gap = is_halved(reached, start)
        overshoots = is_halved(change.after, end)
        if end < reached and not leaves_gap and not overshoots:
            reached = end
            chain.append(waiver)
    if has_fallen(change.metric, reached, change.after):
        return []
    return chain


def _waived_parts(
    moves: Mapping[str, Span], waivers: Sequence[Waiver], merged: bool
) -> tuple[dict[str, Span], list[Waiver]]:
    """Return those of the parts' `moves` that are waived in full, and the waivers that do it."""
    spans: dict[str, list[tuple[Span, Waiver]]] = {}
    for waiver in waivers:
        for name, span in waiver.parts.items():
            spans.setdefault(name, []).append((span, waiver))
    waived = {}
    used = {}  # By `id`, since a waiver cannot be hashed.
    for name, (before, after) in moves.items():
        reached, chain = follow_chain((before, after), spans.get(name, ()), merged)
        if reached == after:
            waived[name] = (before, after)
            for waiver in chain:
                used[id(waiver)] = waiver
    return waived, list(used.values())


def _judge_growth(change: Change, base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway) -> Change:
    """Growth that has no waiver of its own may still be allowed by the surface's waivers of size, taken together."""
    change = apply_waivers(change, waivers, leeway.merged)
    if change.waivers:
        return change
    size_waivers = tuple(filter(_is_about_size, waivers))
    if not size_waivers:
        return change
    if change.metric == "bytes" and leeway.repeatedly and "parts" in head:
        is_allowed = change.after - change.before <= _waived_rise(waivers, "bytes")
    elif change.metric == "lines":
        is_allowed = _are_new_lines_allowed(change.after - change.before, base, head, waivers, leeway)
    else:
        is_allowed = False
    if is_allowed:
        return replace(change, waivers=size_waivers, inexact=())
    return change


def _is_about_size(waiver: Waiver) -> bool:
    return bool(waiver.parts) or "bytes" in waiver.spans or "lines" in waiver.spans


def _are_new_lines_allowed(new_lines: int, base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway) -> bool:
    """Whether each new line is waived, or is paid for by what the surface saves apart from its waived growth."""
    has_parts = "parts" in base and "parts" in head
    if not has_parts and not leeway.repeatedly:
        return False
    waived_bytes = 0
    if leeway.repeatedly:
        waived_bytes = _waived_rise(waivers, "bytes")
        new_lines -= _waived_rise(waivers, "lines")
    if has_parts:
        # The waiver of a file's bytes covers its lines, or two changes to different files could not both merge.
        files = _waived_files(base, head, waivers, leeway)
        new_lines -= new_lines_in(files, base, head)
        waived_bytes = max(waived_bytes, _total_rise(files.values()))
    saving = base["bytes"] + waived_bytes - head["bytes"]
    return new_lines <= 0 or saving >= BYTES_PER_FREE_LINE * new_lines


def _waived_files(base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway) -> dict[str, Span]:
    """Return the bytes, before and after, of each file whose growth is waived."""
    if not leeway.repeatedly:
        files, _ = _waived_parts(grown_parts(base, head), waivers, leeway.merged)
        return files
    sizes = part_sizes(base, head)
    files = {}
    for waiver in waivers:
        for name in waiver.parts:
            if name in sizes:
                files[name] = sizes[name]
    return files


def _waived_rise(waivers: Sequence[Waiver], metric: str) -> int:
    """Return the sum of the rises of a metric that the waivers allow. Those of parts count as bytes."""
    rise = 0
    for waiver in waivers:
        spans = [waiver.spans.get(metric, (0, 0))]
        if metric == "bytes":
            spans += waiver.parts.values()
        for start, end in spans:
            rise += max(end - start, 0)
    return rise


def _total_rise(moves: Iterable[Span]) -> int:
    return sum(after - before for before, after in moves)


def _judge_drops(change: Change, base: Entry, head: Entry, waivers: Sequence[Waiver], leeway: Leeway) -> list[Change]:
    """Return the losses that no waiver lists as one change, and those that are waived as another."""
    losses = list(change.losses)
    if leeway.repeatedly:
        losses = [loss for loss in losses if not loss.halved]
    lost = {loss.key for loss in losses}
    may_be_listed = set(lost)
    if "version" in base:
        # A keep may leave one channel of a result without being a loss. A waiver that lists it is still exact.
        may_be_listed |= keeps_gone(base, head)

    used = []
    inexact = []
    waived_keys: set[str] = set()
    for waiver in waivers:
        listed = _keys_listed(waiver, lost, leeway)
        if not listed:
            continue
        if leeway.merged or _lists_only(waiver, may_be_listed):
            used.append(waiver)
            waived_keys |= listed
        else:
            inexact.append(waiver)

    unwaived = [loss for loss in losses if loss.key not in waived_keys]
    waived = [loss for loss in losses if loss.key in waived_keys]
    changes = []
    if unwaived:
        changes.append(replace(dropped(unwaived), inexact=tuple(inexact)))
    if waived:
        changes.append(replace(dropped(waived), waivers=tuple(used)))
    return changes


def _lists_only(waiver: Waiver, keys: set[str]) -> bool:
    """Whether each of a waiver's drops is one of the `keys`, or belongs to a tool or parameter that is."""
    return all(key in keys or _is_within_any(key, keys) for key in waiver.drops)


def _keys_listed(waiver: Waiver, lost: set[str], leeway: Leeway) -> set[str]:
    """Return the `lost` keys that a waiver lists."""
    if not leeway.repeatedly:
        return lost.intersection(waiver.drops)
    # A later commit may have undone some of the loss. So the figure in a key may differ from the waiver's, and the
    # waiver of a whole tool or parameter covers any loss within it.
    subjects = set(map(_without_figure, waiver.drops))
    tools_and_parameters = [key for key in waiver.drops if key.endswith(")")]
    listed = set()
    for key in lost:
        if _without_figure(key) in subjects or _is_within_any(key, tools_and_parameters):
            listed.add(key)
    return listed


def _without_figure(key: str) -> str:
    return key.partition(": ")[0]


def _is_within_any(key: str, broader_keys: Iterable[str]) -> bool:
    return any(is_within(key, broader) for broader in broader_keys)
