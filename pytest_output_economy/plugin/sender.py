"""In each process that runs tests: send what one test recorded to the controller, on its teardown report.

Serial and parallel runs share this path, so what finished survives a worker's crash, and JUnit XML stays clean.
"""

from collections.abc import Generator

import msgspec
import pytest

from ..gate.run import TestRecords
from ..recorder import Recorder

ATTRIBUTE = "output_economy_records"


class Sender:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._from_setup = 0
        self._skipped = slice(0)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        pending = self.recorder.pending
        if report.when == "setup":
            self._from_setup, self._skipped = len(pending.records), slice(0)
        elif report.when == "call":
            # Subtests report first, so the last word is the test's own. A fixture's records outlive its skip.
            self._skipped = slice(self._from_setup, len(pending.records)) if report.skipped else slice(0)
        elif pending.records or pending.refused or pending.attachments:
            for name in list(pending.records)[self._skipped]:
                del pending.records[name]
            if self.recorder.options.reporting:
                setattr(report, ATTRIBUTE, msgspec.json.encode(pending).decode())
            self.recorder.pending = TestRecords()
        return report
