"""Where the gate meets the project's files: gather what a run is judged against, and write an update."""

from collections.abc import Mapping
from dataclasses import replace

from ..settings import Settings
from .base import find_base
from .baseline import ConflictedBaseline, read_baseline, write_baseline
from .events import in_ci
from .judge import GateInputs, judge
from .run import Run
from .verdict import Mode, Verdict
from .waiver_files import identities, read_waivers


def load_inputs(settings: Settings, environ: Mapping[str, str], mode: Mode, ref: str | None = None) -> GateInputs:
    """Read the baseline, the base and the waivers. Raise InputError if one is broken."""
    try:
        committed, conflicted = read_baseline(settings.root, settings.baseline), False
    except ConflictedBaseline:
        if mode is not Mode.UPDATE:
            raise
        committed, conflicted = None, True
    base = find_base(settings, environ, ref, committed)
    if conflicted:
        committed = base.entries
        base = replace(base, notes=(*base.notes, "The baseline has conflict markers, so this starts from the base's."))
    waivers = [each for each in read_waivers(settings, base.waiver_files) if each.variant == settings.variant]
    files = {waiver.file for waiver in waivers}
    held = identities({name: text for name, text in base.waiver_files.items() if name in files})
    unspent = tuple(waiver for waiver in waivers if waiver.identity not in held)
    spent = tuple(waiver for waiver in waivers if waiver.identity in held)
    return GateInputs(settings, base, committed, unspent, spent, in_ci(environ))


def decide(inputs: GateInputs, run: Run, mode: Mode) -> Verdict:
    """Judge a run and, for an update that passes, write the baseline if it changes."""
    if mode is not Mode.UPDATE:
        return judge(inputs, run, mode)
    settings = inputs.settings
    try:
        # Another update may have finished while the tests ran, and its entries must not be lost.
        inputs = replace(inputs, committed=read_baseline(settings.root, settings.baseline))
        on_disk: object = inputs.committed or {}
    except ConflictedBaseline:
        on_disk = None
    verdict = judge(inputs, run, mode)
    if not verdict.passed or verdict.candidate == on_disk:
        return verdict
    write_baseline(settings.root / settings.baseline, verdict.candidate)
    return replace(verdict, written=True)
