"""The lines that explain one surface, below its phrases. Every format shows the same ones."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..diffs import changed_runs
from ..errors import OutputEconomyError
from ..gate.changes import Change
from ..gate.entry import THIS_PLATFORM, Entry
from ..gate.verdict import Finding, Verdict
from ..wording import clip, count, first, listing, movement
from .phrases import differences, gravest_first, is_said_in_full, loss_phrases
from .shifts import SamplePair, paired_sections, shift_lines, shifts

_MOST_LOSSES = 8
_CONTEXT_LINES = 2


def detail_lines(
    verdict: Verdict, finding: Finding, samples: SamplePair | None, extras: Mapping[str, Any], verbose: bool
) -> Iterator[str]:
    """Yield what was lost, where the bytes moved, and what else the run knows. `verbose` leaves nothing out."""
    base, head = finding.base, finding.head
    for change in gravest_first(finding.changes):
        if not is_said_in_full(change):
            losses = loss_phrases(change.losses)
            said = [f"{each} (waived)" if change.waivers and finding.violations else each for each in losses]
            yield from said if verbose else first(said, _MOST_LOSSES)
    if base and head:
        if any(change.kind == "redefined" for change in finding.changes):
            yield from differences(base.get("definition", {}), head.get("definition", {}), most=2)
        yield from shift_lines(shifts(base, head, samples, most=len(head.get("shape", ())) + 50 if verbose else 5))
    inexact = [change for change in finding.violations if change.inexact]
    if inexact:
        yield _inexact_line(inexact[0])
    yield from _size_lines(verdict, finding, samples, extras)
    if extras.get("hint") and (base is None or any(change.kind == "grew" for change in finding.changes)):
        yield f"hint: {clip(extras['hint'], 300)}"
    if finding.violations and (note := platform_note(base, head)):
        yield note


def platform_note(stored: Entry | None, head: Entry | None) -> str:
    """Return a sentence if what has changed was recorded under another Python or system, and otherwise nothing."""
    if stored is None or head is None:
        return ""
    pairs: list[tuple[Mapping[str, Any], Mapping[str, Any]]] = [(stored, head)]
    pairs += [
        (part, head["parts"][name]) for name, part in stored.get("parts", {}).items() if name in head.get("parts", ())
    ]
    for old, new in pairs:
        then, now = old.get("recorded_on"), new.get("recorded_on", THIS_PLATFORM)
        if then and then != now:
            return (
                f"It was recorded under {clip(then, 40)}, and now under {clip(now, 40)}. If that is the cause, "
                "give each its own baseline with --output-economy-variant=NAME."
            )
    return ""


def whole_diff(samples: SamplePair) -> Iterator[tuple[str, str]]:
    """Yield each line of a diff of the samples, after its mark: `+`, `-`, a space, or `@` for a heading."""
    for name, old_section, new_section in paired_sections(samples):
        old = old_section.body.split("\n") if old_section else []
        new = new_section.body.split("\n") if new_section else []
        runs = list(changed_runs(old, new))
        shown = None  # How far the new text has been shown.
        for index, (gone, come) in enumerate(runs):
            start = max(come.start - _CONTEXT_LINES, shown or 0)
            if start != shown:
                yield "@", f"{name} line {start + 1:,}".strip()
            next_change = runs[index + 1][1].start if index + 1 < len(runs) else len(new)
            shown = min(come.stop + _CONTEXT_LINES, next_change)
            yield from ((" ", line) for line in new[start : come.start])
            yield from (("-", line) for line in old[gone.start : gone.stop])
            yield from (("+", line) for line in new[come.start : come.stop])
            yield from ((" ", line) for line in new[come.stop : shown])


def _inexact_line(change: Change) -> str:
    waiver = change.inexact[-1]
    if not change.metric:
        return f"{waiver.file} drops {listing(waiver.drops)}, but a waiver must list exactly what goes"
    key, allowed, true = change.metric, waiver.spans.get(change.metric), (change.before, change.after)
    if allowed is None:
        name = next(name for name in waiver.parts if name in change.parts and waiver.parts[name] != change.parts[name])
        key, allowed, true = f"parts.{clip(name, 80)}", waiver.parts[name], change.parts[name]
    exact = f"{key} = {{ from = {true[0]}, to = {true[1]} }}"
    return f"{waiver.file} allows {allowed[0]:,} -> {allowed[1]:,}, but a waiver is exact: {exact}"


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
