"""A run from a monorepo's root, in which each package is judged against its own baseline, settings and waivers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from .judge import GateInputs
from .run import Run

#: The key of the project at the root. A package's key is its folder from there.
TOP = ""


def runs_by_folder(run: Run) -> dict[str, Run]:
    """Return the root's own run, and each package's."""
    return {TOP: replace(run, packages={}), **run.packages}


def to_judge(runs: Mapping[str, Run], inputs: Mapping[str, GateInputs]) -> dict[str, GateInputs]:
    """Return the inputs, by folder, of the projects that have a surface. With none, the root fails for that."""
    package_bases = [own.base.entries for folder, own in inputs.items() if folder != TOP]
    chosen = {}
    for folder, own in inputs.items():
        # A root with no baseline takes that of a package that has moved for its own, but the package answers for it.
        is_borrowed = folder == TOP and own.base.entries in package_bases
        is_held = bool(own.base.entries) and not is_borrowed
        if runs[folder].records or runs[folder].refused or own.committed or is_held:
            chosen[folder] = _with_note(own, folder)
    return chosen or {TOP: inputs[TOP]}


def report_paths(paths: Iterable[Path], folder: str) -> list[Path]:
    """Return where a project's reports go: `report.md` is `report.packages.api.md` for the folder `packages/api`."""
    if folder == TOP:
        return list(paths)
    return [path.with_name(f"{path.stem}.{folder.replace('/', '.')}{path.suffix}") for path in paths]


def heading(folder: str) -> str:
    """Return the line that opens a package's text report. The root's has none."""
    return "" if folder == TOP else f"In {folder}:\n"


def way_to(root: Path, folder: str, here: Path) -> str:
    """Return where someone who is `here` must go to run a command on the project at `root`, or "" for nowhere."""
    if root == here or (folder == TOP and here.is_relative_to(root)):
        return ""
    way = root.relative_to(here) if root.is_relative_to(here) else root
    return way.as_posix()


def _with_note(inputs: GateInputs, folder: str) -> GateInputs:
    if folder == TOP:
        return inputs
    notes = (*inputs.base.notes, f"package: {folder} (run waive in that folder)")
    return replace(inputs, base=replace(inputs.base, notes=notes))
