"""In the controlling process: gather the records, and learn whether the run was whole."""

import os
from collections import Counter, defaultdict
from functools import cache
from typing import Any

import msgspec
import pytest

from ..gate.run import Record, Run, TestRecords
from ..settings import Settings
from ..wording import count
from .narrowing import narrowing
from .sender import ATTRIBUTE


class Collector:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.settings = settings
        self._config = config
        self._decode = msgspec.json.Decoder(TestRecords).decode
        self._from_root = cache(self._relative)
        # Keyed by test and surface, so that a rerun's later attempt wins and the first one's other records stay.
        self._records: dict[tuple[str, str], Record] = {}
        self._attachments: dict[str, list[tuple[str, Any]]] = {}
        self._refused: set[str] = set()
        self._failed: set[str] = set()
        self._finished: Counter[str] = Counter()
        self._gaps: Counter[str] = Counter()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.outcome == "failed":
            self._failed.add(report.nodeid)
        elif report.outcome == "skipped":
            self._gaps["xfailed" if hasattr(report, "wasxfail") else "skipped"] += 1
        if report.when == "teardown":
            self._finished[report.nodeid] += 1
            if sent := getattr(report, ATTRIBUTE, None):
                self._receive(self._decode(sent), report)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failed.add(report.nodeid)
        elif report.skipped:
            self._gaps["skipped"] += 1

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self._gaps["deselected"] += len(items)

    def finish(self, collected: int) -> Run:
        unfinished = collected - self._finished.total()
        interrupted = [f"{count(unfinished, 'test')} did not finish"] if unfinished > 0 else []
        if self._config.option.setuponly or self._config.option.collectonly:
            interrupted = ["no test was run"]
        attachments = defaultdict(list)
        for test in sorted(self._attachments):
            for kind, data in self._attachments[test]:
                attachments[kind].append(data)
        return Run(
            records=tuple(self._records[key] for key in sorted(self._records)),
            failed=tuple(sorted(self._failed)),
            refused=tuple(sorted(self._refused)),
            narrowed=narrowing(self._config, self.settings.root),
            interrupted=tuple(interrupted),
            gaps=tuple(f"{number:,} {what}" for what, number in sorted(self._gaps.items()) if number),
            partial=self._config.option.output_economy_partial,
            variant=self.settings.variant,
            base=self._config.option.output_economy_base,
            attachments=dict(attachments),
        )

    def _receive(self, sent: TestRecords, report: pytest.TestReport) -> None:
        test, (path, line, _) = report.nodeid, report.location
        for name, (entry, extras) in sent.records.items():
            where = (self._from_root(path), None if line is None else line + 1)
            self._records[test, name] = Record(name, entry, test, *where, extras)
        self._refused.update(sent.refused)
        if sent.attachments:
            self._attachments[test] = sent.attachments

    def _relative(self, path: str) -> str:
        return os.path.relpath((self._config.rootpath / path).resolve(), self.settings.root).replace(os.sep, "/")
