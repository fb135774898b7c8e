"""The lines that explain one surface, below its phrases. Every format shows the same ones."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..diffs import changed_runs
from ..errors import OutputEconomyError
from ..gate.changes import Change
from ..gate.entry import THIS_PLATFORM, Entry
from ..gate.verdict import Finding, Verdict
from ..wording import clip, count, first, listing, movement
from .phrases import differences, gravest_first, is_said_in_full, loss_phrases, waived_mark
from .shifts import SamplePair, paired_sections, shift_lines, shifts

_MOST_LOSSES = 8
_MOST_SHIFTS = 5
_CONTEXT_LINES = 2


def detail_lines(
    verdict: Verdict, finding: Finding, samples: SamplePair | None, extras: Mapping[str, Any], verbose: bool
) -> Iterator[str]:
    """Yield what the surface of `finding` lost, where its bytes moved, and what else the run knows.

    `samples` has its text at the base and now, if there is any. `extras` is what its record holds beyond the entry.
    `verbose` leaves nothing out.
    """
    base, head = finding.base, finding.head
    yield from _loss_lines(finding, verbose)
    if base and head:
        if any(change.kind == "redefined" for change in finding.changes):
            yield from differences(base.get("definition", {}), head.get("definition", {}), most=2)
        most_shifts = len(head.get("shape", ())) + 50 if verbose else _MOST_SHIFTS
        yield from shift_lines(shifts(base, head, samples, most_shifts))
    for change in finding.violations:
        if change.inexact:
            yield _inexact_line(change)
            break
    yield from _size_lines(verdict, finding, samples, extras)
    has_grown = any(change.kind == "grew" for change in finding.changes)
    if extras.get("hint") and (base is None or has_grown):
        yield f"hint: {clip(extras['hint'], 300)}"
    if finding.violations:
        note = platform_note(base, head)
        if note:
            yield note


def platform_note(stored: Entry | None, head: Entry | None) -> str:
    """Return a sentence if the `stored` entry and the `head` were recorded under different Pythons or systems."""
    if stored is None or head is None:
        return ""
    pairs: list[tuple[Mapping[str, Any], Mapping[str, Any]]] = [(stored, head)]
    for name, part in stored.get("parts", {}).items():
        if name in head.get("parts", ()):
            pairs.append((part, head["parts"][name]))
    for old, new in pairs:
        then = old.get("recorded_on")
        now = new.get("recorded_on", THIS_PLATFORM)
        if then and then != now:
            return (
                f"It was recorded under {clip(then, 40)}, and now under {clip(now, 40)}. If that is the cause, "
                "give each its own baseline with --output-economy-variant=NAME."
            )
    return ""


def whole_diff(samples: SamplePair) -> Iterator[tuple[str, str]]:
    """Yield each line of a diff of the two `samples`, after its mark: `+`, `-`, a space, or `@` for a heading."""
    for name, old_section, new_section in paired_sections(samples):
        old = old_section.body.split("\n") if old_section else []
        new = new_section.body.split("\n") if new_section else []
        yield from _section_diff(name, old, new)


def _section_diff(name: str, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    runs = list(changed_runs(old, new))
    shown_up_to = 0
    for index, (removed, added) in enumerate(runs):
        start = max(added.start - _CONTEXT_LINES, shown_up_to)
        if index == 0 or start != shown_up_to:
            yield "@", f"{name} line {start + 1:,}".strip()
        shown_up_to = min(added.stop + _CONTEXT_LINES, len(new))
        if index + 1 < len(runs):
            _, next_added = runs[index + 1]
            shown_up_to = min(shown_up_to, next_added.start)
        yield from _marked(" ", new[start : added.start])
        yield from _marked("-", old[removed.start : removed.stop])
        yield from _marked("+", new[added.start : added.stop])
        yield from _marked(" ", new[added.stop : shown_up_to])


def _marked(mark: str, lines: list[str]) -> list[tuple[str, str]]:
    return [(mark, line) for line in lines]


def _loss_lines(finding: Finding, verbose: bool) -> Iterator[str]:
    for change in gravest_first(finding.changes):
        if is_said_in_full(change):
            continue
        mark = waived_mark(change, finding)
        lines = [phrase + mark for phrase in loss_phrases(change.losses)]
        if not verbose:
            lines = first(lines, _MOST_LOSSES)
        yield from lines


def _inexact_line(change: Change) -> str:
    """Say why the last waiver that names a change does not allow it."""
    waiver = change.inexact[-1]
    if not change.metric:
        return f"{waiver.file} drops {listing(waiver.drops)}, but a waiver must list exactly what goes"
    if change.metric in waiver.spans:
        key = change.metric
        start, end = waiver.spans[key]
        before, after = change.before, change.after
    else:
        name = next(name for name in waiver.parts if name in change.parts and waiver.parts[name] != change.parts[name])
        key = f"parts.{clip(name, 80)}"
        start, end = waiver.parts[name]
        before, after = change.parts[name]
    exact = f"{key} = {{ from = {before}, to = {after} }}"
    return f"{waiver.file} allows {start:,} -> {end:,}, but a waiver is exact: {exact}"


def _size_lines(
    verdict: Verdict, finding: Finding, samples: SamplePair | None, extras: Mapping[str, Any]
) -> Iterator[str]:
    tokens = _token_movement(verdict, samples) if samples else None
    if tokens:
        yield tokens
    elif "tokens" in extras:
        yield f"now {count(extras['tokens'], 'token')} ({clip(extras.get('tokenizer', 'unnamed tokenizer'))})"
    if samples and samples[0].kind == samples[1].kind == "tools":
        from ..hosts.tool_lists import tool_list_sizes

        old, new = tool_list_sizes(samples[0].text), tool_list_sizes(samples[1].text)
        yield f"up front, where a host defers tools: {movement('bytes', old['up_front'], new['up_front'])}"
        yield f"once loaded: {movement('bytes', old['loaded'], new['loaded'])}"
    elif "shown_bytes" in extras and finding.head and extras["shown_bytes"] != finding.head["bytes"]:
        yield f"{count(extras['shown_bytes'], 'byte')} in names, descriptions and input schemas"


def _token_movement(verdict: Verdict, samples: SamplePair) -> str | None:
    from ..metrics.tokens import report_tokenizer

    try:
        tokenizer = report_tokenizer(verdict.settings)
        if tokenizer is None:
            return None
        return movement(f"{tokenizer.name} tokens", tokenizer.count(samples[0].text), tokenizer.count(samples[1].text))
    except OutputEconomyError:
        return None  # A count that only explains must not stop the report.
