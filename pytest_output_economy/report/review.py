"""The verdict as a reviewer reads it: surfaces in groups, the gravest first. Each format lays out this one view."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..gate.baseline_history import own_bytes
from ..gate.changes import Change
from ..gate.entry import Entry, figure
from ..gate.verdict import Finding, Verdict
from ..gate.waiver_files import Waiver
from ..metrics.table import CEILINGS, FLOORS, METRICS
from ..wording import clip, count, listing, movement
from .explain import describe, differences
from .tables import Table, sections
from .terminal import detail_lines, extra_lines, inexact_line, next_step, staleness, summary_text

Tone = Literal["bad", "warn", "good", "muted"]

#: In the order shown. The keys are the `group` of the JSON report.
_GROUPS: dict[str, tuple[str, Tone]] = {
    "losses": ("Losses with no waiver", "bad"),
    "growth": ("Growth with no waiver", "bad"),
    "clashes": ("Recorded twice", "bad"),
    "unmeasured": ("Not measured", "bad"),
    "stale": ("Out of date in the baseline", "bad"),
    "waived_losses": ("Waived losses", "warn"),
    "waived_growth": ("Waived growth", "warn"),
    "redefined": ("Redefined", "warn"),
    "removed": ("Removed", "warn"),
    "renamed": ("Renamed", "warn"),
    "new": ("New", "muted"),
    "savings": ("Savings", "good"),
    "other": ("Other changes", "muted"),
}
_MOST_PHRASES = 6
_MOST_WAIVERS = 3


@dataclass(frozen=True)
class Group:
    """`findings` has the largest change first. `advice` says what to do about all of them."""

    key: str
    title: str
    tone: Tone
    findings: list[Finding]
    advice: str = ""

    def rest(self, shown: int) -> str:
        """Sum up the surfaces past the first `shown`, if there are any."""
        rest = self.findings[shown:]
        if not rest:
            return ""
        delta = sum(map(_delta, rest))
        return f"and {len(rest):,} more, {delta:+,} bytes in all" if delta else f"and {len(rest):,} more"


@dataclass(frozen=True)
class SurfaceRow:
    """One surface, in words. All of it is raw text, for each format to escape."""

    name: str
    phrases: list[str]
    details: list[str] = field(default_factory=list)
    waivers: list[Waiver] = field(default_factory=list)
    advice: str = ""


@dataclass(frozen=True)
class Review:
    """`before` is None where there is no base. `extras` has what the run knows beyond the baseline, by surface."""

    verdict: Verdict
    headline: str
    notes: list[str]
    groups: list[Group]
    before: int | None
    after: int
    extras: Mapping[str, Mapping[str, Any]]
    tables: list[Table]

    @property
    def totals(self) -> str:
        if self.before is None or self.before == self.after:
            size = count(self.after, "byte")
        else:
            size = movement("bytes", self.before, self.after)
        return f"In all: {size}; {count(self.verdict.unchanged, 'surface')} unchanged."

    def row(self, group: Group, finding: Finding) -> SurfaceRow:
        """Word one surface. It is costly, so formats ask only for the rows that they show."""
        name = clip(finding.name, 200)
        if group.key == "clashes":
            first, second = finding.clash
            where = "in two results files" if first.test == second.test else f"and by {clip(second.test)}"
            return SurfaceRow(name, [f"by {clip(first.test)} {where}"], differences(first.entry, second.entry))
        if group.key == "unmeasured":
            return SurfaceRow(
                name, ["its test failed" if finding.name in self.verdict.run.refused else "no test recorded it"]
            )
        if group.key == "stale":
            return SurfaceRow(name, [staleness(finding)])
        extras = self.extras.get(finding.name, {})
        details = [*_details(finding), *extra_lines(extras, finding)]
        advice = next_step(finding) if finding.violations else ""
        return SurfaceRow(name, phrases(finding), details, waivers_of(finding)[:_MOST_WAIVERS], advice)


def review(verdict: Verdict) -> Review:
    """Arrange a verdict for the formats."""
    run = verdict.run
    grouped = defaultdict(list)
    for finding in verdict.findings:
        for key in _groups_of(finding, verdict):
            grouped[key].append(finding)
    causes = [*run.interrupted, *run.gaps, *(f"narrowed by {each}" for each in run.narrowed)]
    advice = {
        "clashes": "Give each its own name, or scrub what varies.",
        "unmeasured": f"This run: {listing(causes)}. " * bool(causes)
        + f"Run its test, or if the surface is gone: {run.update_command}",
        "stale": f"Lock it in: {run.update_command}",
    }
    groups = [
        Group(key, title, tone, sorted(grouped[key], key=lambda each: -abs(_delta(each))), advice.get(key, ""))
        for key, (title, tone) in _GROUPS.items()
        if key in grouped
    ]
    extras = {record.name: record.extras for record in run.records if record.extras}
    headline, *notes = summary_text(verdict).split("\n")
    if run.variant:
        headline += f" (variant {run.variant})"
    if run.failed and verdict.passed:
        headline += f", but {count(len(run.failed), 'test')} failed"
    notes = [note for note in notes if not note.startswith("waived: ")]
    if refused := [name for name in run.refused if name not in verdict.candidate]:
        notes.append(f"failed their own check: {listing(refused)}")
    before = sum(map(own_bytes, verdict.base.entries.values())) if verdict.base.entries else None
    after = sum(map(own_bytes, verdict.candidate.values()))
    return Review(verdict, headline, notes, groups, before, after, extras, sections(run.attachments))


def _groups_of(finding: Finding, verdict: Verdict) -> Iterator[str]:
    """Yield the groups that show a surface: for what is wrong with the run, then for how it differs from the base."""
    if finding.clash:
        yield "clashes"
    if finding.unmeasured:
        yield "unmeasured"
    if finding.stale and not finding.clash and not finding.violations:
        yield "stale"
    if finding.changes:
        yield _group_of_changes(finding.changes)
    elif finding.head is None or finding.head == finding.base or verdict.base.problem:
        return
    elif finding.base is None:
        yield "new"
    else:
        yield "savings" if finding.head["bytes"] < finding.base["bytes"] else "other"


def phrases(finding: Finding) -> list[str]:
    """Say how a surface differs from the base, losses first, with the true figures rather than a waiver's."""
    base, head = finding.base, finding.head
    if head is None:
        return [f"was removed ({count(base['bytes'], 'byte')})" if base else "was removed"]
    if base is None:
        return [_size_of(head)]
    changes = sorted(finding.changes, key=lambda change: (bool(change.waivers), not change.is_loss))
    in_part = any(change.waivers for change in changes) and bool(finding.violations)
    said = [describe(change) + " (waived)" * (in_part and bool(change.waivers)) for change in changes]
    for metric in (*CEILINGS, "replayed_bytes", *FLOORS):
        before, after = figure(base, metric), figure(head, metric)
        if before != after and not any(change.metric == metric for change in changes):
            said.append(movement(METRICS[metric].unit, before, after))
    if gained := sorted(set(head.get("keeps", ())).difference(base.get("keeps", ()))):
        said.append(f"gained {count(len(gained), 'keep')}: {listing(gained, 3)}")
    return said[:_MOST_PHRASES] or differences(base, head, most=2)


def _size_of(entry: Entry) -> str:
    others = (metric for metric in (*CEILINGS[1:], *FLOORS) if figure(entry, metric))
    nouns = {"media": "media byte", "retries": "retried step"}
    figures = (count(figure(entry, metric), nouns.get(metric, metric[:-1])) for metric in others)
    return ", ".join([count(entry["bytes"], "byte"), *figures])


def waivers_of(finding: Finding) -> list[Waiver]:
    """Return the waivers that a surface uses, one for each reason."""
    return list({waiver.reason: waiver for change in finding.changes for waiver in change.waivers}.values())


def _group_of_changes(changes: tuple[Change, ...]) -> str:
    if unwaived := [change for change in changes if not change.waivers]:
        return "losses" if any(change.is_loss for change in unwaived) else "growth"
    kinds = {change.kind for change in changes}
    if kinds & {"fell", "dropped"}:
        return "waived_losses"
    if "grew" in kinds:
        return "waived_growth"
    return next(kind for kind in ("redefined", "removed", "renamed") if kind in kinds)


def _delta(finding: Finding) -> int:
    return own_bytes(finding.head) - own_bytes(finding.base)


def _details(finding: Finding) -> Iterator[str]:
    if finding.base and finding.head:
        lines = detail_lines(finding.base, finding.head, list(finding.changes))
        yield from (line.removeprefix("  ") for line in lines if not line.startswith("  size: "))
    yield from [inexact_line(change).strip() for change in finding.violations if change.inexact][:1]
