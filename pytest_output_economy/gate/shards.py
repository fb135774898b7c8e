"""The results of several runs, judged as one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..settings import matches
from ..wording import listing
from .judge import GateInputs
from .project import decide
from .run import Run
from .verdict import Mode, Verdict


def unite(shards: Mapping[str, Run]) -> Run:
    """Return the whole run that the shards, which are given by file name, add up to.

    Each shard is narrowed or partial by nature. The whole is neither, so nothing that all of them lack is excused.
    """
    files = {run.variant: file for file, run in shards.items()}
    if len(files) > 1:
        found = ", ".join(f"{file} is for {variant or 'no variant'}" for variant, file in files.items())
        raise InputError(f"Each variant has its own baseline, so merge each apart: {found}.")
    runs = [shards[file] for file in sorted(shards)]
    attachments: dict[str, list[Any]] = defaultdict(list)
    for run in runs:
        for kind, items in run.attachments.items():
            attachments[kind] += items
    folders = _distinct(run.packages for run in runs)
    return Run(
        records=tuple(record for run in runs for record in run.records),
        failed=_distinct(run.failed for run in runs),
        refused=_distinct(run.refused for run in runs),
        interrupted=tuple(f"{file}: {why}" for file, run in shards.items() for why in run.interrupted),
        gaps=tuple(f"{file}: {gap}" for file, run in shards.items() for gap in run.gaps),
        variant=runs[0].variant,
        attachments=dict(attachments),
        sources=tuple(shards),
        packages={folder: unite(_shards_of(folder, shards)) for folder in folders},
    )


def refuse_other_commits(shards: Mapping[str, Run], checked_out: Collection[str]) -> None:
    """Raise InputError unless the shards are of one commit, and that is one of those `checked_out`, if any are.

    A file that names no commit, as those of an earlier release do, is taken on trust.
    """
    files = {run.commit: file for file, run in shards.items() if run.commit}
    for commit, file in files.items():
        if checked_out and commit not in checked_out:
            raise InputError(
                f"{file} was measured at commit {commit[:7]}, which is not the one checked out. "
                "Check that commit out, or run the tests again."
            )
    if len(files) > 1 and not checked_out:
        found = ", ".join(f"{file} is of {commit[:7]}" for commit, file in files.items())
        raise InputError(f"The files are of different commits: {found}. Run the tests again.")


def _shards_of(folder: str, shards: Mapping[str, Run]) -> dict[str, Run]:
    """Return each shard's part in a package. One that never reached the package may still have failed."""
    parts = {}
    for file, run in shards.items():
        nothing = Run(failed=run.failed, interrupted=run.interrupted, variant=run.variant)
        parts[file] = run.packages.get(folder, nothing)
    return parts


def decide_united(inputs: GateInputs, run: Run, mode: Mode, *, prune: bool) -> Verdict:
    """Judge a united run. A deleted test looks just like a missing shard, so an update drops nothing unless `prune`."""
    problems = []
    # A check leaves these to pytest's own exit code, but here the verdict is all that speaks for the shards.
    if mode is Mode.CHECK and run.failed:
        problems.append(f"Tests failed in the shards: {listing(run.failed)}.")
    if mode is Mode.CHECK and run.interrupted:
        problems.append(f"Shards did not finish: {listing(run.interrupted)}.")
    if not prune and not run.partial and (lacking := _lacking(inputs, run)):
        doubt = "a shard may be missing"
        if mode is Mode.UPDATE:
            doubt = f"no file has {listing(lacking)}. Add the missing shard, or if the tests are gone, add --prune"
        # As an interruption, it also keeps `waive --all --losses` from taking these surfaces for removed.
        run = replace(run, interrupted=(*run.interrupted, doubt))
    verdict = decide(inputs, run, mode)
    return replace(verdict, problems=(*verdict.problems, *problems))


def _lacking(inputs: GateInputs, run: Run) -> list[str]:
    """Return the committed surfaces whose absence from the run nothing explains."""
    explained = {record.name for record in run.records}.union(run.refused)
    explained.update(waiver.surface for waiver in inputs.unspent if waiver.removed or waiver.renamed_to)
    absent = (inputs.committed or {}).keys() - explained
    return sorted(name for name in absent if not matches(name, inputs.settings.optional))


def _distinct(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(sorted(set().union(*groups)))
