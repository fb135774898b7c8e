"""The first and last steps of `waive`: find the base that a run was judged against, and accept the run as an update."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from ..errors import InputError
from ..git import Repository
from ..settings import Settings
from .judge import GateInputs, judge
from .project import decide, load_inputs, with_lazy_files_counted, with_waivers_read
from .run import Run
from .verdict import Mode, Verdict


def inputs_of_run(settings: Settings, environ: Mapping[str, str], run: Run, ref: str | None) -> GateInputs:
    """Return what to judge `run` against: the base `ref` if the user named one, or else the base that the run had.

    `environ` holds the environment variables, which may describe a CI event.
    """
    return with_lazy_files_counted(_load(settings, environ, run, ref), run)


def accept(inputs: GateInputs, run: Run) -> Verdict:
    """Judge the run as an update, with the waivers as they are now. If it was of this HEAD, write what passes."""
    inputs = with_waivers_read(inputs)
    if is_of_head(run, inputs.settings):
        return decide(inputs, run, Mode.UPDATE)
    return judge(inputs, run, Mode.UPDATE)


def is_of_head(run: Run, settings: Settings) -> bool:
    """Whether the run measured the commit that is checked out."""
    return run.commit is not None and run.commit == Repository(settings.root).commit("HEAD")


def _load(settings: Settings, environ: Mapping[str, str], run: Run, ref: str | None) -> GateInputs:
    if ref or run.base_commit is None:
        return load_inputs(settings, environ, Mode.UPDATE, ref or run.base)
    with suppress(InputError):  # The name of a base in CI may mean nothing in this clone.
        inputs = load_inputs(settings, environ, Mode.UPDATE, run.base)
        if inputs.base.commit == run.base_commit:
            return inputs
    inputs = load_inputs(settings, environ, Mode.UPDATE, run.base_commit)
    return replace(inputs, base=replace(inputs.base, label=run.base_label or "the run's base"))
