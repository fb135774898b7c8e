"""The review for programs. It is the one format that leaves no surface out."""

from typing import Any

import msgspec

from ...gate.changes import Change
from ...gate.verdict import Finding
from ...wording import escape_json_controls
from ..phrases import loss_phrases
from ..review import Review

VERSION = 1


def render(review: Review) -> str:
    """Return the review as one line of JSON."""
    verdict = review.verdict
    base = verdict.base
    run = verdict.run
    groups = {}
    for group in review.groups:
        groups[group.key] = [finding.name for finding in group.findings]
    data = {
        "version": VERSION,
        "passed": verdict.passed,
        "mode": verdict.mode.value,
        "baseline": verdict.baseline,
        "variant": run.variant,
        "base": {"commit": base.commit, "label": base.label, "why": base.why, "notes": base.notes},
        "problems": verdict.problems,
        "bytes": {"base": review.before, "head": review.after},
        "unchanged": verdict.unchanged,
        "groups": groups,
        "surfaces": {finding.name: _finding_data(finding) for finding in verdict.findings},
        "not_checked": verdict.not_checked,
        "failed_tests": run.failed,
        "dropped": verdict.dropped,
        "written": verdict.written,
        "extras": review.extras,
        "tables": review.tables,
    }
    return escape_json_controls(msgspec.json.encode(data).decode()) + "\n"


def _finding_data(finding: Finding) -> dict[str, Any]:
    test = None
    if finding.record:
        test = {"id": finding.record.test, "file": finding.record.file, "line": finding.record.line}
    return {
        "failed": finding.failed,
        "base": finding.base,
        "head": finding.head,
        "changes": [change_data(change) for change in finding.changes],
        "test": test,
    }


def change_data(change: Change) -> dict[str, Any]:
    """Return a change as the JSON reports give it, with only the keys that its kind has."""
    data: dict[str, Any] = {"kind": change.kind}
    if change.metric:
        data.update(metric=change.metric, before=change.before, after=change.after)
    if change.names:
        data["names"] = change.names
    if change.losses:
        data["losses"] = loss_phrases(change.losses)
    if change.view:
        data["view"] = change.view
    if change.parts:
        data["parts"] = {name: {"before": before, "after": after} for name, (before, after) in change.parts.items()}
    data["waivers"] = [{"file": waiver.file, "reason": waiver.reason} for waiver in change.waivers]
    return data
