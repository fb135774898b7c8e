"""In the controlling process: gather the records, and learn whether the run was whole."""

import os
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import pytest

from ..gate.baseline import Entries
from ..gate.run import Record, Run, TestRecords
from ..wording import count
from .narrowing import narrowing
from .projects import PackageFinder, projects_of
from .sender import ATTRIBUTE


class _ProjectRecords:
    """What the tests of one project have recorded."""

    def __init__(self, root: Path, rootdir: Path) -> None:
        self._root = root
        self._rootdir = rootdir
        self._from_root = cache(self._relative)
        # Keyed by test and surface, so that a rerun's later attempt wins and the first one's other records stay.
        self._records: dict[tuple[str, str], Record] = {}
        self._attachments: dict[str, list[tuple[str, Any]]] = {}
        self._refused: set[str] = set()

    def receive(self, sent: TestRecords, report: pytest.TestReport, committed: Entries) -> None:
        test = report.nodeid
        path, line, _ = report.location
        if line is not None:
            line += 1
        for name, (entry, extras) in sent.records.items():
            if entry == committed.get(name):
                entry = committed[name]  # A second copy of each would cost memory, and time to collect.
            self._records[test, name] = Record(name, entry, test, self._from_root(path), line, extras)
        self._refused.update(sent.refused)
        if sent.attachments:
            self._attachments[test] = sent.attachments

    def added_to(self, run: Run) -> Run:
        attachments = defaultdict(list)
        for test in sorted(self._attachments):
            for kind, data in self._attachments[test]:
                attachments[kind].append(data)
        records = tuple(self._records[key] for key in sorted(self._records))
        return replace(run, records=records, refused=tuple(sorted(self._refused)), attachments=dict(attachments))

    def _relative(self, path: str) -> str:
        return os.path.relpath((self._rootdir / path).resolve(), self._root).replace(os.sep, "/")


class Collector:
    def __init__(self, config: pytest.Config, finder: PackageFinder) -> None:
        self._config = config
        self._finder = finder
        self._top = projects_of(config).top
        self._decode = msgspec.json.Decoder(dict[bytes, TestRecords]).decode
        #: By each project's root, as bytes: JSON cannot hold every path as text.
        self._projects: dict[bytes, _ProjectRecords] = {}
        self._failed: set[str] = set()
        self._finished: Counter[str] = Counter()
        self._gaps: Counter[str] = Counter()
        self._deselected = 0
        #: The entries of the top project's baseline, once they have been read.
        self.committed: Entries = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.outcome == "failed":
            self._failed.add(report.nodeid)
        elif report.outcome == "skipped":
            self._gaps["xfailed" if hasattr(report, "wasxfail") else "skipped"] += 1
        if report.when == "teardown":
            self._finished[report.nodeid] += 1
            if sent := getattr(report, ATTRIBUTE, None):
                for root, records in self._decode(sent).items():
                    self._project(root).receive(records, report, self.committed)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failed.add(report.nodeid)
        elif report.skipped:
            self._gaps["skipped"] += 1

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self._deselected += len(items)

    @property
    def package_roots(self) -> list[Path]:
        """The roots of the packages that the run has reached so far."""
        roots = {Path(root) for root in self._finder.roots}
        roots.update(Path(os.fsdecode(root)) for root in self._projects)
        return sorted(roots - {self._top})

    def finish(self, collected: int, commit: str | None) -> Run:
        """Return the run, in which `collected` tests were selected at `commit`."""
        option = self._config.option
        unfinished = collected - self._finished.total()
        interrupted = []
        if option.setuponly or option.collectonly:
            interrupted.append("no test was run")
        elif unfinished > 0:
            interrupted.append(f"{count(unfinished, 'test')} did not finish")
        shared = Run(
            failed=tuple(sorted(self._failed)),
            interrupted=tuple(interrupted),
            gaps=tuple(f"{number:,} {what}" for what, number in sorted(self._gaps.items())),
            deselected=self._deselected,
            partial=option.output_economy_partial,
            variant=option.output_economy_variant,
            base=option.output_economy_base,
            commit=commit,
        )
        packages = {root.relative_to(self._top).as_posix(): self._run_of(root, shared) for root in self.package_roots}
        return replace(self._run_of(self._top, shared), packages=packages)

    def _run_of(self, root: Path, shared: Run) -> Run:
        run = replace(shared, narrowed=narrowing(self._config, root))
        return self._project(os.fsencode(root)).added_to(run)

    def _project(self, root: bytes) -> _ProjectRecords:
        if root not in self._projects:
            self._projects[root] = _ProjectRecords(Path(os.fsdecode(root)), self._config.rootpath)
        return self._projects[root]
