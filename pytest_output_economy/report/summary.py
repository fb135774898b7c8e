"""The few lines that open every report: the outcome, the base, and what was not checked."""

from collections import defaultdict
from typing import NamedTuple

from ..gate.verdict import Mode, Verdict
from ..wording import clip, count, escape_controls, first, listing


class VerdictSummary(NamedTuple):
    outcome: str
    #: The base and why it was chosen, with what else is to be said of it.
    base_lines: list[str]
    #: The surfaces that use a waiver.
    waived: list[str]
    notes: list[str]


def summarise(verdict: Verdict) -> VerdictSummary:
    """Return the summary of a verdict. It costs little, since every green run prints it."""
    waived = [each.name for each in verdict.findings if any(change.waivers for change in each.changes)]
    excused = defaultdict(list)
    for name, why in verdict.not_checked.items():
        excused[why].append(name)
    for record in verdict.run.records:
        for limit in record.extras.get("unchecked", ()):
            excused[limit].append(record.name)
    notes = [f"not checked ({why}): {listing(names)}" for why, names in excused.items()]
    if verdict.dropped and verdict.passed:
        notes.append(f"dropped, since nothing measures them and the base lacks them: {listing(verdict.dropped)}")
    notes += first(_warnings(verdict), 5) + _upgrade_note(verdict)
    base_lines = [f"base: {verdict.base.title}; {verdict.base.why}", *verdict.base.notes]
    return VerdictSummary(f"output-economy: {_outcome(verdict)}", base_lines, waived, notes)


def summary_text(verdict: Verdict) -> str:
    """Return the summary for pytest's terminal."""
    summary = summarise(verdict)
    waived = [f"waived: {listing(summary.waived)}"] if summary.waived else []
    return escape_controls("\n".join([summary.outcome, *summary.base_lines, *waived, *summary.notes]))


def _warnings(verdict: Verdict) -> list[str]:
    """Only a surface that is new or has changed is warned of, or the same lines would come with every run."""
    lines = []
    for finding in verdict.findings:
        for warning in finding.record.extras.get("warnings", ()) if finding.record else ():
            lines.append(f"warning: {clip(finding.name)}: {clip(warning, 400)}")
    return lines


def _upgrade_note(verdict: Verdict) -> list[str]:
    old = [record for record in verdict.run.records if "version" not in verdict.candidate.get(record.name, {})]
    if not any("version" in record.entry for record in old):
        return []
    return [f"The baseline is of version 1. An update turns the newer floors on: {verdict.run.update_command}"]


def _outcome(verdict: Verdict) -> str:
    surfaces = count(len(verdict.candidate), "surface")
    if verdict.mode is Mode.UPDATE:
        if not verdict.passed:
            return f"update refused; {verdict.baseline} is unchanged"
        return f"wrote {verdict.baseline} ({surfaces})" if verdict.written else f"nothing to update ({surfaces})"
    if verdict.passed:
        return f"passed, {count(len(verdict.candidate) - len(verdict.not_checked), 'surface')} checked"
    return f"failed, {count(len(verdict.failures), 'surface')}" if verdict.failures else "failed"
