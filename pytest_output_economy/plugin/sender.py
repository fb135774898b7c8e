"""In each process that runs tests: send what one test recorded to the controller, on its teardown report.

Serial and parallel runs share this path, so what finished survives a worker's crash, and JUnit XML stays clean.
"""

import os
from collections.abc import Generator
from pathlib import Path

import msgspec
import pytest

from ..gate.run import TestRecords
from ..recorder import Recorder

ATTRIBUTE = "output_economy_records"


class Sender:
    def __init__(self) -> None:
        #: By the root of each one's project.
        self.recorders: dict[Path, Recorder] = {}
        self._from_setup: set[tuple[Path, str]] = set()
        self._skipped: set[tuple[Path, str]] = set()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "setup":
            self._from_setup = self._recorded()
            self._skipped = set()
        elif report.when == "call":
            # Subtests report first, so the last word is the test's own. A fixture's records outlive its skip.
            self._skipped = self._recorded() - self._from_setup if report.skipped else set()
        else:
            self._send(report)
        return report

    def _recorded(self) -> set[tuple[Path, str]]:
        return {(root, name) for root, recorder in self.recorders.items() for name in recorder.pending.records}

    def _send(self, report: pytest.TestReport) -> None:
        for root, name in self._skipped:
            del self.recorders[root].pending.records[name]
        message = {}
        for root, recorder in self.recorders.items():
            pending = recorder.pending
            if pending.records or pending.refused or pending.attachments:
                if recorder.options.reporting:
                    message[os.fsencode(root)] = pending
                recorder.pending = TestRecords()
        if message:
            setattr(report, ATTRIBUTE, msgspec.json.encode(message).decode())
