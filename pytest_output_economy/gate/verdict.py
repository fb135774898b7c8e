"""The verdict: computed once, and rendered by every report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from msgspec import Struct

from ..settings import Settings
from .base import Base
from .baseline import Entries
from .changes import Change
from .entry import Entry
from .run import Record, Run


class Mode(Enum):
    CHECK = "check"
    UPDATE = "update"
    #: Judge the committed baseline alone, with no test run.
    DIFF = "diff"


def is_downgrade(base: Entry | None, head: Entry | None) -> bool:
    """Whether the head is of version 1 and the base is not, which would turn the base's newer floors off."""
    return base is not None and head is not None and "version" in base and "version" not in head


class Finding(Struct, frozen=True):
    """A surface that differs from the base or from the committed baseline, or that went unmeasured.

    `base`, `committed` and `head` (the candidate's) are None where that side lacks it.
    """

    name: str
    base: Entry | None = None
    committed: Entry | None = None
    head: Entry | None = None
    changes: tuple[Change, ...] = ()
    #: A check measured something other than the committed entry.
    stale: bool = False
    #: It was not measured, and nothing excuses that.
    unmeasured: bool = False
    #: Two records of this name that differ.
    clash: tuple[Record, ...] = ()
    #: The test that recorded it.
    record: Record | None = None

    @property
    def base_name(self) -> str:
        """The name that the base has for it."""
        for change in self.changes:
            if change.kind == "renamed":
                return change.names[0]
        return self.name

    @property
    def violations(self) -> tuple[Change, ...]:
        """The changes that no waiver allows."""
        return tuple(change for change in self.changes if not change.waivers)

    @property
    def downgraded(self) -> bool:
        return is_downgrade(self.base, self.head)

    @property
    def failed(self) -> bool:
        return self.stale or self.unmeasured or self.downgraded or bool(self.clash or self.violations)


@dataclass(frozen=True)
class Verdict:
    """The outcome of judging one run."""

    mode: Mode
    base: Base
    settings: Settings = field(repr=False)
    run: Run = field(repr=False)
    #: The committed baseline with this run laid over it; what an update writes.
    candidate: Entries = field(repr=False)
    #: Sorted by name. A surface that is the same on every side has none.
    findings: tuple[Finding, ...] = ()
    #: Failures of the run as a whole.
    problems: tuple[str, ...] = ()
    #: The unmeasured surfaces that are excused, each with the reason.
    not_checked: Mapping[str, str] = field(default_factory=dict)
    #: The entries that an update drops because nothing measures them and the base lacks them.
    dropped: tuple[str, ...] = ()
    #: For each stale surface that varies from run to run, the entry that the run before this one measured.
    unsteady: Entries = field(default_factory=dict, repr=False)
    #: Whether an update changed the file.
    written: bool = False

    @property
    def baseline(self) -> str:
        """The baseline's path from the project's root."""
        return self.settings.baseline

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.failed)

    @property
    def passed(self) -> bool:
        return not self.problems and not self.failures

    @property
    def unchanged(self) -> int:
        """How many surfaces are the same on every side."""
        return len(self.candidate.keys() - {finding.name for finding in self.findings})
