"""The baseline over git history: what each commit changed, and the waivers that came with it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple, TypedDict

import msgspec

from ..errors import InputError
from ..git import Repository
from ..settings import Settings, matches
from .baseline import VERSION, Entries, refuse_newer
from .changes import Change, apply_waivers, compare
from .entry import Entry
from .verdict import Finding
from .waiver_files import Waiver, parse_waivers

_BLOBS_AT_ONCE = 4  # One git process reads several versions, and a baseline can be megabytes.

#: Entries still as JSON: most are the same from one commit to the next, and need no decoding to tell.
_RawEntries = dict[str, msgspec.Raw]
_WaiversBySurface = Mapping[str, list[Waiver]]


@dataclass(frozen=True)
class Point:
    """A commit that changed the chosen surfaces. `before` and `after` are their bytes, or None where there was none."""

    commit: str
    date: str
    subject: str
    before: int | None
    after: int | None
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class BaselineHistory:
    """`points` has the newest first. `more` says that older ones exist, and `shallow` that the clone may lack some."""

    points: tuple[Point, ...] = ()
    more: bool = False
    shallow: bool = False


class _Commit(NamedTuple):
    id: str
    date: str
    subject: str
    #: The baseline's path then, from the top of the tree.
    path: str


class _Version(NamedTuple):
    commit: _Commit | None
    entries: _RawEntries


class _RawFile(TypedDict):
    surfaces: _RawEntries


def own_bytes(entry: Entry | None) -> int:
    """Return what an entry adds to a total. A workflow's whole adds nothing, since its steps are surfaces too."""
    if entry is None or ("definition" in entry and entry["definition"].get("workflow")):
        return 0
    return entry["bytes"]


def read_baseline_history(settings: Settings, name: str | None, most: int) -> BaselineHistory:
    """Return the newest `most` commits, along first parents, that changed the surface or glob `name`, or any."""
    repository = Repository.holding(settings.root)
    if repository is None:
        raise InputError("History is read from git, which finds no repository here.")
    points = tuple(islice(_points(repository, settings, name), most + 1))
    return BaselineHistory(points[:most], len(points) > most, repository.is_shallow())


def _points(repository: Repository, settings: Settings, name: str | None) -> Iterator[Point]:
    size: int | None = None
    for (commit, new), (earlier, old) in pairwise(chain(_versions(repository, settings), [_Version(None, {})])):
        assert commit is not None
        is_exact = name is not None and (name in new or name in old or not set(name) & set("*?["))
        new_chosen, old_chosen = _chosen(new, name, is_exact), _chosen(old, name, is_exact)
        moved = [each for each in new_chosen.keys() | old_chosen.keys() if new.get(each) != old.get(each)]
        heads, bases = _decoded(new, moved), _decoded(old, moved)
        if heads == bases:
            continue
        waivers = _new_waivers(repository, settings, commit, earlier)
        findings = tuple(_findings(bases, heads, _renames(waivers, old, new), waivers))
        if is_exact:
            before, after = _bytes_of(findings[0].base), _bytes_of(findings[0].head)
            for change in findings[0].changes:
                if change.kind == "renamed":
                    name = change.names[0]  # Older commits know the surface by its former name.
        else:
            total = _total(_decoded(new, list(new_chosen))) if size is None else size
            size = total - _total(heads) + _total(bases)
            before = size if old_chosen else None
            after = total if new_chosen else None
        yield Point(commit.id, commit.date, commit.subject, before, after, findings)


def _renames(waivers: _WaiversBySurface, old: _RawEntries, new: _RawEntries) -> dict[str, tuple[Waiver, Entry]]:
    """Return, by new name, the waiver of each rename that took place and the entry under the old name."""
    renames = {}
    for name in waivers:
        if name not in old or name in new:
            continue
        for waiver in waivers[name]:
            if waiver.renamed_to in new and waiver.renamed_to not in old:
                renames[waiver.renamed_to] = (waiver, _decoded(old, [name])[name])
    return renames


def _bytes_of(entry: Entry | None) -> int | None:
    return entry["bytes"] if entry else None


def _findings(
    bases: Entries, heads: Entries, renames: Mapping[str, tuple[Waiver, Entry]], waivers: _WaiversBySurface
) -> Iterator[Finding]:
    former_names = {waiver.surface for name, (waiver, _) in renames.items() if name in heads}
    for name in sorted((bases.keys() | heads.keys()) - former_names):
        base, head, own = bases.get(name), heads.get(name), waivers.get(name, [])
        changes = []
        if name in renames:
            rename, base = renames[name]
            own = own + waivers[rename.surface]
            changes.append(Change("renamed", names=(rename.surface,), waivers=(rename,)))
        if head is None:
            retiring = tuple(waiver for waiver in own if waiver.removed or waiver.renamed_to)
            changes.append(Change("removed", waivers=retiring))
        elif base is not None:
            changes += (apply_waivers(change, own, merged=True) for change in compare(base, head))
        if changes or base != head:
            yield Finding(name, base=base, head=head, changes=tuple(changes))


def _new_waivers(
    repository: Repository, settings: Settings, commit: _Commit, earlier: _Commit | None
) -> _WaiversBySurface:
    """Return, by surface, the waivers that `commit` has and the baseline's previous change, `earlier`, lacks."""
    if earlier is None:
        return {}
    now, then = _changed_waiver_files(repository, settings, commit, earlier)
    found = defaultdict(list)
    for file in sorted(now):
        spent = {waiver.identity for waiver in _parsed(then.get(file, ""), file)}
        for waiver in _parsed(now[file], file):
            if waiver.variant == settings.variant and waiver.identity not in spent:
                found[waiver.surface].append(waiver)
    return found


def _changed_waiver_files(
    repository: Repository, settings: Settings, commit: _Commit, earlier: _Commit
) -> list[dict[str, str]]:
    """Return, for each of the two commits, its text of the waiver files that differ between them, by name.

    Waivers pile up, so reading them all at each commit would take time that grows with the square of the history.
    """
    sides = [(each.id, _waivers_folder(repository, settings, each)) for each in (commit, earlier)]
    folders = [f":(literal){folder}" for _, folder in sides]
    paths = repository.records("diff-tree", "-r", "-z", "--name-only", earlier.id, commit.id, "--", *folders)
    names = [posixpath.basename(path) for path in paths if path.endswith(".toml")]
    blobs = repository.read(f"{side}:{folder}/{name}" for side, folder in sides for name in names)
    texts = []
    for side, folder in sides:
        held = {name: blobs.get(f"{side}:{folder}/{name}", b"") for name in names}
        texts.append({name: blob.decode("utf-8-sig", "replace") for name, blob in held.items() if blob})
    return texts


def _waivers_folder(repository: Repository, settings: Settings, commit: _Commit) -> str:
    prefix = repository.prefix
    if commit.path.endswith(settings.baseline):  # The project may have moved, with its waivers.
        prefix = commit.path.removesuffix(settings.baseline)
    return posixpath.normpath(prefix + settings.waivers)


def _parsed(text: str, file: str) -> list[Waiver]:
    try:
        return parse_waivers(text, file, file, trusted=True)
    except InputError:
        return []  # A broken file allowed nothing.


def _versions(repository: Repository, settings: Settings) -> Iterator[_Version]:
    """Yield each whole version of the baseline, the newest first."""
    commits = _commits(repository, posixpath.normpath(repository.prefix + settings.baseline))
    while batch := list(islice(commits, _BLOBS_AT_ONCE)):
        blobs = repository.read(f"{commit.id}:{commit.path}" for commit in batch)
        for commit in batch:
            if (blob := blobs.get(f"{commit.id}:{commit.path}")) is None:
                yield _Version(commit, {})
                continue
            text = blob.decode("utf-8-sig", "replace")
            try:
                refuse_newer(text, VERSION, f"{commit.path} at {commit.id[:7]}")
                yield _Version(commit, msgspec.json.decode(text, type=_RawFile)["surfaces"])
            except (msgspec.DecodeError, RecursionError):
                continue  # Conflict markers, say: the commit that mended them shows the change.


def _commits(repository: Repository, path: str) -> Iterator[_Commit]:
    options = ("--first-parent", "-m", "--root", "--follow", "--name-status", "--no-show-signature", "-z")
    command = ("-c", "log.diffMerges=first-parent", "log", *options, "--format=%H %cs %s")
    fields = iter((repository.run(*command, "HEAD", "--", f":(literal){path}") or "").split("\0")[:-1])
    for header in fields:
        commit, date, subject = header.split(" ", 2)
        status, path = next(fields).strip(), next(fields)
        if status.startswith(("R", "C")):
            path = next(fields)
        yield _Commit(commit, date, subject.encode(errors="replace").decode(), path)
        if status.startswith("C"):
            return  # A new variant looks like a copy of another, whose history is not its own.


def _chosen(entries: _RawEntries, name: str | None, is_exact: bool) -> _RawEntries:
    if name is None:
        return entries
    if is_exact:
        return {name: entries[name]} if name in entries else {}
    return {each: entry for each, entry in entries.items() if matches(each, [name])}


def _decoded(entries: _RawEntries, names: list[str]) -> Entries:
    wanted = msgspec.json.encode({name: entries[name] for name in names if name in entries})
    try:
        return msgspec.json.decode(wanted, type=Entries)
    except msgspec.DecodeError as error:
        raise InputError(f"A baseline in git history is broken: {error}. Stop before it with --limit.") from None


def _total(entries: Entries) -> int:
    return sum(map(own_bytes, entries.values()))
