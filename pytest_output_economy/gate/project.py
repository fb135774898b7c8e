"""Where the gate meets the project's files: gather what a run is judged against, and write an update."""

from collections.abc import Mapping
from dataclasses import replace

from ..files import read_text
from ..settings import Settings
from .base import find_base
from .baseline import ConflictedBaseline, Entries, read_baseline, resolve_conflict, write_baseline
from .events import in_ci
from .judge import GateInputs, judge
from .run import Run
from .verdict import Mode, Verdict
from .waiver_files import identities, read_waivers


def load_inputs(settings: Settings, environ: Mapping[str, str], mode: Mode, ref: str | None = None) -> GateInputs:
    """Read the baseline, the base and the waivers. Raise InputError if one is broken.

    `environ` tells of the CI system, and `ref` is the base named on the command line, if any.
    """
    try:
        committed, conflicted = read_baseline(settings.root, settings.baseline), False
    except ConflictedBaseline:
        if mode is not Mode.UPDATE:
            raise
        committed, conflicted = None, True
    base = find_base(settings, environ, ref, committed)
    if conflicted:
        committed = resolve_conflict(read_text(settings.root / settings.baseline), base.entries)
        note = "The baseline has conflict markers, so this starts from the changes of both sides."
        base = replace(base, notes=(*base.notes, note))
    return with_waivers_read(GateInputs(settings, base, committed, in_ci=in_ci(environ)))


def with_waivers_read(inputs: GateInputs) -> GateInputs:
    """Return the inputs with the waivers that the project's folder holds now."""
    settings, at_base = inputs.settings, inputs.base.waiver_files
    waivers = [each for each in read_waivers(settings, at_base) if each.variant == settings.variant]
    files = {waiver.file for waiver in waivers}
    held = identities({name: text for name, text in at_base.items() if name in files})
    unspent = tuple(waiver for waiver in waivers if waiver.identity not in held)
    spent = tuple(waiver for waiver in waivers if waiver.identity in held)
    return replace(inputs, unspent=unspent, spent=spent)


def decide(inputs: GateInputs, run: Run, mode: Mode) -> Verdict:
    """Judge a run. For an update that passes, write the baseline if it changes, and the samples."""
    inputs = with_lazy_files_counted(inputs, run)
    if mode is not Mode.UPDATE:
        return judge(inputs, run, mode)
    from .lock import update_lock
    from .sample_store import write_samples

    settings = inputs.settings
    with update_lock(settings.root):
        on_disk: Entries | None = None
        try:
            # Another update may have finished while the tests ran, and its entries must not be lost.
            inputs = replace(inputs, committed=read_baseline(settings.root, settings.baseline))
            on_disk = inputs.committed or {}
        except ConflictedBaseline:
            pass  # `load_inputs` has resolved it.
        verdict = judge(inputs, run, mode)
        if not verdict.passed:
            return verdict
        if verdict.candidate != on_disk:
            write_baseline(settings.root / settings.baseline, verdict.candidate)
            verdict = replace(verdict, written=True)
        write_samples(verdict, inputs.committed or {})
    return verdict


def with_lazy_files_counted(inputs: GateInputs, run: Run) -> GateInputs:
    """Return the inputs with the true words of each lazy file at the base, for every context that has changed.

    Editing a lazy file asks for no update, so the counts in the base's entry may be old.
    """
    heads = (inputs.committed or {}) | {record.name: record.entry for record in run.records}
    recounted = {}
    for name, entry in inputs.base.entries.items():
        is_context = "parts" in entry and "other_bytes" not in entry
        if is_context and inputs.base.commit and name in heads and heads[name].get("shape") != entry.get("shape"):
            from .lazy_files import recount_lazy_files

            recounted[name] = recount_lazy_files(entry, heads[name], inputs.settings.root, inputs.base.commit)
    return replace(inputs, base=replace(inputs.base, entries=inputs.base.entries | recounted)) if recounted else inputs
