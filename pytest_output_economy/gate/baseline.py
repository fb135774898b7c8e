"""The baseline file."""

import re
from functools import lru_cache
from pathlib import Path
from typing import TypedDict

import msgspec

from ..errors import InputError
from ..files import read_text, write_atomically
from .entry import Entry

VERSION = 1
UPDATE_COMMAND = "pytest --output-economy-update"

Entries = dict[str, Entry]


class BrokenBaseline(InputError):
    """The file is not a baseline."""


class ConflictedBaseline(BrokenBaseline):
    """A merge left its markers in the file."""


class _Versioned(TypedDict):
    version: int


class _File(_Versioned):
    surfaces: Entries


def parse_baseline(text: str, source: str) -> Entries:
    try:
        refuse_newer(text, VERSION, source)
        return _surfaces(text)
    except (msgspec.DecodeError, RecursionError) as error:
        if marker := re.search(r"^(?:<{7}|>{7})", text, re.MULTILINE):
            line = text.count("\n", 0, marker.start()) + 1
            raise ConflictedBaseline(f"{source}:{line}: conflict markers. To resolve them: {UPDATE_COMMAND}") from None
        if offset := re.search(r"\(byte (\d+)\)", str(error)):
            source += ":" + str(text.encode().count(b"\n", 0, int(offset[1])) + 1)
        raise BrokenBaseline(
            f"{source}: not a baseline: {error}. Restore it from git, or delete it and run: {UPDATE_COMMAND}"
        ) from None


@lru_cache(maxsize=1)
def _surfaces(text: str) -> Entries:
    """Cached, since the base's baseline is usually the committed one. Nothing changes entries in place."""
    return msgspec.json.decode(text, type=_File)["surfaces"]


def refuse_newer(text: str, known: int, source: object) -> None:
    """Raise InputError if the JSON file's `version` is above the one that this release reads."""
    version = msgspec.json.decode(text, type=_Versioned)["version"]
    if version > known:
        raise InputError(
            f"{source}: version {version} is newer than this release reads. Upgrade pytest-output-economy."
        )
    if version < 1:
        raise msgspec.DecodeError(f"there is no version {version}")


def read_baseline(root: Path, path: str) -> Entries | None:
    """Return the entries of the file at `path` from `root`, or None if there is no file."""
    return parse_baseline(read_text(root / path, path), path) if (root / path).exists() else None


def write_baseline(path: Path, entries: Entries) -> None:
    # One value to a line, so that changes to neighbouring surfaces have unchanged lines between them and merge.
    surfaces = msgspec.json.encode(entries, order="sorted")
    write_atomically(path, msgspec.json.format(b'{"version":%d,"surfaces":%b}' % (VERSION, surfaces)) + b"\n")
