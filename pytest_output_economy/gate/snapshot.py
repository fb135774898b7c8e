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
    #: The commit's waiver files, each as `COMMIT:path`, where they are listed already.
    waiver_objects: tuple[str, ...] | None = None


def take_snapshot(repository: Repository, commit: str, settings: Settings, names: Collection[str] = ()) -> Snapshot:
    """Return the baseline of `commit`. Today's surface `names` tell this project from others that have moved."""
    today = _join(repository.prefix, settings.baseline)
    if today.startswith("../"):
        raise InputError(f"{settings.source}: the baseline {settings.baseline} is outside the repository. Move it in.")
    # The baseline and the waivers are nearly always where they are today, so one git process reads them all.
    waivers_today = _join(repository.prefix, settings.waivers)
    wanted = [today, waivers_today, *(repository.prefix + name for name in FILES)]
    blobs, folders = repository.read_files_and_folders(f"{commit}:{path}" for path in wanted)
    table = _table(blobs, commit, repository.prefix)
    then = _join(repository.prefix, baseline_path(table, settings.variant))
    waivers = _join(repository.prefix, waivers_path(table))
    if then != today:
        blobs |= repository.read([f"{commit}:{then}"])
    for path in (then, today):
        if f"{commit}:{path}" in blobs:
            snapshot = _parsed(repository, commit, path, blobs[f"{commit}:{path}"], waivers)
            if waivers == waivers_today:
                snapshot = replace(snapshot, waiver_objects=_waiver_objects(folders))
            return snapshot
    paths = set(repository.paths(commit, recursive=True))
    if then in paths:  # A partial clone that is offline must not pass for a base with no baseline.
        raise InputError(f"git cannot read {then} at {commit[:7]}. Fetch that commit in full.")
    return _moved(repository, commit, paths, settings, names) or Snapshot(None, today, waivers)


def read_waiver_texts(repository: Repository, commit: str, settings: Settings, snapshot: Snapshot) -> dict[str, str]:
    """Return a commit's waiver files by name, from its own waivers folder and from today's."""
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
    """Return the commit's entries for the `names` in the baselines, now deleted, of packages within the project.

    Deleting a package's baseline hands its surfaces to the project around it, where they must not count as new.
    """
    if not names:
        return {}
    pattern = f"{repository.prefix}*/{baseline_path({}, settings.variant)}"
    deleted = repository.records("diff-index", "-z", "--name-only", "--diff-filter=D", commit, "--", pattern)
    found = {}
    for path in deleted:
        blob = repository.read([f"{commit}:{path}"]).get(f"{commit}:{path}", b"")
        entries = _parsed(repository, commit, path, blob, "").entries or {}
        found.update({name: entries[name] for name in names if name in entries})
    return found


def _waiver_objects(folders: Mapping[str, list[str]]) -> tuple[str, ...]:
    objects: list[str] = []
    for folder, names in folders.items():
        commit, _, path = folder.partition(":")
        objects += [f"{commit}:{posixpath.join(path, name)}" for name in names if name.endswith(".toml")]
    return tuple(objects)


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


def _moved(
    repository: Repository, commit: str, paths: set[str], settings: Settings, names: Collection[str]
) -> Snapshot | None:
    """Look among the baselines whose project is no longer where the commit had it."""
    default = baseline_path({}, settings.variant)
    markers: dict[str, list[str]] = {}
    for path in paths:
        for marker in (*FILES, default):
            if path == marker or path.endswith(f"/{marker}"):
                markers.setdefault(path.removesuffix(marker), []).append(path)
    blobs = repository.read(f"{commit}:{prefix}{name}" for prefix in markers for name in FILES)
    found = []
    for prefix in sorted(markers):
        table = _table(blobs, commit, prefix)
        path = _join(prefix, baseline_path(table, settings.variant))
        if path in paths and _is_any_gone(repository, {path, *markers[prefix]}):
            blob = repository.read([f"{commit}:{path}"]).get(f"{commit}:{path}", b"")
            found.append((prefix, _parsed(repository, commit, path, blob, _join(prefix, waivers_path(table)))))

    def likeness(candidate: tuple[str, Snapshot]) -> tuple[int, int]:
        prefix, snapshot = candidate
        same_folder_name = PurePosixPath(prefix).name == PurePosixPath(repository.prefix).name
        return sum(name in names for name in snapshot.entries or ()), same_folder_name

    return max(found, key=likeness)[1] if found else None


def _is_any_gone(repository: Repository, paths: set[str]) -> bool:
    """Whether any of the files was deleted or moved. One that a sparse checkout leaves out is still there."""
    absent = [path for path in paths if not (repository.top / path).exists()]
    if not absent:
        return False
    listed = repository.records("ls-files", "-t", "-z", "--", *(f":(literal){path}" for path in absent))
    return any(f"S {path}" not in listed for path in absent)


def _table(blobs: Mapping[str, bytes], commit: str, prefix: str) -> Mapping[str, Any]:
    """Return the settings that the folder `prefix` had in the commit, whose settings files are among the `blobs`."""
    for name in FILES:
        blob = blobs.get(f"{commit}:{prefix}{name}")
        if blob is None:
            continue
        with suppress(InputError):  # The defaults stand for broken settings, so that a change can mend them.
            table = table_in(decode(blob, name), name)
            if table is not None:
                return table
    return {}


def _join(prefix: str, path: str) -> str:
    return posixpath.normpath(prefix + path)
