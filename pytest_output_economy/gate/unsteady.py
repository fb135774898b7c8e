"""Tell a surface that varies from run to run from one that a change has moved."""

import os
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..git import Repository
from .run import earlier_run_path, read_run
from .sample_store import samples_folder
from .staleness import settled
from .verdict import Verdict

_NEVER_BUILT = (".*", "__pycache__", "node_modules", "venv")


def with_unsteady(verdict: Verdict) -> Verdict:
    """Return the verdict with `unsteady` set: the stale surfaces that differed in the last run of the same files."""
    path = earlier_run_path(verdict.settings.root)
    try:
        earlier_run = read_run(path)
    except InputError:
        return verdict
    earlier_time = path.stat().st_mtime
    if earlier_run.variant != verdict.run.variant:
        return verdict
    earlier_entries = {record.name: record.entry for record in earlier_run.records}
    unsteady = {}
    for finding in verdict.findings:
        earlier = earlier_entries.get(finding.name)
        if finding.stale and finding.record and earlier and settled(earlier, finding.record.entry) != earlier:
            unsteady[finding.name] = earlier
    if unsteady and not _any_file_changed(verdict, earlier_time):
        return replace(verdict, unsteady=unsteady)
    return verdict


def _any_file_changed(verdict: Verdict, since: float) -> bool:
    settings = verdict.settings
    repository = Repository.holding(settings.root)
    if repository is None:
        return True
    gate_paths = [settings.root / path for path in (settings.baseline, settings.waivers, samples_folder(settings))]
    listing = repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    # git ignores what a build writes, and that changes an output as much as the source does.
    listing += repository.run("ls-files", "-z", "--others", *(f"--exclude={name}" for name in _NEVER_BUILT)) or ""
    paths = set()
    for name in listing.split("\0")[:-1]:
        path = repository.top / name
        if _is_generated(path, gate_paths):
            continue
        paths.add(path)
        # A deleted file shows only in the time of its folder. The root is left out, since a run makes folders there.
        if path.parent != settings.root:
            paths.add(path.parent)
    try:
        return any(os.lstat(path).st_mtime > since for path in paths)
    except OSError:
        return True


def _is_generated(path: Path, gate_paths: list[Path]) -> bool:
    return path.suffix == ".pyc" or any(map(path.is_relative_to, gate_paths))
