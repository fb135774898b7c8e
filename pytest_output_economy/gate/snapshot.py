"""Find this project's baseline and waivers in another commit, wherever they were then."""

import posixpath
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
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


def take_snapshot(repository: Repository, commit: str, settings: Settings, names: Collection[str] = ()) -> Snapshot:
    """Return the baseline of `commit`. Today's surface `names` tell this project from others that have moved."""
    today = _join(repository.prefix, settings.baseline)
    if today.startswith("../"):
        raise InputError(f"{settings.source}: the baseline {settings.baseline} is outside the repository. Move it in.")
    table = _tables(repository, commit, [repository.prefix]).get(repository.prefix, {})
    then = _join(repository.prefix, baseline_path(table, settings.variant))
    waivers = _join(repository.prefix, waivers_path(table))
    blobs = repository.read(f"{commit}:{path}" for path in (then, today))
    for path in (then, today):
        if (blob := blobs.get(f"{commit}:{path}")) is not None:
            return _parsed(repository, commit, path, blob, waivers)
    paths = set(repository.paths(commit, recursive=True))
    if then in paths:  # A partial clone that is offline must not pass for a base with no baseline.
        raise InputError(f"git cannot read {then} at {commit[:7]}. Fetch that commit in full.")
    return _moved(repository, commit, paths, settings, names) or Snapshot(None, today, waivers)


def read_waiver_texts(repository: Repository, commit: str, settings: Settings, snapshot: Snapshot) -> dict[str, str]:
    """Return a commit's waiver files by name, from its own waivers folder and from today's."""
    folders = {f"{folder}/" for folder in (_join(repository.prefix, settings.waivers), snapshot.waivers_folder)}
    paths = repository.paths(commit, *(f":(literal){folder}" for folder in sorted(folders)))
    blobs = repository.read(f"{commit}:{path}" for path in paths if path.endswith(".toml"))
    return {posixpath.basename(name): blob.decode("utf-8-sig", "replace") for name, blob in blobs.items()}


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
    tables = _tables(repository, commit, markers)
    found = []
    for prefix in sorted(markers):
        table = tables.get(prefix, {})
        path = _join(prefix, baseline_path(table, settings.variant))
        if path in paths and not all((repository.top / each).exists() for each in (path, *markers[prefix])):
            blob = repository.read([f"{commit}:{path}"]).get(f"{commit}:{path}", b"")
            found.append((prefix, _parsed(repository, commit, path, blob, _join(prefix, waivers_path(table)))))

    def likeness(candidate: tuple[str, Snapshot]) -> tuple[int, int]:
        prefix, snapshot = candidate
        same_folder_name = PurePosixPath(prefix).name == PurePosixPath(repository.prefix).name
        return sum(name in names for name in snapshot.entries or ()), same_folder_name

    return max(found, key=likeness)[1] if found else None


def _tables(repository: Repository, commit: str, prefixes: Collection[str]) -> dict[str, Mapping[str, Any]]:
    """Return the settings that each folder had in the commit."""
    files = {f"{commit}:{prefix}{name}": (prefix, name) for prefix in prefixes for name in FILES}
    tables: dict[str, Mapping[str, Any]] = {}
    for key, blob in repository.read(files).items():
        prefix, name = files[key]
        with suppress(InputError):  # The defaults stand for broken settings, so that a change can mend them.
            if (table := table_in(decode(blob, name), name)) is not None:
                tables.setdefault(prefix, table)
    return tables


def _join(prefix: str, path: str) -> str:
    return posixpath.normpath(prefix + path)
