"""In the controlling process: judge the run once it ends, and make a failed verdict a real failure."""

import os
from collections.abc import Generator

import pytest

from ..errors import InputError
from ..gate.project import decide, load_inputs
from ..gate.run import Run, write_last_run, write_run
from ..gate.verdict import Mode, Verdict
from ..report.tables import sections, table_lines
from ..report.terminal import failure_text, summary_text
from ..wording import escape_controls
from . import DECLARED_SUFFIX
from .collector import Collector
from .publishing import Publisher

NODE_ID = "output-economy::verdict"


class Controller:
    """`mode` is None for a run that only gathers results or signals."""

    def __init__(self, config: pytest.Config, collector: Collector, mode: Mode | None) -> None:
        self._config = config
        self._collector = collector
        # Read before any test runs: a broken file fails fast, and no test's environment or commits can move the base.
        base = config.option.output_economy_base
        self._gate = (load_inputs(collector.settings, os.environ, mode, base), mode) if mode else None
        self._publisher = Publisher(config, collector.settings)
        self._run: Run | None = None
        self._verdict: Verdict | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        result = yield  # If the loop raises (-x, Ctrl-C, pytest.exit), the run is neither judged nor written.
        self._run = self._collector.finish(session.testscollected)
        try:
            failure = self._conclude(self._run)
        except InputError as error:
            failure = escape_controls(str(error))
        if failure:
            self._fail(session, failure)
        return result

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # `pytest.exit(returncode=0)` must not turn a run that was never judged green.
        if self._gate and self._run is None and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        # Under xdist only the workers collect, so the file cannot set the exit code itself.
        elif self._run and any(test.endswith(DECLARED_SUFFIX) for test in self._run.failed):
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for table in sections(self._run.attachments) if self._run else ():
            terminalreporter.write_line(escape_controls("\n".join(table_lines(table))))
        if self._verdict:
            terminalreporter.write_line(summary_text(self._verdict))
            for line in self._publisher.terminal_lines:
                terminalreporter.write_line(line)
        elif self._gate and self._run is None:
            terminalreporter.write_line("output-economy: the run stopped early, so nothing was judged or written")

    def _conclude(self, run: Run) -> str | None:
        """Save and judge the run, and return the explanation if it fails."""
        if path := self._config.option.output_economy_results:
            write_run(self._config.invocation_params.dir / path, run)
        if self._gate is None:
            return None
        inputs, mode = self._gate
        if not self._config.option.collectonly:
            write_last_run(inputs.settings.root, run)
        self._verdict = verdict = decide(inputs, run, mode)
        self._config.hook.pytest_output_economy_verdict(verdict=verdict, config=self._config)
        self._publisher.publish(verdict)
        return None if verdict.passed else failure_text(verdict)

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
