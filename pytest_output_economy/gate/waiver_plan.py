"""Work out the exact waivers that a run needs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..files import write_atomically
from ..git import Repository
from ..settings import Settings, matches
from ..settings.editor_schemas import schema_line
from ..wording import suggestion
from .branches import Clone
from .changes import Change
from .judge import GateInputs, judge
from .run import Run
from .snapshot import read_waiver_texts, take_snapshot
from .verdict import Finding, Mode
from .waiver_drafts import SurfaceDraft
from .waiver_files import Waiver, edit_waivers, identities, render_waivers


@dataclass
class Plan:
    waivers: list[Waiver] = field(default_factory=list)
    #: The branch's own waivers, not yet committed, whose place the new ones take.
    replaced: list[Waiver] = field(default_factory=list)
    #: Each committed waiver that allows too much, with what it becomes.
    corrected: list[tuple[Waiver, Waiver]] = field(default_factory=list)


def plan_waivers(
    inputs: GateInputs, run: Run, globs: Sequence[str], reason: str, *, losses: bool, renamed_to: str | None
) -> Plan:
    """Plan the waivers for what `run` measured of the surfaces `globs`. The other arguments are those of `waive`."""
    if inputs.base.problem:
        raise InputError(inputs.base.problem)
    named, chosen = _choose(inputs, run, globs)
    if renamed_to is None:
        retirements = _removals(inputs, run, named, reason) if losses else []
    else:
        retirements = [_rename(inputs, run, globs, reason, renamed_to)]
    committed = _held_by(inputs, "HEAD") if inputs.unspent else frozenset()
    retired = {waiver.surface for waiver in retirements}
    earlier = [each for each in inputs.unspent if each.surface not in retired or each.identity in committed]
    verdict = judge(replace(inputs, unspent=(*retirements, *earlier)), run, Mode.UPDATE)

    kept: dict[str, list[Waiver]] = defaultdict(list)
    own: dict[str, list[Waiver]] = defaultdict(list)
    for waiver in inputs.unspent:
        (kept if waiver.identity in committed else own)[waiver.surface].append(waiver)
    plan = Plan()
    for finding in verdict.findings:
        names = dict.fromkeys((finding.name, finding.base_name))
        if chosen.isdisjoint(names):
            continue
        draft = SurfaceDraft(finding.name, inputs.settings.variant, [each for name in names for each in kept[name]])
        for change in finding.changes:
            if why := _reason_for(change, finding, reason, is_named=finding.name in named, losses=losses):
                draft.cover(change, why)
        plan.waivers += draft.waivers
        plan.corrected += draft.corrections
        plan.replaced += [each for name in names for each in own[name]]
    if _texts(plan.waivers) == _texts(plan.replaced):
        return Plan(corrected=plan.corrected)
    return plan


def carry_out(plan: Plan, settings: Settings) -> str | None:
    """Write the plan's waivers under a fresh name, edit those that it changes, and return the new file's path."""
    path = None
    if plan.waivers:
        slug = re.sub(r"[^a-z0-9]+", "-", plan.waivers[0].surface.lower())[:40].strip("-") or "waiver"
        path = f"{settings.waivers}/{slug}-{os.urandom(4).hex()}.toml"
        header = schema_line(settings.root, settings.root / settings.waivers, "waivers")
        write_atomically(settings.root / path, f"{header}\n{render_waivers(plan.waivers)}".encode())
    edits: list[tuple[Waiver, Waiver | None]] = [(waiver, None) for waiver in plan.replaced]
    edit_waivers(settings.root / settings.waivers, [*edits, *plan.corrected])
    return path


def held_by_default_branch(inputs: GateInputs, waivers: Iterable[Waiver]) -> list[Waiver]:
    """Return the waivers that are spent both here and on the default branch, so that no check can need them again."""
    settings = inputs.settings
    refs = []
    if repository := Repository.holding(settings.root):
        clone = Clone(repository, may_fetch=inputs.in_ci and settings.fetch)
        refs = clone.default_branches() or clone.branches(settings.base[:1])
    if not refs:
        raise InputError("There is no default branch here, so no waiver is known to be merged. Fetch it.")
    held = _held_by(inputs, refs[0]) & identities(inputs.base.waiver_files)
    return [waiver for waiver in waivers if waiver.identity in held]


def _held_by(inputs: GateInputs, ref: str) -> frozenset[tuple[object, ...]]:
    """Return the identities of the waivers that a commit holds."""
    repository = Repository.holding(inputs.settings.root)
    commit = repository.commit(ref) if repository else None
    if repository is None or commit is None:
        return frozenset()
    snapshot = take_snapshot(repository, commit, inputs.settings, inputs.committed or ())
    return identities(read_waiver_texts(repository, commit, inputs.settings, snapshot))


def _choose(inputs: GateInputs, run: Run, globs: Sequence[str]) -> tuple[set[str], set[str]]:
    """Return the surfaces that are named in full, and all that are chosen. A surface's own name is never a glob."""
    known = {record.name for record in run.records}.union(inputs.base.entries, inputs.committed or ())
    named = known.intersection(globs)
    chosen = set(named)
    for glob in globs:
        if glob not in named:
            matched = {name for name in known if matches(name, [glob])}
            if not matched and glob != "*":
                raise InputError(f"No surface is named {glob!r}. {suggestion(glob, sorted(known)[:2000])[:300]}")
            chosen |= matched
    return named, chosen


def _gone(inputs: GateInputs, run: Run, named: Iterable[str]) -> list[str]:
    """A run that skipped a surface is no evidence that it is gone, but naming it in full is."""
    seen = {record.name for record in run.records}.union(run.refused)
    return sorted(name for name in named if name in inputs.base.entries and name not in seen)


def _removals(inputs: GateInputs, run: Run, named: set[str], reason: str) -> list[Waiver]:
    renamed = {waiver.surface for waiver in inputs.unspent if waiver.renamed_to}
    gone = _gone(inputs, run, named - renamed)
    return [Waiver(name, reason, removed=True, variant=inputs.settings.variant) for name in gone]


def _rename(inputs: GateInputs, run: Run, globs: Sequence[str], reason: str, new_name: str) -> Waiver:
    if len(globs) != 1 or not _gone(inputs, run, globs):
        raise InputError("--renamed-to takes one old name, which the base has and the last run did not measure.")
    if not any(record.name == new_name for record in run.records):
        raise InputError(f"The last run did not measure {new_name!r}. Run the test that records it first.")
    return Waiver(globs[0], reason, renamed_to=new_name, variant=inputs.settings.variant)


def _reason_for(change: Change, finding: Finding, reason: str, *, is_named: bool, losses: bool) -> str | None:
    """Return the reason that the waiver of a change gets, or None if the change is to stay unwaived."""
    earlier = change.waivers[-1].reason if change.waivers else None
    if change.is_loss and not losses:
        return earlier
    return reason if earlier is None or is_named or finding.violations else earlier


def _texts(waivers: Iterable[Waiver]) -> list[str]:
    return sorted(render_waivers([waiver]) for waiver in waivers)
