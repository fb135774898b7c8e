"""Waivers, in words."""

from collections.abc import Iterator
from typing import Any

from ..gate.verdict import Finding, Verdict
from ..gate.waiver_files import Waiver
from ..gate.waiver_plan import Plan
from ..metrics.table import METRICS
from ..wording import clip, count, listing, movement
from .phrases import describe

_MOST = 10


def waiver_line(waiver: Waiver) -> str:
    """Say what one waiver allows."""
    phrases = [movement(METRICS[metric].unit, *span) for metric, span in waiver.spans.items()]
    if waiver.parts:
        moves = []
        for name, (start, end) in waiver.parts.items():
            moves.append(f"{name} {end - start:+,} bytes")
        phrases.append(listing(moves))
    if waiver.drops:
        phrases.append(f"drops {listing(waiver.drops)}")
    if waiver.redefined:
        phrases.append("redefined")
    if waiver.removed:
        phrases.append("removed")
    if waiver.renamed_to:
        phrases.append(f"renamed to {waiver.renamed_to}")
    return f"{clip(waiver.surface)}: {'; '.join(phrases)}"


def plan_lines(plan: Plan, path: str | None, verdict: Verdict) -> Iterator[str]:
    """Say what `waive` wrote for the `plan`. `path` is the new file, if any, and `verdict` is the run's afterwards."""
    if path:
        yield f"Wrote {path}, against {verdict.base.title}:"
        for waiver in plan.waivers[:_MOST]:
            yield f"  {waiver_line(waiver)}"
        if len(plan.waivers) > _MOST:
            yield f"  and {len(plan.waivers) - _MOST:,} more"
    elif not plan.corrected and not _unwaived(verdict):
        yield f"Nothing needs a new waiver against {verdict.base.title}."
    for _, waiver in plan.corrected[:_MOST]:
        yield f"Corrected {waiver.file}: {waiver_line(waiver)}"
    if plan.replaced:
        yield f"Took out {count(len(plan.replaced), 'earlier waiver')} of this branch."


def outcome_lines(verdict: Verdict, is_of_head: bool) -> Iterator[str]:
    """Say what is left to do, given the run's verdict as an update, and whether the run was of this HEAD."""
    unwaived = _unwaived(verdict)
    for finding in unwaived[:_MOST]:
        yield f"Not waived: {clip(finding.name)} {'; '.join(map(describe, finding.violations))}"
    with_losses = _unwaived_losses(verdict)
    if with_losses:
        yield f"{count(len(with_losses), 'surface')} lost something. Restore it, or if that is meant, add --losses."
    elif unwaived:
        yield f"{count(len(unwaived), 'surface')} grew. Shrink it, or if that is meant, waive it too."
    elif verdict.written:
        yield f"Wrote {verdict.baseline}. Commit it with the waiver."
    elif not verdict.passed:
        yield f"The last run would not pass as an update. Next: {verdict.run.update_command}"
    elif not is_of_head:
        yield f"The run was not of this commit. Next: {verdict.run.update_command}"


def waive_data(plan: Plan, path: str | None, verdict: Verdict) -> dict[str, Any]:
    """Return what `waive` did, for `--json`. The arguments are those of `plan_lines`."""
    return {
        "file": path,
        "waivers": [waiver.table() for waiver in plan.waivers],
        "replaced": [waiver.table() for waiver in plan.replaced],
        "corrected": [waiver.table() for _, waiver in plan.corrected],
        "unwaived": [finding.name for finding in _unwaived(verdict)],
        "unwaived_losses": _unwaived_losses(verdict),
        "baseline_written": verdict.written,
    }


def _unwaived(verdict: Verdict) -> list[Finding]:
    return [finding for finding in verdict.findings if finding.violations]


def _unwaived_losses(verdict: Verdict) -> list[str]:
    """Return the names of the surfaces that lost something with no waiver."""
    names = []
    for finding in verdict.findings:
        if any(change.is_loss for change in finding.violations):
            names.append(finding.name)
    return names
