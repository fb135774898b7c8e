"""In the controlling process: judge the run once it ends, and make a failed verdict a real failure."""

import os
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import pytest

from ..errors import InputError
from ..files import discard
from ..gate.base import commit_under_test, with_base
from ..gate.events import read_event
from ..gate.judge import GateInputs
from ..gate.packages import TOP, heading, runs_by_folder, to_judge, way_to
from ..gate.project import decide, load_inputs
from ..gate.run import Run, forget_last_run, write_last_run, write_run
from ..gate.verdict import Mode
from ..git import Repository
from ..report.summary import summary_text
from ..report.tables import sections, table_lines
from ..settings import Settings
from ..wording import escape_controls
from . import DECLARED_SUFFIX
from .collector import Collector
from .projects import projects_of
from .publishing import Publisher
from .startup import CHANGED, CHANGED_INPUT

NODE_ID = "output-economy::verdict"


class Controller:
    """`mode` is None for a run that only gathers results or signals."""

    def __init__(self, config: pytest.Config, collector: Collector, mode: Mode | None) -> None:
        self._config = config
        self._collector = collector
        self._mode = mode
        self._projects = projects_of(config)
        self._environ = dict(os.environ)  # No test's environment can then move the base, or redirect a report.
        self._inputs: dict[str, GateInputs] = {}
        self._publishers: dict[str, Publisher] = {}
        self._run: Run | None = None
        self._summary: list[str] = []
        # `waive` works from the last run that was judged, and --collect-only does not replace that.
        self._is_last_run = mode is not None and not config.option.collectonly

        # If this run stops early, what an earlier one left must not pass for its results.
        results = config.option.output_economy_results
        self._results = config.invocation_params.dir / results if results else None
        if self._results:
            discard(self._results)
        if self._is_last_run:
            forget_last_run(self._projects.top)
        self._open(TOP)  # Before any test runs, so that a broken file fails fast.
        self._commit = self._find_commit()
        if mode:
            config.stash[CHANGED] = self._inputs[TOP].changed_since_base()
            collector.committed = self._inputs[TOP].committed or {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self._mode:
            node.workerinput[CHANGED_INPUT] = self._config.stash[CHANGED]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        result = yield  # If the loop raises (-x, Ctrl-C, pytest.exit), the run is neither judged nor written.
        self._run = self._collector.finish(session.testscollected, self._commit)
        try:
            failure = self._conclude(self._run)
        except InputError as error:
            failure = escape_controls(str(error))
        if failure:
            self._fail(session, failure)
        return result

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._run is None:
            if self._is_last_run:
                for root in self._collector.package_roots:
                    forget_last_run(root)
            # `pytest.exit(returncode=0)` must not turn a run that was never judged green.
            if self._mode and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.INTERRUPTED
        # Under xdist only the workers collect, so the file cannot set the exit code itself.
        elif any(test.endswith(DECLARED_SUFFIX) for test in self._run.failed):
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._run is None:
            if self._mode:
                terminalreporter.write_line("output-economy: the run stopped early, so nothing was judged or written")
            return
        for run in (self._run, *self._run.packages.values()):
            for table in sections(run.attachments):
                terminalreporter.write_line(escape_controls("\n".join(table_lines(table))))
        for line in self._summary:
            terminalreporter.write_line(line)

    def _open(self, folder: str) -> None:
        """Read what the project in `folder` is judged against."""
        try:
            settings = self._projects.settings(self._projects.top / folder)
            _check_hosts(settings)
            if self._mode:
                base = self._config.option.output_economy_base
                self._inputs[folder] = load_inputs(settings, self._environ, self._mode, base)
                self._publishers[folder] = Publisher(self._config, settings, self._environ, folder)
        except InputError as error:
            if folder == TOP:
                raise
            raise InputError(f"In {folder}: {error}") from None

    def _find_commit(self) -> str | None:
        if self._mode:
            return self._inputs[TOP].base.head
        repository = Repository.holding(self._projects.top)
        return commit_under_test(repository, read_event(self._environ, ())) if repository else None

    def _conclude(self, run: Run) -> str:
        """Save and judge the run, and return the explanation if it fails."""
        runs = runs_by_folder(run)
        for folder in run.packages:
            if self._is_last_run:
                forget_last_run(self._projects.top / folder)
            self._open(folder)
        for folder, inputs in self._inputs.items():
            runs[folder] = with_base(runs[folder], inputs.base)
        if self._results:
            write_run(self._results, replace(runs[TOP], packages={folder: runs[folder] for folder in run.packages}))
        if self._mode is None:
            return ""
        failures = []
        for folder, inputs in to_judge(runs, self._inputs).items():
            if failure := self._judge(folder, inputs, runs[folder], self._mode):
                failures.append(failure)
        return "\n\n".join(failures)

    def _judge(self, folder: str, inputs: GateInputs, run: Run, mode: Mode) -> str | None:
        root = inputs.settings.root
        if self._is_last_run:
            write_last_run(root, run)
        verdict = decide(inputs, run, mode)
        if not verdict.passed:
            from ..gate.unsteady import with_unsteady

            verdict = with_unsteady(verdict)
        self._summary.append(summary_text(verdict))
        self._config.hook.pytest_output_economy_verdict(verdict=verdict, config=self._config)
        self._summary += self._publishers[folder].publish(verdict)
        if verdict.passed:
            return None
        from ..report.review import review
        from ..report.terminal import failure_text

        way = way_to(root, folder, self._config.invocation_params.dir.resolve())
        return heading(folder) + failure_text(review(verdict, self._config.get_verbosity() > 0, way))

    def _fail(self, session: pytest.Session, explanation: str) -> None:
        """Report one more test, failed: the only way for the exit code, the last line and JUnit XML to agree."""
        hook, location = self._config.hook, ("output-economy", None, "output-economy")
        session.testscollected += 1
        hook.pytest_runtest_logstart(nodeid=NODE_ID, location=location)
        for report in (
            pytest.TestReport(NODE_ID, location, {}, "passed", None, "setup"),
            pytest.TestReport(NODE_ID, location, {}, "failed", explanation, "call"),
            pytest.TestReport(NODE_ID, location, {}, "passed", None, "teardown"),
        ):
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=NODE_ID, location=location)


def _check_hosts(settings: Settings) -> None:
    """A misspelt host is a broken settings file, not a failure of each test."""
    if settings.table.keys() & {"hosts", "host-limits"}:
        from ..hosts.limits import hosts_for

        hosts_for(settings)
