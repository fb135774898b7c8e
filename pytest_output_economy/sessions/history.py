"""The sessions under some paths, and how much of those paths they cover."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from ..errors import InputError
from ..files import printable
from . import readers
from .joining import Joiner
from .model import DAY, Session
from .parts import SessionPart, joined
from .period import ALL_TIME, Period
from .readers.rows import SkippedRows
from .scanning import File, Scanned, find_files, scanning
from .tools import Options

#: Shows progress. It takes the files as they are read and their total size, and yields the same files.
Watcher = Callable[[Iterator[Scanned], int], Iterator[Scanned]]
_KNOWN_FORMATS = (
    "The readers know Claude Code, Codex, Gemini CLI, opencode, ATIF, "
    'and UTF-8 rows like {"id": "a", "tokens": 90000, "closed": 1, "ended": "clean"}.'
)
_MOST_PATHS_NAMED = 3


@dataclass
class Coverage:
    """What a report rests on."""

    paths: list[str]
    sessions: int = 0
    #: The calls, or the rows of our own form, that were counted.
    records: int = 0
    #: The files read, by format.
    files: dict[str, int] = field(default_factory=dict)
    #: JSON files in the folders that no reader knows.
    ignored_files: int = 0
    #: The first few of those.
    ignored_paths: list[str] = field(default_factory=list)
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
    #: Records that were left out because they lie outside the chosen period, or have no time.
    outside_period: int = 0


@dataclass(frozen=True)
class History:
    scope: Coverage
    #: The parts of each session.
    groups: list[list[SessionPart]]

    def __iter__(self) -> Iterator[Session]:
        """Yield the sessions, oldest first. Only one is in memory at a time."""
        return map(joined, self.groups)

    def calls_in(self, period: Period) -> "History":
        """Return the history with only the calls that were made in `period`."""
        if period == ALL_TIME:
            return self
        groups = []
        for group in self.groups:
            parts = [_cut(part, period) for part in group]
            if any(part.size for part in parts):
                groups.append(parts)
        return self._narrowed(groups)

    def sessions_in(self, period: Period) -> "History":
        """Return the history with only the sessions that started in `period`, each of them whole."""
        return self._narrowed([group for group in self.groups if period.holds(group[0].first)])

    def require_a_reading(self) -> None:
        """Raise InputError if there is no session and something could not be read: zero would be a wrong total."""
        scope = self.scope
        if scope.sessions:
            return
        if scope.first_torn:
            raise InputError(f"No session can be read. {scope.first_torn}. {_KNOWN_FORMATS}")
        if scope.ignored_paths:
            raise InputError(
                f"No session can be read. {scope.ignored_paths[0]}: its format is not known. {_KNOWN_FORMATS}"
            )

    def _narrowed(self, groups: list[list[SessionPart]]) -> "History":
        scope = _covering(self.scope, groups)
        scope.outside_period = self.scope.records - scope.records
        return History(scope, groups)


def read_history(
    paths: Sequence[Path], options: Options, plugins: Sequence[object] = (), watch: Watcher | None = None
) -> History:
    """Read the files and folders at `paths`, for what `options` ask.

    `plugins` may add readers, as installed packages may. `watch` shows progress.
    """
    scope = Coverage(list(map(printable, paths)))
    joiner = Joiner()
    files = find_files(paths)
    candidates = [file for file in files if file.named or file.path.endswith(readers.SUFFIXES)]
    with scanning(candidates, options) as results:
        claimed = set()
        for scanned in _read_by_hook(files, options, plugins):
            claimed.add(scanned.file)
            _take(scanned, scope, joiner)
        if watch:
            results = watch(results, sum(file.size for file in candidates))
        for scanned in results:
            if scanned.file not in claimed:
                _take(scanned, scope, joiner)

    groups = joiner.groups()
    scope.repeated_calls = joiner.repeats
    scope.forks_without_parent = joiner.orphans
    return History(_covering(scope, groups), groups)


def _covering(scope: Coverage, groups: list[list[SessionPart]]) -> Coverage:
    """Return `scope` with the counts and the dates of these sessions."""
    scope = replace(scope, sessions=len(groups), records=0, first=None, last=None, age_days=None)
    times = []
    for group in groups:
        for part in group:
            scope.records += part.size
            if part.first is not None and part.last is not None:
                times += [part.first, part.last]
    if times:
        scope.first = datetime.fromtimestamp(int(min(times)), UTC)
        scope.last = datetime.fromtimestamp(int(max(times)), UTC)
        scope.age_days = round((time.time() - max(times)) / DAY, 1)
    return scope


def _cut(part: SessionPart, period: Period) -> SessionPart:
    cut = SessionPart(part.session, part.keys_are_local)
    cut.hold([call for call in part.unpack() if period.holds(call.time)])
    return cut


def _read_by_hook(files: Sequence[File], options: Options, plugins: Sequence[object]) -> Iterator[Scanned]:
    from importlib.metadata import entry_points

    if not plugins and not entry_points(group="output_economy"):
        return
    from .hooks import AddedReaders

    added = AddedReaders(plugins)
    for file in files:
        sessions = added.read(Path(file.path), options)
        if sessions is not None:
            yield Scanned.of(file, readers.Reading("added", sessions, SkippedRows()))


def _take(scanned: Scanned, scope: Coverage, joiner: Joiner) -> None:
    file = scanned.file
    skipped = scanned.skipped
    if scanned.format:
        scope.files[scanned.format] = scope.files.get(scanned.format, 0) + 1
    elif file.named and file.size:
        raise InputError(f"{file.path}: {skipped.reason or 'its format is not known'}. {_KNOWN_FORMATS}")
    elif file.size:
        scope.ignored_files += 1
        if len(scope.ignored_paths) < _MOST_PATHS_NAMED:
            scope.ignored_paths.append(printable(file.path))
    if scanned.format == "summary" and not scanned.parts:
        raise InputError(f"{file.path}: no row fits: {skipped.reason}. Each needs id, tokens, closed and ended.")
    scope.torn_rows += skipped.torn
    scope.unknown_rows += skipped.unknown
    if skipped.torn and not scope.first_torn:
        scope.first_torn = f"{printable(file.path)}: {skipped.reason}"
    for part in scanned.parts:
        joiner.add(part)
