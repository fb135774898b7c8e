"""Findings: one form for what workers report, so that duplicates merge. `schemas/findings.json` defines it."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..settings import Settings
from ..settings.documents import validate
from ..wording import one_line
from .digests import digest
from .fail_open import apply, in_force
from .switches import is_on

SEVERITIES = ("critical", "high", "medium", "low")
URGENT = SEVERITIES[:2]

WorkerFinding = Mapping[str, Any]


def read_findings(document: object, source: str = "findings") -> Sequence[WorkerFinding]:
    """Return the findings in `document`: a list of them, or an object with a `findings` list.

    One that is not valid raises InputError, which calls the document `source`.
    """
    report: Any = document
    if isinstance(document, list | tuple):
        report = {"findings": list(document)}
    validate(report, "findings", source)
    findings: Sequence[WorkerFinding] = report["findings"]
    return findings


def fingerprint(finding: WorkerFinding) -> str:
    """Return a value that is equal for the same claim about the same place, whoever made it."""
    path = posixpath.normpath(finding["path"].strip().replace("\\", "/"))
    claim = one_line(finding["claim"]).casefold().replace("`", "").rstrip(".")
    return digest(f"{path}\n{int(finding.get('line') or 0)}\n{claim}")


def merge_findings(findings: Sequence[WorkerFinding], *, settings: Settings | None = None) -> Sequence[WorkerFinding]:
    """Return one finding for each fingerprint, the most severe first. Raise InputError for one that is not valid."""
    settings = in_force(settings)
    if is_on(settings, "findings"):
        findings = read_findings(findings)
    return merge_valid(findings, settings)


def merge_valid(findings: Sequence[WorkerFinding], settings: Settings) -> Sequence[WorkerFinding]:
    """Merge findings that `read_findings` has returned."""
    return apply(settings, "findings", _merge, findings)


def finding_line(finding: WorkerFinding) -> str:
    """Return a finding as the one line that the output contract asks for."""
    place = finding["path"]
    if finding.get("line"):
        place += f":{int(finding['line'])}"
    parts = [f"- [{finding['severity']}] {_name(finding)} {place} {finding['claim']}"]
    for key in ("evidence", "action"):
        if finding.get(key):
            parts.append(f"{key}: {finding[key]}")
    if finding.get("status", "open") != "open":
        parts.append(finding["status"])
    if finding.get("duplicates"):
        parts.append(f"also: {', '.join(finding['duplicates'])}")
    return one_line(" | ".join(parts)) + "\n"


def _merge(findings: Iterable[WorkerFinding]) -> list[WorkerFinding]:
    groups: dict[str, list[WorkerFinding]] = {}
    for finding in findings:
        groups.setdefault(fingerprint(finding), []).append(finding)
    return sorted(map(_best_of, groups.values()), key=_rank)


def _best_of(group: list[WorkerFinding]) -> WorkerFinding:
    best = max(group, key=lambda finding: (finding.get("confidence") or 0, -_rank(finding)))
    merged = dict(best)
    # The most confident worker gives the wording, but the highest severity stands.
    gravest = min(group, key=_rank)
    merged["severity"] = gravest["severity"]
    if gravest.get("evidence") and not (best.get("evidence") or "").strip():
        merged["evidence"] = gravest["evidence"]
    names = []
    for finding in group:
        names += [_name(finding), *finding.get("duplicates", ())]
    duplicates = list(dict.fromkeys(names))
    duplicates.remove(_name(best))
    if duplicates:
        merged["duplicates"] = duplicates
    return merged


def _name(finding: WorkerFinding) -> str:
    """Workers number their own findings, so an id alone may be ambiguous."""
    if finding.get("agent"):
        return f"{finding['agent']}/{finding['id']}"
    return str(finding["id"])


def _rank(finding: WorkerFinding) -> int:
    return SEVERITIES.index(finding["severity"])
