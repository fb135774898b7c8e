"""The verdict for a terminal, and for the failure in JUnit XML."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..gate.changes import Change
from ..gate.entry import Entry, figure
from ..gate.verdict import Finding, Mode, Verdict
from ..metrics.table import CEILINGS, FLOORS, METRICS
from ..wording import clip, count, escape_controls, listing, movement
from .explain import describe, differences, shifts

MOST_SURFACES = 10
_MOST_CHANGES = 4


def failure_text(verdict: Verdict) -> str:
    """Explain a failed verdict: ten surfaces at most, losses first."""
    failures = sorted(verdict.failures, key=severity)
    serious = [each for each in failures if each.violations or each.clash]
    unmeasured = [each.name for each in failures if each.unmeasured and each.name not in verdict.run.refused]
    refused = [each.name for each in failures if each.unmeasured and each.name in verdict.run.refused]
    stale = [each for each in failures if each.stale and not each.violations and not each.clash]

    blocks = list(verdict.problems)
    blocks += ["\n".join(finding_lines(finding, verdict)) for finding in serious[:MOST_SURFACES]]
    if rest := serious[MOST_SURFACES:]:
        blocks.append(f"{count(len(rest), 'more surface')} failed: {listing([each.name for each in rest])}")
    if refused:
        blocks.append(f"Not measured, since their tests failed: {listing(refused, MOST_SURFACES)}")
    if unmeasured:
        blocks.append("\n".join(_unmeasured_lines(unmeasured, verdict)))
    if stale:
        blocks.append("\n".join(_stale_lines(stale, verdict, max(MOST_SURFACES - len(serious), 0))))
    return escape_controls("\n\n".join(blocks))


def summary_text(verdict: Verdict) -> str:
    """State the outcome, the base and why it was chosen, and what was waived or left unchecked."""
    lines = [f"output-economy: {_outcome(verdict)}", f"base: {verdict.base.title}; {verdict.base.why}"]
    lines += verdict.base.notes
    if waived := [each.name for each in verdict.findings if any(change.waivers for change in each.changes)]:
        lines.append(f"waived: {listing(waived)}")
    excused = defaultdict(list)
    for name, why in verdict.not_checked.items():
        excused[why].append(name)
    for record in verdict.run.records:
        for limit in record.extras.get("unchecked", ()):
            excused[limit].append(record.name)
    lines += [f"not checked ({why}): {listing(names)}" for why, names in excused.items()]
    if verdict.dropped and verdict.passed:
        lines.append(f"dropped, since nothing measures them and the base lacks them: {listing(verdict.dropped)}")
    return escape_controls("\n".join(lines))


def severity(finding: Finding) -> tuple[bool, int, str]:
    """A sort key: losses first, then the largest growth."""
    growth = finding.head["bytes"] - finding.base["bytes"] if finding.head and finding.base else 0
    return (not any(change.is_loss for change in finding.violations), -growth, finding.name)


def finding_lines(finding: Finding, verdict: Verdict) -> Iterator[str]:
    """Explain one surface that breaks a rule against the base, or that was recorded in two ways."""
    name = clip(finding.name, 200)
    if finding.clash:
        first, second = finding.clash
        yield f"{name} was recorded twice, with different measurements, by {first.test} and {second.test}"
        yield from (f"  {line}" for line in differences(first.entry, second.entry))
        yield "Give each its own name, or scrub what varies."
        return
    first_change, *others = violations = sorted(finding.violations, key=lambda change: not change.is_loss)
    yield f"{name} {describe(first_change)} against {verdict.base.title}"
    yield from (f"  and {describe(change)}" for change in others[: _MOST_CHANGES - 1])
    if finding.base and finding.head:
        yield from detail_lines(finding.base, finding.head, violations)
    yield from [inexact_line(change) for change in violations if change.inexact][:1]
    if finding.record:
        yield from (f"  {line}" for line in extra_lines(finding.record.extras, finding))
    yield next_step(finding)


def detail_lines(base: Entry, head: Entry, violations: list[Change]) -> Iterator[str]:
    if head["bytes"] != base["bytes"] and not any(change.metric == "bytes" for change in violations):
        yield f"  size: {movement('bytes', base['bytes'], head['bytes'])}"
    if any(change.kind == "redefined" for change in violations):
        old, new = (Entry(bytes=0, definition=entry.get("definition", {})) for entry in (base, head))
        yield from (f"  {line.removeprefix('definition ')}" for line in differences(old, new, most=2))
    rows = [replace(row, where=clip(row.where, 80)) for row in shifts(base, head)]
    digits = max((len(f"{row.delta:+,}") for row in rows), default=0)
    width = max((len(row.where) for row in rows if row.note), default=0)
    yield from (f"  {row.delta:>+{digits},}  {row.where:<{width}}  {row.note}".rstrip() for row in rows)


def extra_lines(extras: Mapping[str, Any], finding: Finding) -> Iterator[str]:
    """Word what the run knows of a surface beyond its baseline entry."""
    if "tokens" in extras:
        yield f"now {count(extras['tokens'], 'token')} ({clip(extras.get('tokenizer', 'unnamed tokenizer'))})"
    if "shown_bytes" in extras and finding.head and extras["shown_bytes"] != finding.head["bytes"]:
        yield f"{count(extras['shown_bytes'], 'byte')} in names, descriptions and input schemas"
    is_growing = finding.base is None or any(change.kind == "grew" for change in finding.changes)
    if extras.get("hint") and is_growing:
        yield f"hint: {clip(extras['hint'], 300)}"


def inexact_line(change: Change) -> str:
    waiver = change.inexact[-1]
    if not change.metric:
        return f"  {waiver.file} drops {listing(waiver.drops)}, but a waiver must list exactly the keeps that go"
    start, end = waiver.spans[change.metric]
    exact = f"{change.metric} = {{ from = {change.before}, to = {change.after} }}"
    return f"  {waiver.file} allows {start:,} -> {end:,}, but a waiver is exact: {exact}"


def next_step(finding: Finding) -> str:
    if finding.head is None:
        return f"Restore it, or if it is meant: {_waive(finding.name, '--losses')} (or --renamed-to NEW)"
    if any(change.is_loss for change in finding.violations):
        return f"Restore it, or if the loss is meant: {_waive(finding.name, '--losses')}"
    return f"Shrink it, or if the growth is meant: {_waive(finding.name)}"


def _waive(name: str, *flags: str) -> str:
    options = [*flags, '--reason "..."']
    words = [*options, "--", shlex.quote(name)] if name.startswith("-") else [shlex.quote(name), *options]
    return " ".join(["output-economy waive", *words])


def _unmeasured_lines(names: list[str], verdict: Verdict) -> Iterator[str]:
    run = verdict.run
    yield f"{count(len(names), 'surface')} in the baseline went unmeasured: {listing(names, MOST_SURFACES)}"
    causes = [*run.interrupted, *run.gaps, *(f"narrowed by {each}" for each in run.narrowed)]
    if run.failed:
        causes.append(f"{count(len(run.failed), 'test')} failed")
    if causes:
        yield f"  this run: {'; '.join(causes)}"
    if run.narrowed:
        yield "In CI, a run of some tests needs --output-economy-partial."
    else:
        yield f"Restore the test, or if the surface is gone: {run.update_command}"


def _stale_lines(findings: list[Finding], verdict: Verdict, most: int) -> Iterator[str]:
    yield f"{verdict.baseline} is out of date for {count(len(findings), 'surface')}:"
    for finding in findings[:most]:
        yield f"  {clip(finding.name)}: {staleness(finding)}"
    if len(findings) > most:
        yield f"  and {len(findings) - most:,} more"
    yield f"Lock it in: {verdict.run.update_command}"


def staleness(finding: Finding) -> str:
    old, new = finding.committed, finding.head
    assert new is not None
    if old is None:
        return f"new, {count(new['bytes'], 'byte')}"
    moved = (metric for metric in (*CEILINGS, *FLOORS) if figure(old, metric) != figure(new, metric))
    figures = [movement(METRICS[metric].unit, figure(old, metric), figure(new, metric)) for metric in moved]
    return ", ".join(figures or differences(old, new, most=2))


def _outcome(verdict: Verdict) -> str:
    surfaces = count(len(verdict.candidate), "surface")
    if verdict.mode is Mode.UPDATE:
        if not verdict.passed:
            return f"update refused; {verdict.baseline} is unchanged"
        return f"wrote {verdict.baseline} ({surfaces})" if verdict.written else f"nothing to update ({surfaces})"
    if verdict.passed:
        return f"passed, {count(len(verdict.candidate) - len(verdict.not_checked), 'surface')} checked"
    return f"failed, {count(len(verdict.failures), 'surface')}" if verdict.failures else "failed"
