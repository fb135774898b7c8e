"""The levers' results as text."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..report.tables import Table, table_lines
from ..wording import clip, count, first
from .artifacts import shown

if TYPE_CHECKING:
    from .agents import AgentAudit
    from .savings import Observed, Quota, Savings

_MOST_FILES = 20


def savings_text(savings: "Savings") -> str:
    """Return what the ledgers hold: the bytes saved, the events, the failures and the quota."""
    lines = ["No savings observed yet. Try: output-economy run -- pytest"]
    if savings.total:
        rows = []
        for lever in sorted(savings.levers):
            rows.append(_saving_row(lever, savings.levers[lever]))
        rows.append(_saving_row("total", savings.total))
        title = "Observed savings, in bytes that the host would have shown"
        lines = table_lines(Table(title, ("lever", "uses", "before", "after", "saved", "share"), tuple(rows)))
    if savings.events:
        events = []
        for lever, tally in savings.events.items():
            for event, times in tally.items():
                events.append((lever, event, times))
        events.sort()
        lines += table_lines(Table("Events, which are not savings", ("lever", "event", "times"), tuple(events)))
    for lever, failure in savings.failures.items():
        lines.append("Last failure of " + clip(f"{lever}: {failure}", 300))
    if savings.unread_rows:
        lines.append(f"Not counted: {count(savings.unread_rows, 'ledger row')}, torn or from a later release.")
    return "\n".join([*lines, _quota_line(savings.quota)])


def audit_text(audits: Sequence["AgentAudit"], remedy: str) -> str:
    """Return the `audits` of agent files, failures first. `remedy` is the command that mends them, or empty."""
    statuses = Counter(audit.status for audit in audits)
    tally = ", ".join(f"{number:,} {status}" for status, number in statuses.items())
    lines = [f"{count(len(audits), 'agent file')}: {tally}"]
    notable = [audit for audit in audits if audit.note or not audit.passes]
    notable.sort(key=lambda audit: audit.passes)
    lines += first([_audit_line(audit) for audit in notable], _MOST_FILES, indent="  ")
    if remedy and (statuses["drifted"] or statuses["missing"]):
        lines.append(f"Write the Output Contract block into them: {remedy}")
    return "\n".join(lines)


def fix_command(paths: Sequence[str], skip: Sequence[str]) -> str:
    """Return the command that writes the contract into the files at `paths`, but for those that match `skip`."""
    skips = [f"--skip={glob}" for glob in skip]
    return shlex.join(["output-economy", "lever", "agents", "--fix", *skips, *paths])


def _audit_line(audit: "AgentAudit") -> str:
    line = f"  {audit.status:7}  {clip(shown(audit.path), 200)}"
    if audit.note:
        line += f" ({audit.note})"
    return line


def _saving_row(name: str, figures: "Observed") -> tuple[str | int, ...]:
    share = f"{figures.saved / figures.before:.1%}" if figures.before else "-"
    return name, figures.uses, figures.before, figures.after, figures.saved, share


def _quota_line(quota: "Quota") -> str:
    if quota.status == "skipped":
        return f"Quota: skipped ({quota.reason})"
    used = ", ".join(f"{clip(window, 40)} {share}% used" for window, share in quota.used_percentage.items())
    return f"Quota at {quota.taken}: {used}"
