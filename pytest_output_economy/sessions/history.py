"""The sessions under some paths, and how much of those paths they cover."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ..errors import InputError
from ..files import printable
from . import readers
from .joining import Joiner
from .model import Session
from .parts import SessionPart, joined
from .readers.rows import SkippedRows
from .scanning import File, Scanned, find_files, scanning
from .tools import Options

#: Is given the files as they are read, and the bytes to be read in all. It passes the files on.
Watcher = Callable[[Iterator[Scanned], int], Iterator[Scanned]]


@dataclass
class Coverage:
    """What a report rests on."""

    paths: list[str]
    sessions: int = 0
    #: The calls, or the rows of our own form, that were counted.
    records: int = 0
    #: The files read, by format.
    files: Counter[str] = field(default_factory=Counter)
    #: JSON files in the folders that no reader knows.
    ignored_files: int = 0
    torn_rows: int = 0
    unknown_rows: int = 0
    #: The file and the fault of the first torn row.
    first_torn: str | None = None
    #: Calls that more than one file holds. Each is counted once.
    repeated_calls: int = 0
    forks_without_parent: int = 0
    first: datetime | None = None
    last: datetime | None = None
    #: The days since `last`; below zero if a clock was wrong.
    age_days: float | None = None


@dataclass(frozen=True)
class History:
    scope: Coverage
    #: The parts of each session.
    groups: list[list[SessionPart]]

    def __iter__(self) -> Iterator[Session]:
        """Yield the sessions, oldest first. Only one is in memory at a time."""
        return map(joined, self.groups)


def read_history(
    paths: Sequence[Path], options: Options, plugins: Sequence[object] = (), watch: Watcher | None = None
) -> History:
    """Read the files and folders at `paths`. `plugins` may add readers, as installed packages may."""
    scope = Coverage(list(map(printable, paths)))
    joiner = Joiner()
    files = find_files(paths)
    candidates = [file for file in files if file.named or file.path.endswith(readers.SUFFIXES)]
    with scanning(candidates, options) as results:
        claimed = set()
        for scanned in _read_by_hook(files, options, plugins):
            claimed.add(scanned.file)
            _take(scanned, scope, joiner)
        for scanned in watch(results, sum(file.size for file in candidates)) if watch else results:
            if scanned.file not in claimed:
                _take(scanned, scope, joiner)

    groups = joiner.groups()
    scope.sessions, scope.repeated_calls, scope.forks_without_parent = len(groups), joiner.repeats, joiner.orphans
    scope.records = sum(part.size for group in groups for part in group)
    if times := [each for group in groups for part in group for each in (part.first, part.last) if each is not None]:
        scope.first, scope.last = (datetime.fromtimestamp(int(each), UTC) for each in (min(times), max(times)))
        scope.age_days = round((time.time() - max(times)) / 86_400, 1)
    return History(scope, groups)


def _read_by_hook(files: Sequence[File], options: Options, plugins: Sequence[object]) -> Iterator[Scanned]:
    from importlib.metadata import entry_points

    if not plugins and not entry_points(group="output_economy"):
        return
    from .hooks import AddedReaders

    added = AddedReaders(plugins)
    for file in files:
        if (sessions := added.read(Path(file.path), options)) is not None:
            yield Scanned.of(file, readers.Reading("added", sessions, SkippedRows()))


def _take(scanned: Scanned, scope: Coverage, joiner: Joiner) -> None:
    file, skipped = scanned.file, scanned.skipped
    if scanned.format:
        scope.files[scanned.format] += 1
    elif file.named and file.size:
        raise InputError(
            f"{file.path}: {skipped.reason or 'its format is not known'}. The readers know Claude Code, Codex, ATIF, "
            'and UTF-8 rows like {"id": "a", "tokens": 90000, "closed": 1, "ended": "clean"}.'
        )
    else:
        scope.ignored_files += bool(file.size)
    if scanned.format == "summary" and not scanned.parts:
        raise InputError(f"{file.path}: no row fits: {skipped.reason}. Each needs id, tokens, closed and ended.")
    scope.torn_rows += skipped.torn
    scope.unknown_rows += skipped.unknown
    if skipped.torn and not scope.first_torn:
        scope.first_torn = f"{printable(file.path)}: {skipped.reason}"
    for part in scanned.parts:
        joiner.add(part)
