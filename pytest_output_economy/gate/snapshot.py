"""Find this project's baseline and waivers in another commit, wherever they were then."""

import posixpath
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from ..errors import InputError
from ..files import decode
from ..git import Repository
from ..settings import FILES, Settings, baseline_path, table_in, waivers_path
from .baseline import BrokenBaseline, Entries, parse_baseline


@dataclass(frozen=True)
class Snapshot:
    """A commit's baseline, if it has one. Paths are from the top of the tree."""

    entries: Entries | None
    path: str
    waivers_folder: str
    notes: tuple[str, ...] = ()
    #: The commit's waiver files, each as `COMMIT:path`, or None if they have not been listed yet.
    waiver_objects: tuple[str, ...] | None = None


def take_snapshot(repository: Repository, commit: str, settings: Settings, names: Collection[str] = ()) -> Snapshot:
    """Return the baseline that `commit` has for the project of these `settings`.

    `names` are the project's surfaces today. If its folder has moved, they show which of the old baselines is its own.
    """
    baseline_today = _join(repository.prefix, settings.baseline)
    if baseline_today.startswith("../"):
        raise InputError(f"{settings.source}: the baseline {settings.baseline} is outside the repository. Move it in.")
    # The baseline and the waivers are nearly always where they are today, so one git process reads them all.
    waivers_today = _join(repository.prefix, settings.waivers)
    settings_files = [repository.prefix + name for name in FILES]
    wanted = [baseline_today, waivers_today, *settings_files]
    blobs, folders = repository.read_files_and_folders(f"{commit}:{path}" for path in wanted)
    settings_then = _settings_in(blobs, commit, repository.prefix)
    baseline_then = _join(repository.prefix, baseline_path(settings_then, settings.variant))
    waivers_then = _join(repository.prefix, waivers_path(settings_then))
    if baseline_then != baseline_today:
        blobs |= repository.read([f"{commit}:{baseline_then}"])
    for path in (baseline_then, baseline_today):
        if f"{commit}:{path}" in blobs:
            snapshot = _parsed(repository, commit, path, blobs[f"{commit}:{path}"], waivers_then)
            if waivers_then == waivers_today:
                snapshot = replace(snapshot, waiver_objects=_waiver_objects(folders))
            return snapshot
    paths = set(repository.paths(commit, recursive=True))
    if baseline_then in paths:  # A partial clone that is offline must not pass for a base with no baseline.
        raise InputError(f"git cannot read {baseline_then} at {commit[:7]}. Fetch that commit in full.")
    moved = _moved_baseline(repository, commit, paths, settings, names)
    return moved or Snapshot(None, baseline_today, waivers_then)


def read_waiver_texts(repository: Repository, commit: str, settings: Settings, snapshot: Snapshot) -> dict[str, str]:
    """Return the text of each waiver file in `commit` by name, from its `snapshot`'s folder and from today's."""
    objects = snapshot.waiver_objects
    if objects is None:
        paths = sorted({_join(repository.prefix, settings.waivers), snapshot.waivers_folder})
        _, folders = repository.read_files_and_folders(f"{commit}:{path}" for path in paths)
        objects = _waiver_objects(folders)
    texts = {}
    for name, blob in repository.read(objects).items():
        texts[posixpath.basename(name.partition(":")[2])] = blob.decode("utf-8-sig", "replace")
    return texts


def taken_over(repository: Repository, commit: str, settings: Settings, names: Collection[str]) -> Entries:
    """Return the entries for the surfaces `names` that `commit` has in the baselines of packages within the project.

    Only baselines that have since been deleted count. Deleting a package's baseline hands its surfaces to the project
    around it, where they must not count as new.
    """
    if not names:
        return {}
    pattern = f"{repository.prefix}*/{baseline_path({}, settings.variant)}"
    deleted = repository.records("diff-index", "-z", "--name-only", "--diff-filter=D", commit, "--", pattern)
    found = {}
    for path in deleted:
        entries = _read_snapshot(repository, commit, path, "").entries or {}
        for name in names:
            if name in entries:
                found[name] = entries[name]
    return found


def _waiver_objects(folders: Mapping[str, list[str]]) -> tuple[str, ...]:
    objects: list[str] = []
    for folder, names in folders.items():
        commit, _, path = folder.partition(":")
        for name in names:
            if name.endswith(".toml"):
                objects.append(f"{commit}:{posixpath.join(path, name)}")
    return tuple(objects)


def _read_snapshot(repository: Repository, commit: str, path: str, waivers: str) -> Snapshot:
    key = f"{commit}:{path}"
    return _parsed(repository, commit, path, repository.read([key]).get(key, b""), waivers)


def _parsed(repository: Repository, commit: str, path: str, blob: bytes, waivers: str) -> Snapshot:
    source = f"{path} at {commit[:7]}"
    try:
        return Snapshot(parse_baseline(decode(blob, source), source), path, waivers)
    except BrokenBaseline:
        # Refusing here would also refuse the change that mends the file.
        earlier = repository.lines("log", "-20", "--first-parent", "--format=%H", commit, "--", f":(literal){path}")
        for name, older in repository.read(f"{each}:{path}" for each in earlier).items():
            with suppress(BrokenBaseline):
                note = f"{source} is broken, so the last whole one, at {name[:7]}, stands for it."
                return Snapshot(parse_baseline(decode(older, source), source), path, waivers, (note,))
        raise BrokenBaseline(f"{source} is broken, with no whole one before it. Name another base.") from None


def _moved_baseline(
    repository: Repository, commit: str, paths: set[str], settings: Settings, names: Collection[str]
) -> Snapshot | None:
    """Among the projects that are no longer where the commit had them, return the baseline most like this one's."""
    projects = _project_files(paths, settings)
    wanted = []
    for prefix in projects:
        wanted += [f"{commit}:{prefix}{name}" for name in FILES]
    blobs = repository.read(wanted)
    moved = {}
    for prefix in sorted(projects):
        table = _settings_in(blobs, commit, prefix)
        path = _join(prefix, baseline_path(table, settings.variant))
        if path in paths and _is_any_gone(repository, {path, *projects[prefix]}):
            moved[prefix] = _read_snapshot(repository, commit, path, _join(prefix, waivers_path(table)))
    if not moved:
        return None

    def likeness(prefix: str) -> tuple[int, bool]:
        shared_surfaces = [name for name in moved[prefix].entries or () if name in names]
        has_same_folder_name = PurePosixPath(prefix).name == PurePosixPath(repository.prefix).name
        return len(shared_surfaces), has_same_folder_name

    return moved[max(moved, key=likeness)]


def _project_files(paths: set[str], settings: Settings) -> dict[str, list[str]]:
    """Return the `paths` that mark a project, such as a settings file or a baseline, by the project's folder."""
    markers = (*FILES, baseline_path({}, settings.variant))
    projects: dict[str, list[str]] = {}
    for path in paths:
        for marker in markers:
            if path == marker or path.endswith(f"/{marker}"):
                projects.setdefault(path.removesuffix(marker), []).append(path)
    return projects


def _is_any_gone(repository: Repository, paths: set[str]) -> bool:
    """Whether any of the files was deleted or moved. One that a sparse checkout leaves out is still there."""
    absent = [path for path in paths if not (repository.top / path).exists()]
    if not absent:
        return False
    pathspecs = [f":(literal){path}" for path in absent]
    listed = repository.records("ls-files", "-t", "-z", "--", *pathspecs)
    return any(f"S {path}" not in listed for path in absent)


def _settings_in(blobs: Mapping[str, bytes], commit: str, prefix: str) -> Mapping[str, Any]:
    """Return the settings that the folder `prefix` had in the commit, whose settings files are among the `blobs`."""
    for name in FILES:
        blob = blobs.get(f"{commit}:{prefix}{name}")
        if blob is None:
            continue
        with suppress(InputError):  # Broken settings are skipped, so that the change that mends them can pass.
            table = table_in(decode(blob, name), name)
            if table is not None:
                return table
    return {}


def _join(prefix: str, path: str) -> str:
    return posixpath.normpath(prefix + path)
