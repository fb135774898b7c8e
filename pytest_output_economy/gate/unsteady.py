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


def with_unsteady(verdict: Verdict) -> Verdict:
    """Note each stale surface that the run before this one measured otherwise, if no file has changed since."""
    path = earlier_run_path(verdict.settings.root)
    try:
        earlier, since = read_run(path), path.stat().st_mtime
    except InputError:
        return verdict
    if earlier.variant != verdict.run.variant:
        return verdict
    before = {record.name: record.entry for record in earlier.records}
    unsteady = {}
    for finding in verdict.findings:
        old = before.get(finding.name)
        if finding.stale and finding.record and old and settled(old, finding.record.entry) != old:
            unsteady[finding.name] = old
    if unsteady and not _any_file_changed(verdict, since):
        return replace(verdict, unsteady=unsteady)
    return verdict


def _any_file_changed(verdict: Verdict, since: float) -> bool:
    settings = verdict.settings
    repository = Repository.holding(settings.root)
    if repository is None:
        return True
    own = [settings.root / path for path in (settings.baseline, settings.waivers, samples_folder(settings))]
    listing = repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    paths = {repository.top / path for path in listing.split("\0")[:-1]}
    paths = {path for path in paths if not _is_ours(path, own)}
    # A file that was deleted shows only in the time of its folder. Our own folders are made at the root.
    paths.update({path.parent for path in paths} - {settings.root})
    try:
        return any(os.lstat(path).st_mtime > since for path in paths)
    except OSError:
        return True


def _is_ours(path: Path, own: list[Path]) -> bool:
    return path.suffix == ".pyc" or any(map(path.is_relative_to, own))
