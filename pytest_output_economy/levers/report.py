"""The levers' results as text."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..report.tables import Table, table_lines
from ..wording import clip, count
from .artifacts import shown

if TYPE_CHECKING:
    from .agents import AgentAudit
    from .savings import Observed, Quota, Savings

_MOST_FILES = 20


def savings_text(savings: "Savings") -> str:
    lines = ["No savings observed yet. Try: output-economy run -- pytest"]
    if savings.total:
        observed = [*sorted(savings.levers.items()), ("total", savings.total)]
        title = "Observed savings, in bytes that the host would have shown"
        rows = tuple(_saving_row(name, figures) for name, figures in observed)
        lines = table_lines(Table(title, ("lever", "uses", "before", "after", "saved", "share"), rows))
    if savings.events:
        events = sorted((lever, *tally) for lever, tallies in savings.events.items() for tally in tallies.items())
        lines += table_lines(Table("Events, which are not savings", ("lever", "event", "times"), tuple(events)))
    lines += [f"Last failure of {clip(f'{lever}: {failure}', 300)}" for lever, failure in savings.failures.items()]
    if savings.unread_rows:
        lines.append(f"Not counted: {count(savings.unread_rows, 'ledger row')}, torn or from a later release.")
    return "\n".join([*lines, _quota_line(savings.quota)])


def audit_text(audits: Sequence["AgentAudit"], remedy: str) -> str:
    """Failing files come first, and those with nothing to say are only counted."""
    notable = sorted((audit for audit in audits if audit.note or not audit.passes), key=lambda audit: audit.passes)
    tally = ", ".join(f"{number:,} {status}" for status, number in Counter(each.status for each in audits).items())
    lines = [f"{count(len(audits), 'agent file')}: {tally}"]
    for audit in notable[:_MOST_FILES]:
        lines.append(f"  {audit.status:7}  {clip(shown(audit.path), 200)}{f' ({audit.note})' if audit.note else ''}")
    if len(notable) > _MOST_FILES:
        lines.append(f"  and {len(notable) - _MOST_FILES:,} more")
    if remedy and any(audit.status in ("drifted", "missing") for audit in audits):
        lines.append(f"Write the Output Contract block into them: {remedy}")
    return "\n".join(lines)


def fix_command(paths: Sequence[str], skip: Sequence[str]) -> str:
    skips = [f"--skip={glob}" for glob in skip]
    return shlex.join(["output-economy", "lever", "agents", "--fix", *skips, *paths])


def _saving_row(name: str, figures: "Observed") -> tuple[str | int, ...]:
    share = f"{figures.saved / figures.before:.1%}" if figures.before else "-"
    return name, figures.uses, figures.before, figures.after, figures.saved, share


def _quota_line(quota: "Quota") -> str:
    if quota.status == "skipped":
        return f"Quota: skipped ({quota.reason})"
    used = ", ".join(f"{clip(window, 40)} {share}% used" for window, share in quota.used_percentage.items())
    return f"Quota at {quota.taken}: {used}"
