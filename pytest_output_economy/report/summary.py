"""The few lines that open every report: the outcome, the base, and what was not checked."""

from collections import defaultdict
from typing import NamedTuple

from ..gate.verdict import Mode, Verdict
from ..wording import clip, count, escape_controls, first, listing


class VerdictSummary(NamedTuple):
    outcome: str
    #: The base and why it was chosen, and any notes about it.
    base_lines: list[str]
    #: The surfaces that use a waiver.
    waived: list[str]
    notes: list[str]


def summarise(verdict: Verdict) -> VerdictSummary:
    """Return the summary of a verdict. Every green run prints it, so it must stay cheap."""
    waived = []
    for finding in verdict.findings:
        if any(change.waivers for change in finding.changes):
            waived.append(finding.name)
    notes = _unchecked_notes(verdict)
    if verdict.dropped and verdict.passed:
        notes.append(f"dropped, since nothing measures them and the base lacks them: {listing(verdict.dropped)}")
    notes += first(_warnings(verdict), 5) + _upgrade_note(verdict)
    base_lines = [f"base: {verdict.base.title}; {verdict.base.why}", *verdict.base.notes]
    return VerdictSummary(f"output-economy: {_outcome(verdict)}", base_lines, waived, notes)


def summary_text(verdict: Verdict) -> str:
    """Return the summary for pytest's terminal."""
    summary = summarise(verdict)
    lines = [summary.outcome, *summary.base_lines]
    if summary.waived:
        lines.append(f"waived: {listing(summary.waived)}")
    lines += summary.notes
    return escape_controls("\n".join(lines))


def _unchecked_notes(verdict: Verdict) -> list[str]:
    by_cause = defaultdict(list)
    for name, why in verdict.not_checked.items():
        by_cause[why].append(name)
    for record in verdict.run.records:
        for limit in record.extras.get("unchecked", ()):
            by_cause[limit].append(record.name)
    return [f"not checked ({why}): {listing(names)}" for why, names in by_cause.items()]


def _warnings(verdict: Verdict) -> list[str]:
    """Only a surface that is new or has changed is warned of, or the same lines would come with every run."""
    lines = []
    for finding in verdict.findings:
        if finding.record is None:
            continue
        for warning in finding.record.extras.get("warnings", ()):
            lines.append(f"warning: {clip(finding.name)}: {clip(warning, 400)}")
    return lines


def _upgrade_note(verdict: Verdict) -> list[str]:
    for record in verdict.run.records:
        if "version" in record.entry and "version" not in verdict.candidate.get(record.name, {}):
            return [f"The baseline is of version 1. An update turns the newer floors on: {verdict.run.update_command}"]
    return []


def _outcome(verdict: Verdict) -> str:
    surfaces = count(len(verdict.candidate), "surface")
    if verdict.mode is Mode.UPDATE:
        if not verdict.passed:
            return f"update refused; {verdict.baseline} is unchanged"
        if verdict.written:
            return f"wrote {verdict.baseline} ({surfaces})"
        return f"nothing to update ({surfaces})"
    if verdict.passed:
        return f"passed, {count(len(verdict.candidate) - len(verdict.not_checked), 'surface')} checked"
    if verdict.failures:
        return f"failed, {count(len(verdict.failures), 'surface')}"
    return "failed"
