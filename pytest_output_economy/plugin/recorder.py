"""In each process that runs tests: hold one test's records, and send them on its teardown report.

Serial and parallel runs share this path, so what finished survives a worker's crash, and JUnit XML stays clean.
"""

from collections.abc import Generator, Mapping
from typing import Any

import msgspec
import pytest

from ..errors import CheckFailed
from ..gate.entry import Entry

ATTRIBUTE = "output_economy_parcel"


class Parcel(msgspec.Struct, omit_defaults=True):
    """What one test sends to the controller: measurements, never outputs."""

    records: dict[str, tuple[Entry, dict[str, Any]]] = {}
    refused: list[str] = []
    attachments: list[tuple[str, Any]] = []


class Recorder:
    def __init__(self, sending: bool) -> None:
        self._sending = sending
        self._parcel = Parcel()
        self._from_setup = 0
        self._skipped = slice(0)

    def record(self, name: str, entry: Entry, extras: Mapping[str, Any] | None = None) -> None:
        """Record a surface. `extras` is JSON for the reports, and stays out of the baseline."""
        earlier, _ = self._parcel.records.setdefault(name, (entry, dict(extras or ())))
        if earlier != entry:
            raise CheckFailed(
                f"{name} was recorded twice by this test, with different measurements "
                f"({earlier['bytes']:,} and {entry['bytes']:,} bytes). Give each its own name."
            )

    def refuse(self, name: str) -> None:
        """Note that a surface failed its own check, so that the report does not take it for a deleted one."""
        self._parcel.refused.append(name)

    def attach(self, kind: str, data: Any) -> None:
        """Add JSON for a report section of its own (see `report.tables`). It never reaches the verdict."""
        self._parcel.attachments.append((kind, data))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        records = self._parcel.records
        if report.when == "setup":
            self._from_setup, self._skipped = len(records), slice(0)
        elif report.when == "call":
            # Subtests report first, so the last word is the test's own. A fixture's records outlive its skip.
            self._skipped = slice(self._from_setup, len(records)) if report.skipped else slice(0)
        elif records or self._parcel.refused or self._parcel.attachments:
            for name in list(records)[self._skipped]:
                del records[name]
            if self._sending:
                setattr(report, ATTRIBUTE, msgspec.json.encode(self._parcel).decode())
            self._parcel = Parcel()
        return report
