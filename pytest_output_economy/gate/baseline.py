"""Read and write the baseline file."""

import re
from functools import lru_cache
from pathlib import Path
from typing import TypedDict, cast, get_type_hints

import msgspec

from ..errors import InputError
from ..files import read_text, write_atomically
from .entry import VERSION, Entry, with_totals, without_totals

UPDATE_COMMAND = "pytest --output-economy-update"

_CONFLICT = r"(?ms)^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\n(?P<theirs>.*?)^>{7}[^\n]*\n?"

Entries = dict[str, Entry]


class BrokenBaseline(InputError):
    """The file is not a baseline."""


class ConflictedBaseline(BrokenBaseline):
    """A merge left its markers in the file."""


class _Versioned(TypedDict):
    version: int


# In the file no key is required, since an entry that has parts has no `bytes`.
_StoredEntry = TypedDict("_StoredEntry", get_type_hints(Entry), total=False)  # type: ignore[misc]


class _File(_Versioned):
    surfaces: dict[str, _StoredEntry]


class _StoredPart(msgspec.Struct):
    """The keys of a part that the gate itself reads."""

    type: str
    bytes: int = 0
    lines: int = 0
    text_words: int = 0
    follows: str = ""
    parameters: dict[str, str] = {}
    problems: list[str] = []
    dead_imports: list[str] = []


def parse_baseline(text: str, source: str) -> Entries:
    """Return the entries of a baseline of any version. `source` names it in errors."""
    try:
        refuse_newer(text, VERSION, source)
        return _surfaces(text)
    except (msgspec.DecodeError, RecursionError) as error:
        marker = re.search(r"^(?:<{7}|>{7})", text, re.MULTILINE)
        if marker:
            line = text.count("\n", 0, marker.start()) + 1
            raise ConflictedBaseline(f"{source}:{line}: conflict markers. To resolve them: {UPDATE_COMMAND}") from None
        offset = re.search(r"\(byte (\d+)\)", str(error))
        if offset:
            line = text.encode().count(b"\n", 0, int(offset[1])) + 1
            source += f":{line}"
        raise BrokenBaseline(
            f"{source}: not a baseline: {error}. Restore it from git, or delete it and run: {UPDATE_COMMAND}"
        ) from None


@lru_cache(maxsize=1)
def _surfaces(text: str) -> Entries:
    """Cached, since the base's baseline is usually the committed one. Nothing changes entries in place."""
    return _completed(msgspec.json.decode(text, type=_File)["surfaces"])


def decode_entries(surfaces: bytes) -> Entries:
    """Return the entries in `surfaces`, the JSON of the file's member of that name, or raise DecodeError."""
    return _completed(msgspec.json.decode(surfaces, type=dict[str, _StoredEntry]))


def _completed(stored: dict[str, _StoredEntry]) -> Entries:
    """Check the stored entries, and add the totals that the file leaves out."""
    entries = cast(Entries, stored)
    for name, entry in entries.items():
        if "parts" in entry:
            msgspec.convert(entry["parts"], dict[str, _StoredPart])
            entries[name] = with_totals(entry)
        elif "bytes" not in entry:
            raise msgspec.DecodeError(f"the surface {name!r} has no `bytes`")
        if "text" not in entry.get("views", ("text",)):
            raise msgspec.DecodeError(f"the surface {name!r} has no view `text`")
    return entries


def resolve_conflict(text: str, base: Entries) -> Entries:
    """Return the entries of a file with conflict markers: for each surface, the side that differs from the `base`."""
    text = text.replace("\r\n", "\n")
    entries = dict(base)
    for side in ("theirs", "ours"):
        try:
            surfaces = _surfaces(re.sub(_CONFLICT, rf"\g<{side}>", text))
        except (msgspec.DecodeError, RecursionError):
            continue  # A side that is broken changes nothing.
        for name, entry in surfaces.items():
            if entry != base.get(name):
                entries[name] = entry
    return entries


def refuse_newer(text: str, known: int, source: object) -> None:
    """Raise InputError if the `version` in a JSON `text` is above the newest `known`. `source` names it in errors."""
    version = msgspec.json.decode(text, type=_Versioned)["version"]
    if version > known:
        raise InputError(
            f"{source}: version {version} is newer than this release reads. Upgrade pytest-output-economy."
        )
    if version < 1:
        raise msgspec.DecodeError(f"there is no version {version}")


def read_baseline(root: Path, path: str) -> Entries | None:
    """Return the entries of the file at `path` from `root`, or None if there is no file."""
    if not (root / path).exists():
        return None
    return parse_baseline(read_text(root / path, path), path)


def write_baseline(path: Path, entries: Entries) -> None:
    """Write the file with one value to a line, so that changes to neighbours have unchanged lines between them."""
    stored: dict[str, object] = {}
    for name, entry in entries.items():
        stored[name] = without_totals(entry) if "parts" in entry else entry
    surfaces = msgspec.json.encode(stored, order="sorted")
    write_atomically(path, msgspec.json.format(b'{"version":%d,"surfaces":%b}' % (VERSION, surfaces)) + b"\n")
