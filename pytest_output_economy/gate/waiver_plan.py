"""Work out the exact waivers that a run needs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..files import write_atomically
from ..git import Repository
from ..settings import Settings, matches
from ..wording import suggestion
from .branches import Clone
from .changes import Change
from .judge import GateInputs, judge
from .run import Run
from .snapshot import read_waiver_texts, take_snapshot
from .verdict import Finding, Mode
from .waiver_files import Waiver, delete_waivers, identities, render_waivers


@dataclass(frozen=True)
class Plan:
    """`left` has the surfaces whose losses stay unwaived."""

    waivers: tuple[Waiver, ...]
    replaced: tuple[Waiver, ...]
    left: tuple[Finding, ...]


def plan_waivers(
    inputs: GateInputs, run: Run, globs: Sequence[str], reason: str, *, losses: bool, renamed_to: str | None
) -> Plan:
    if inputs.base.problem:
        raise InputError(inputs.base.problem)
    asked = _retirements(inputs, run, globs, reason, losses, renamed_to)
    variant = inputs.settings.variant
    earlier = [waiver for waiver in inputs.unspent if waiver.surface not in {each.surface for each in asked}]
    verdict = judge(replace(inputs, unspent=(*asked, *earlier)), run, Mode.UPDATE)

    waivers: list[Waiver] = []
    left, covered = [], set()
    for finding in verdict.findings:
        names = [finding.name, *(change.names[0] for change in finding.changes if change.kind == "renamed")]
        if not any(matches(name, globs) for name in names):
            continue
        by_reason = defaultdict(list)
        for change in finding.changes:
            if change.kind == "renamed":
                waivers += change.waivers
            elif losses or not change.is_loss:
                is_new = not change.waivers or finding.name in globs or finding.violations
                by_reason[reason if is_new else change.waivers[-1].reason].append(change)
            elif change.waivers:  # A loss that was waived before keeps its waiver and its reason.
                by_reason[change.waivers[-1].reason].append(change)
        if not losses and any(change.is_loss for change in finding.violations):
            left.append(finding)
        waivers += (_waiver_for(finding.name, why, changes, variant) for why, changes in by_reason.items())
        covered.update(names)

    # Of a rename, only the step itself is kept: its figures are written anew under the new name.
    fresh = tuple(
        Waiver(each.surface, each.reason, renamed_to=each.renamed_to, variant=variant) if each.renamed_to else each
        for each in waivers
    )
    replaced = tuple(waiver for waiver in inputs.unspent if waiver.surface in covered)
    if sorted(render_waivers([each]) for each in fresh) == sorted(render_waivers([each]) for each in replaced):
        return Plan((), (), tuple(left))
    return Plan(fresh, replaced, tuple(left))


def carry_out(plan: Plan, settings: Settings) -> str | None:
    """Write the plan's waivers under a fresh name, delete those that they replace, and return the new file's path."""
    path = None
    if plan.waivers:
        slug = re.sub(r"[^a-z0-9]+", "-", plan.waivers[0].surface.lower())[:40].strip("-") or "waiver"
        path = f"{settings.waivers}/{slug}-{os.urandom(4).hex()}.toml"
        write_atomically(settings.root / path, render_waivers(plan.waivers).encode())
    delete_waivers(settings.root / settings.waivers, plan.replaced)
    return path


def held_by_default_branch(inputs: GateInputs, waivers: Iterable[Waiver]) -> list[Waiver]:
    """Return the waivers that are spent both here and on the default branch, so that no check can need them again."""
    settings = inputs.settings
    repository = Repository.holding(settings.root)
    clone = Clone(repository, may_fetch=inputs.in_ci and settings.fetch) if repository else None
    refs = clone and (clone.default_branches() or clone.branches(settings.base[:1]))
    commit = repository.commit(refs[0]) if repository and refs else None
    if repository is None or commit is None:
        raise InputError("There is no default branch here, so no waiver is known to be merged. Fetch it.")
    snapshot = take_snapshot(repository, commit, settings, inputs.committed or ())
    held = identities(read_waiver_texts(repository, commit, settings, snapshot)) & identities(inputs.base.waiver_files)
    return [waiver for waiver in waivers if waiver.identity in held]


def _waiver_for(surface: str, reason: str, changes: list[Change], variant: str | None) -> Waiver:
    kinds = {change.kind for change in changes}
    return Waiver(
        surface,
        reason,
        spans={change.metric: (change.before, change.after) for change in changes if change.metric},
        drops=tuple(name for change in changes if change.kind == "dropped" for name in change.names),
        redefined="redefined" in kinds,
        removed="removed" in kinds,
        variant=variant,
    )


def _retirements(
    inputs: GateInputs, run: Run, globs: Sequence[str], reason: str, losses: bool, renamed_to: str | None
) -> list[Waiver]:
    measured = {record.name for record in run.records}
    known = sorted(measured.union(inputs.base.entries, inputs.committed or ()))
    for glob in globs:
        if glob != "*" and not any(matches(name, [glob]) for name in known):
            raise InputError(f"No surface is named {glob!r}. {suggestion(glob, known[:2000])[:300]}")

    # A run that skipped a surface is no evidence that it is gone, but naming it in full is.
    gone = [name for name in globs if name in inputs.base.entries and name not in measured and name not in run.refused]
    variant = inputs.settings.variant
    if renamed_to is not None:
        if len(globs) != 1 or not gone:
            raise InputError("--renamed-to takes one old name, which the base has and the last run did not measure.")
        if renamed_to not in measured:
            raise InputError(f"The last run did not measure {renamed_to!r}. Run the test that records it first.")
        asked = [Waiver(gone[0], reason, renamed_to=renamed_to, variant=variant)]
    else:
        asked = [Waiver(name, reason, removed=True, variant=variant) for name in gone if losses]
        asked = [each for each in asked if not any(w.surface == each.surface and w.renamed_to for w in inputs.unspent)]
    return asked
