"""Work out the exact waivers that a run needs."""

import os
import re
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
from .judge import GateInputs, judge, waivers_by_surface
from .run import Run
from .snapshot import read_waiver_texts, take_snapshot
from .verdict import Finding, Mode
from .waiver_drafts import SurfaceDraft
from .waiver_files import Waiver, edit_waivers, identities, render_waivers


@dataclass
class Plan:
    """What `waive` will do to the waiver files."""

    #: The waivers to write, in one new file.
    waivers: list[Waiver] = field(default_factory=list)
    #: The branch's own waivers, not yet committed, whose place the new ones take.
    replaced: list[Waiver] = field(default_factory=list)
    #: Each committed waiver that allows too much, with what it becomes.
    corrected: list[tuple[Waiver, Waiver]] = field(default_factory=list)


def plan_waivers(
    inputs: GateInputs, run: Run, globs: Sequence[str], reason: str, *, losses: bool, renamed_to: str | None
) -> Plan:
    """Plan the waivers that `run` needs to pass against the base in `inputs`. Nothing is written.

    `globs` picks the surfaces, and `reason` goes into their new waivers. Growth is always waived, and losses only
    with `losses`. `renamed_to` is the new name of the one surface in `globs`, if it was renamed.
    """
    if inputs.base.problem:
        raise InputError(inputs.base.problem)
    named, chosen = _choose(inputs, run, globs)
    removals_and_renames = []
    if renamed_to is not None:
        removals_and_renames = [_rename(inputs, run, globs, reason, renamed_to)]
    elif losses:
        removals_and_renames = _removals(inputs, run, named, reason)
    at_head = _held_by(inputs, "HEAD") if inputs.unspent else frozenset()
    verdict = judge(_with_new_waivers(inputs, removals_and_renames, at_head), run, Mode.UPDATE)

    unspent = waivers_by_surface(inputs.unspent)
    plan = Plan()
    for finding in verdict.findings:
        if finding.name not in chosen and finding.base_name not in chosen:
            continue
        existing = list(unspent.get(finding.name, ()))
        if finding.base_name != finding.name:
            existing += unspent.get(finding.base_name, ())
        committed = [waiver for waiver in existing if waiver.identity in at_head]
        draft = SurfaceDraft(finding.name, inputs.settings.variant, committed)
        for change in finding.changes:
            why = _reason_for(change, finding, reason, is_named=finding.name in named, losses=losses)
            if why:
                draft.cover(change, why)
        plan.waivers += draft.waivers
        plan.corrected += draft.corrections
        plan.replaced += [waiver for waiver in existing if waiver.identity not in at_head]
    if _texts(plan.waivers) == _texts(plan.replaced):
        return Plan(corrected=plan.corrected)  # The files say this already.
    return plan


def carry_out(plan: Plan, settings: Settings) -> str | None:
    """Make the plan's changes in the waivers folder of `settings`. Return the new file's path, if there is one."""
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
    """Return those `waivers` that both the base and the default branch hold, so that no check can need them again."""
    settings = inputs.settings
    repository = Repository.holding(settings.root)
    refs = []
    if repository:
        clone = Clone(repository, may_fetch=inputs.in_ci and settings.fetch)
        refs = clone.default_branches() or clone.branches(settings.base[:1])
    if not refs:
        raise InputError("There is no default branch here, so no waiver is known to be merged. Fetch it.")
    held = _held_by(inputs, refs[0]) & identities(inputs.base.waiver_files)
    return [waiver for waiver in waivers if waiver.identity in held]


def _with_new_waivers(inputs: GateInputs, new: list[Waiver], at_head: frozenset[tuple[object, ...]]) -> GateInputs:
    """Add the `new` waivers, in the place of their surfaces' uncommitted ones. `at_head` identifies the committed."""
    surfaces = {waiver.surface for waiver in new}
    unspent = list(new)
    for waiver in inputs.unspent:
        if waiver.surface not in surfaces or waiver.identity in at_head:
            unspent.append(waiver)
    return replace(inputs, unspent=tuple(unspent))


def _held_by(inputs: GateInputs, ref: str) -> frozenset[tuple[object, ...]]:
    """Return the identities of the waivers that a commit holds."""
    repository = Repository.holding(inputs.settings.root)
    if repository is None:
        return frozenset()
    commit = repository.commit(ref)
    if commit is None:
        return frozenset()
    snapshot = take_snapshot(repository, commit, inputs.settings, inputs.committed or ())
    return identities(read_waiver_texts(repository, commit, inputs.settings, snapshot))


def _choose(inputs: GateInputs, run: Run, globs: Sequence[str]) -> tuple[set[str], set[str]]:
    """Return the surfaces that `globs` names in full, and all that it picks. A full name is never read as a glob."""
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
    """Return those of the `named` surfaces that the base has and the run did not record.

    The run may only have skipped one, so a surface counts as gone only when the user names it in full.
    """
    recorded = {record.name for record in run.records}.union(run.refused)
    return sorted(name for name in named if name in inputs.base.entries and name not in recorded)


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
    is_asked_for = losses or not change.is_loss
    if not change.waivers:
        return reason if is_asked_for else None
    if is_asked_for and (is_named or finding.violations):
        return reason
    return change.waivers[-1].reason


def _texts(waivers: Iterable[Waiver]) -> list[str]:
    return sorted(render_waivers([waiver]) for waiver in waivers)
