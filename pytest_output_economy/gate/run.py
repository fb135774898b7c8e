"""What one test run measured, and the results file that holds it."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..errors import InputError
from ..files import STATE_FOLDER, read_text, state_folder, write_atomically
from .baseline import UPDATE_COMMAND, refuse_newer
from .entry import Entry

VERSION = 2
_LAST_RUN = "last-run.json"


class Record(Struct, frozen=True):
    """One surface, as one test measured it. `file` is from the project's root, and `line` counts from 1."""

    name: str
    entry: Entry
    test: str = ""
    file: str = ""
    line: int | None = None
    #: What reports show and the baseline must not hold, such as tokens.
    extras: Mapping[str, Any] = {}


class TestRecords(Struct, omit_defaults=True):
    """What one test has recorded: measurements, never outputs. `records` has an entry and its extras by name."""

    __test__ = False  # pytest would take the name for that of a test class.

    records: dict[str, tuple[Entry, dict[str, Any]]] = {}
    refused: list[str] = []
    attachments: list[tuple[str, Any]] = []


@dataclass(frozen=True)
class Run:
    records: tuple[Record, ...] = ()
    #: The tests that failed, and the surfaces whose own check failed one.
    failed: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    #: What on the command line selected only some of the tests.
    narrowed: tuple[str, ...] = ()
    #: Why tests that were selected did not finish.
    interrupted: tuple[str, ...] = ()
    #: Why else a surface may be unmeasured: skips and xfails, and how many tests were deselected.
    gaps: tuple[str, ...] = ()
    deselected: int = 0
    partial: bool = False
    variant: str | None = None
    #: The base named on the command line, which `waive` must use too.
    base: str | None = None
    #: The commit that was checked out, where git knows one.
    commit: str | None = None
    #: The commit that the run was judged against, if it was judged, and what reports call it.
    base_commit: str | None = None
    base_label: str | None = None
    #: Data for a report's own sections, by kind. It never reaches the verdict.
    attachments: Mapping[str, list[Any]] = field(default_factory=dict)
    #: The results files that it was read from, where it did not run here.
    sources: tuple[str, ...] = ()
    #: In a run from a monorepo's root, the run of each package, by its folder from there.
    packages: Mapping[str, "Run"] = field(default_factory=dict)
    version: int = VERSION

    @property
    def update_command(self) -> str:
        """The command that writes this run's figures to the baseline."""
        if not self.sources:
            return UPDATE_COMMAND + (f" --output-economy-variant={self.variant}" if self.variant else "")
        paths = [Path(source).as_posix() for source in self.sources]  # A backslash would get POSIX quotes.
        files = shlex.join(paths) if len(paths) <= 3 else "FILES..."
        return f"output-economy merge {files} --update" + (" --partial" if self.partial or self.narrowed else "")


def read_run(path: Path) -> Run:
    text = read_text(path)
    try:
        refuse_newer(text, VERSION, path)
        if '"records"' not in text:
            raise msgspec.DecodeError("it has no records")
        return msgspec.json.decode(text, type=Run)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{path}: not a results file: {error}. Write one with --output-economy-results=FILE."
        ) from None


def write_run(path: Path, run: Run) -> None:
    write_atomically(path, msgspec.json.encode(run) + b"\n")


def read_last_run(root: Path) -> Run:
    path = root / STATE_FOLDER / _LAST_RUN
    if not path.exists():
        raise InputError(f"No run has left results here yet. First run: pytest --output-economy, or {UPDATE_COMMAND}")
    return read_run(path)


def write_last_run(root: Path, run: Run) -> None:
    """Save the run for `waive`, where that is possible: a read-only checkout can still be checked."""
    with suppress(InputError):
        write_run(state_folder(root) / _LAST_RUN, run)


def forget_last_run(root: Path) -> None:
    """Set the saved run aside, so that `waive` cannot take it for a later one that stopped early."""
    with suppress(OSError):
        (root / STATE_FOLDER / _LAST_RUN).replace(earlier_run_path(root))


def earlier_run_path(root: Path) -> Path:
    """Return where the run before this one is kept, which shows whether an output varies."""
    return root / STATE_FOLDER / "earlier-run.json"
