"""The results of several runs, judged as one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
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
    return Run(
        records=tuple(record for run in runs for record in run.records),
        failed=_distinct(run.failed for run in runs),
        refused=_distinct(run.refused for run in runs),
        interrupted=tuple(f"{file}: {why}" for file, run in shards.items() for why in run.interrupted),
        gaps=tuple(f"{file}: {gap}" for file, run in shards.items() for gap in run.gaps if "deselected" not in gap),
        variant=runs[0].variant,
        attachments=dict(attachments),
        sources=tuple(shards),
    )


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
