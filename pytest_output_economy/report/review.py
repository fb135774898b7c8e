"""The verdict as a reviewer reads it: surfaces in groups, the gravest first. Each format lays out this one model."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..gate.changes import Change
from ..gate.entry import own_bytes
from ..gate.run import Run
from ..gate.sample_store import sample_pair
from ..gate.verdict import Finding, Verdict
from ..gate.waiver_files import Waiver
from ..wording import clip, count, listing, movement
from .details import detail_lines, platform_note
from .phrases import differences, moved_figures, phrases, staleness
from .shifts import SamplePair
from .summary import summarise
from .tables import Table, sections

Tone = Literal["bad", "warn", "good", "muted"]

#: In the order shown. The keys are the `group` of the JSON report.
_GROUPS: dict[str, tuple[str, Tone]] = {
    "losses": ("Losses with no waiver", "bad"),
    "growth": ("Growth with no waiver", "bad"),
    "clashes": ("Recorded twice", "bad"),
    "unmeasured": ("Not measured", "bad"),
    "downgraded": ("Of an older version than at the base", "bad"),
    "unsteady": ("Different from run to run", "bad"),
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
#: How many surfaces of a group a terminal shows, unless it is asked for all.
MOST_SURFACES = 10
_MOST_PHRASES = 6
_MOST_WAIVERS = 3


class NextStep(NamedTuple):
    """What to do, and the command that does it."""

    words: str
    command: str

    def __str__(self) -> str:
        return f"{self.words}: {self.command}"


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
    #: The changes with no waiver come first, one phrase for each.
    phrases: list[str]
    details: list[str] = field(default_factory=list)
    waivers: list[Waiver] = field(default_factory=list)
    advice: NextStep | None = None
    samples: SamplePair | None = None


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
    #: Whether text leaves out no surface and no loss.
    verbose: bool = False
    #: The folder that the reader must change to before `waive`, if any.
    way: str = ""

    @property
    def totals(self) -> str:
        if self.before is None or self.before == self.after:
            size = count(self.after, "byte")
        else:
            size = movement("bytes", self.before, self.after)
        return f"In all: {size}; {count(self.verdict.unchanged, 'surface')} unchanged."

    @property
    def most_surfaces(self) -> int:
        """How many surfaces text shows."""
        return max(len(self.verdict.findings), 1) if self.verbose else MOST_SURFACES

    def row(self, group: Group, finding: Finding) -> SurfaceRow:
        """Word one surface of a group. It is costly, so formats ask only for the rows that they show."""
        name = clip(finding.name, 200)
        match group.key:
            case "clashes":
                first, second = finding.clash
                where = "in two results files" if first.test == second.test else f"and {clip(second.test)}"
                return SurfaceRow(name, [f"by {clip(first.test)} {where}"], differences(first.entry, second.entry))
            case "unmeasured":
                is_refused = finding.name in self.verdict.run.refused
                return SurfaceRow(name, ["its test failed" if is_refused else "no test recorded it"])
            case "downgraded":
                return SurfaceRow(name, ["its entry is of version 1, and the base's is of version 2"])
            case "unsteady":
                return self._unsteady_row(finding)
            case "stale":
                note = platform_note(finding.committed, finding.head)
                return SurfaceRow(name, [staleness(finding)], [note] if note else [])
        return self.change_row(finding)

    def change_row(self, finding: Finding) -> SurfaceRow:
        """Word how one surface differs from the base."""
        samples = sample_pair(self.verdict, finding)
        extras = self.extras.get(finding.name, {})
        details = list(detail_lines(self.verdict, finding, samples, extras, self.verbose))
        advice = _next_step(finding, self.verdict.run, self.way) if finding.violations else None
        if finding.name in self.verdict.unsteady:
            unsteady = self._unsteady_row(finding)
            details += [f"it {unsteady.phrases[0]}", *unsteady.details]
        waivers = waivers_of(finding)[:_MOST_WAIVERS]
        return SurfaceRow(clip(finding.name, 200), phrases(finding)[:_MOST_PHRASES], details, waivers, advice, samples)

    def _unsteady_row(self, finding: Finding) -> SurfaceRow:
        assert finding.record
        earlier, now = self.verdict.unsteady[finding.name], finding.record.entry
        how = ", ".join(moved_figures(earlier, now) or differences(earlier, now, most=1))
        scrubs = finding.record.extras.get("scrubs") or [r"\d+"]
        listed = ", ".join(f"'{scrub}'" for scrub in scrubs)
        details = [f"if a time or an id varies, try scrub = [{listed}]"] if earlier["bytes"] != now["bytes"] else []
        return SurfaceRow(clip(finding.name, 200), [f"differs between two runs of the same files: {how}"], details)


def review(verdict: Verdict, verbose: bool = False, way: str = "") -> Review:
    """Arrange a verdict for the formats. With `verbose`, text shows every surface."""
    run, summary = verdict.run, summarise(verdict)
    headline = summary.outcome
    if run.variant:
        headline += f" (variant {run.variant})"
    if run.failed and verdict.passed:
        headline += f", but {count(len(run.failed), 'test')} failed"
    notes = summary.base_lines + summary.notes
    if refused := [name for name in run.refused if name not in verdict.candidate]:
        notes.append(f"failed their own check: {listing(refused)}")
    before = sum(map(own_bytes, verdict.base.entries.values())) if verdict.base.entries else None
    after = sum(map(own_bytes, verdict.candidate.values()))
    extras = {record.name: record.extras for record in run.records if record.extras}
    tables = sections(run.attachments)
    return Review(verdict, headline, notes, _groups(verdict), before, after, extras, tables, verbose, way)


def waivers_of(finding: Finding) -> list[Waiver]:
    """Return the waivers that a surface uses, one for each reason."""
    by_reason = {}
    for change in finding.changes:
        by_reason.update({waiver.reason: waiver for waiver in change.waivers})
    return list(by_reason.values())


def unmeasured_causes(run: Run) -> list[str]:
    """Return what the run says of why a surface may have gone unmeasured."""
    causes = [*run.interrupted, *run.gaps, *(f"narrowed by {each}" for each in run.narrowed)]
    if run.deselected:
        causes.append(f"{run.deselected:,} deselected")
    if run.failed:
        causes.append(f"{count(len(run.failed), 'test')} failed")
    return causes


def _groups(verdict: Verdict) -> list[Group]:
    grouped = defaultdict(list)
    for finding in verdict.findings:
        for key in _groups_of(finding, verdict):
            grouped[key].append(finding)
    update = verdict.run.update_command
    causes = unmeasured_causes(verdict.run)
    this_run = f"This run: {listing(causes)}. " if causes else ""
    advice = {
        "clashes": "Give each its own name, or scrub what varies.",
        "unmeasured": f"{this_run}Run its test, or if the surface is gone: {update}",
        "downgraded": f"Take the base's entry, or measure it again: {update}",
        "unsteady": "Make it steady, or scrub what varies. If a build or a dependency changed it, run the gate again.",
        "stale": f"Lock it in: {update}",
    }
    groups = []
    for key, (title, tone) in _GROUPS.items():
        if key in grouped:
            largest_first = sorted(grouped[key], key=lambda finding: -abs(_delta(finding)))
            groups.append(Group(key, title, tone, largest_first, advice.get(key, "")))
    return groups


def _groups_of(finding: Finding, verdict: Verdict) -> Iterator[str]:
    """Yield the groups that show a surface: for what is wrong with the run, then for how it differs from the base."""
    if finding.clash:
        yield "clashes"
    if finding.unmeasured:
        yield "unmeasured"
    if finding.downgraded:
        yield "downgraded"
    if finding.stale and not finding.clash and not finding.violations:
        yield "unsteady" if finding.name in verdict.unsteady else "stale"
    if finding.changes:
        yield _group_of_changes(finding.changes)
    elif finding.head is None or finding.head == finding.base or finding.downgraded or verdict.base.problem:
        return
    elif finding.base is None:
        yield "new"
    else:
        yield "savings" if finding.head["bytes"] < finding.base["bytes"] else "other"


def _group_of_changes(changes: tuple[Change, ...]) -> str:
    if unwaived := [change for change in changes if not change.waivers]:
        return "losses" if any(change.is_loss for change in unwaived) else "growth"
    kinds = {change.kind for change in changes}
    if kinds & {"fell", "dropped"}:
        return "waived_losses"
    if "grew" in kinds:
        return "waived_growth"
    return next(kind for kind in ("redefined", "removed", "renamed") if kind in kinds)


def _next_step(finding: Finding, run: Run, way: str) -> NextStep:
    is_loss = any(change.is_loss for change in finding.violations)
    options = ["--losses"] if is_loss else []
    if run.base:
        options.append(shlex.quote(f"--base={run.base}"))
    options.append('--reason "..."')
    name = shlex.quote(finding.name)
    words = [*options, "--", name] if finding.name.startswith("-") else [name, *options]
    command = " ".join(["output-economy waive", *words])
    if way:
        command = f"cd {shlex.quote(way)} && {command}"
    if finding.head is None:
        return NextStep("Restore it, or if it is meant", f"{command} (or --renamed-to NEW)")
    return NextStep(
        "Restore it, or if the loss is meant" if is_loss else "Shrink it, or if the growth is meant", command
    )


def _delta(finding: Finding) -> int:
    return own_bytes(finding.head) - own_bytes(finding.base)
