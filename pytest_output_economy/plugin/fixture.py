"""The object behind the `output_economy` fixture. Each method hands over to its feature, which loads on first use."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..errors import CannotJudge, OutputEconomyError
from ..metrics.caps import caps_of
from ..metrics.definition import define

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from contextlib import ExitStack
    from subprocess import CompletedProcess

    from ..capture.environment import Overrides
    from ..capture.mcp.capabilities import Capabilities
    from ..capture.mcp.server import Server
    from ..context.handoff import Handoff
    from ..context.scope import Strings
    from ..files import StrPath
    from ..levers.agents import AgentAudit
    from ..levers.check import Proof
    from ..metrics.definition import Selectors
    from ..metrics.measurement import Measurement
    from ..recorder import Recorder
    from ..sessions.budget import Budget
    from ..signals.quiz import Patterns
    from ..workflow.recording import Workflow


def __tracebackhide__(failure: pytest.ExceptionInfo[BaseException] | None) -> bool:
    """A skip, like one of our own errors, is reported at the line of the user's test."""
    return failure is not None and failure.errisinstance((OutputEconomyError, pytest.skip.Exception))


class OutputEconomy:
    """Measures agent-facing output, and records it for the gate. Tests get one from the `output_economy` fixture."""

    def __init__(self, recorder: Callable[[], Recorder], servers: ExitStack, start: Path) -> None:
        """`servers` closes the connections that tests leave open. `start` is the folder where pytest was started."""
        self._find_recorder = recorder
        self._servers = servers
        self._start = start

    @property
    def _recorder(self) -> Recorder:
        """The recorder of the running test's project. A run from a monorepo's root has several."""
        return self._find_recorder()

    def check(
        self,
        name: str,
        value: object,
        *,
        refs: Selectors | None = None,
        keep: Mapping[str, str] | None = None,
        error: bool | None = None,
        scrub: Selectors | None = None,
        max_bytes: int | None = None,
        max_lines: int | None = None,
        max_tokens: int | None = None,
        sample: bool | None = None,
        ordered: bool = True,
    ) -> Measurement:
        """Measure an output, record it as a surface, and return the measurement.

        A selector is JSONPath if it starts with `$`, and otherwise a regular expression.

        :param name: The surface's name in the baseline, such as `issues.page`.
        :param value: Text, bytes, JSON, a model, a command's result, or an MCP result or list.
        :param refs: Selectors for the ids that an agent passes back, in place of the default ones.
        :param keep: The facts that must stay: a name for each, and a selector that finds it.
        :param error: Whether the output is meant to be an error. If not, an error fails the test.
        :param scrub: Regular expressions for the parts that vary from run to run, such as times.
        :param max_bytes: A cap, which no waiver lifts.
        :param max_lines: The same, for lines.
        :param max_tokens: The same, for tokens. It needs the `tokenizer` setting.
        :param sample: Whether to commit the text, so that reports can show what changed. By default, only a server's
            tools, prompts and instructions, and the surfaces in the `samples` setting, have one.
        :param ordered: Whether a new order of a server's list asks for an update.
        :raises CheckFailed: If a keep is missing, a cap or a host's limit is exceeded, or `error` is wrong.
        :raises MeasureError: If the value or a selector cannot be measured.
        """
        caps = caps_of(max_bytes, max_lines, max_tokens)
        return self._recorder.check(name, value, define(refs, keep, scrub, error), caps, sample=sample, ordered=ordered)

    def run(
        self,
        argv: Sequence[StrPath],
        *,
        cwd: StrPath | None = None,
        env: Overrides | None = None,
        stdin: str | bytes | None = None,
        timeout: float = 60,
    ) -> CompletedProcess[str]:
        """Run a command as it would run on any machine, and return the result to pass to `check`.

        Width, locale, time zone and colour are fixed, and CI's variables are removed.

        :param argv: The program and its arguments. There is no shell.
        :param cwd: The folder to run in, from the project's root.
        :param env: Variables to add. A value of None removes one.
        :param stdin: What the command reads.
        :param timeout: The seconds after which the command, and all that it started, is ended.
        """
        from ..capture.command import run

        return run(argv, cwd=self._folder(cwd), env=env, stdin=stdin, timeout=timeout)

    def mcp(
        self,
        target: object,
        *,
        cwd: StrPath | None = None,
        env: Overrides | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 60,
        capabilities: Capabilities = (),
    ) -> Server:
        """Connect to an MCP server. The connection closes at the end of a `with` block, or of the test session.

        :param target: A command as a list of words, a URL, or an SDK or fastmcp server object.
        :param cwd: For a command, as in `run`.
        :param env: For a command, as in `run`.
        :param headers: For a URL, the HTTP headers to send.
        :param timeout: The seconds to wait for each answer.
        :param capabilities: What the client says that it can do, such as `["roots"]`. Some servers then list more.
        """
        from ..capture.mcp import connect

        server = connect(
            target, cwd=self._folder(cwd), env=env, headers=headers, timeout=timeout, capabilities=capabilities
        )
        self._servers.callback(server.close)
        return server

    def workflow(
        self,
        name: str,
        *,
        refs: Selectors | None = None,
        recovery: str | Iterable[str] | None = None,
        max_fallbacks: int = 0,
        help: object = "",
    ) -> Workflow:
        """Measure the calls of one task together: `with output_economy.workflow("checkout") as flow:`.

        :param name: The whole is the surface `workflow.NAME`, and each step is `workflow.NAME.STEP`.
        :param refs: The default `refs` of every step.
        :param recovery: The fields that an error must carry if a later step retries it.
        :param max_fallbacks: How many steps may use a ref that the agent had not seen.
        :param help: What a model reads first in the quizzes that the steps yield.
        """
        from ..workflow.recording import Workflow

        return Workflow(self._recorder, name, refs=refs, recovery=recovery, max_fallbacks=max_fallbacks, help=help)

    def scale(
        self,
        name: str,
        function: Callable[[int], object],
        *,
        sizes: Sequence[int] | None = None,
        unbounded: bool = False,
        timeout: float = 30,
        **options: Any,
    ) -> Measurement:
        """Call `function` with more and more items, and fail unless its output levels off and says what it left out.

        :param name: The surface's name. It holds the output at 1,000 items, or at the last of the `sizes`.
        :param function: Returns the output for that many items. It may be async.
        :param sizes: The numbers of items, in rising order. The last must be ten times the one before.
        :param unbounded: Whether to accept an output that keeps growing.
        :param timeout: The seconds that each call may take.
        :param options: Any option of `check`.
        """
        from ..scale.check import check_scale

        return check_scale(self._recorder, name, function, sizes=sizes, unbounded=unbounded, timeout=timeout, **options)

    def context(
        self,
        host: str,
        *,
        name: str | None = None,
        cwd: StrPath = ".",
        eager: Strings = (),
        max_rows: int | Mapping[str, int] | None = None,
        command: Sequence[StrPath] | None = None,
        timeout: float = 60,
        forbidden: Strings = (),
        keep: Mapping[str, str] | Strings | None = None,
        scrub: Selectors | None = None,
        max_bytes: int | None = None,
        max_lines: int | None = None,
        max_tokens: int | None = None,
    ) -> Measurement:
        """Record what a host loads on every turn. Paths start at the project's root.

        `scrub` and the caps are as in `check`.

        :param host: The host's name, such as `claude-code`.
        :param name: The surface's name. The default is `context.HOST`.
        :param cwd: The folder in which a session starts.
        :param eager: More that your sessions read at the start: files, globs and `INDEX.md#SECTION` blocks.
        :param max_rows: The most rows that a section may have: one number, or one for each section.
        :param command: A command whose output your sessions read at the start.
        :param timeout: The seconds that the command may take.
        :param forbidden: Globs of files that must never load at the start.
        :param keep: Sentences that must stay, or names and selectors as in `check`.
        """
        from ..context.check import check_context

        scope = {"cwd": cwd, "eager": eager, "max_rows": max_rows, "command": command, "forbidden": forbidden}
        caps = caps_of(max_bytes, max_lines, max_tokens)
        return check_context(self._recorder, host, scope, name=name, timeout=timeout, keep=keep, scrub=scrub, caps=caps)

    def handoff(
        self,
        path: StrPath,
        *,
        max_lines: int = 100,
        sections: Strings = ("done", "open", "worktrees", "blockers"),
        template: StrPath | None = None,
    ) -> Handoff:
        """Fail unless the note that one session leaves for the next is short, filled in, and points at real paths.

        It records no surface, since each session rewrites the note.

        :param path: The note, from the project's root.
        :param max_lines: The most lines that it may have.
        :param sections: The sections that it must fill.
        :param template: The file that it was copied from. Lines left over from that fill nothing.
        """
        from ..context.check import check_handoff

        return check_handoff(self._recorder, path, max_lines=max_lines, sections=sections, template=template)

    def budget(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        ceiling: int | None = None,
        wrap_up: int | None = None,
        min_conversion: float | None = None,
        max_cost_per_unit: float | None = None,
        runway: float | None = None,
        max_loops: int | None = None,
        max_wasted_bytes: int | None = None,
        max_prefix_tokens: int | None = None,
        max_rebuild_share: float | None = None,
    ) -> Budget:
        """Hold a history of agent sessions to limits, and return the budget that it calls for.

        A broken limit fails the test. One that there is too little history to judge skips it.

        :param paths: Transcripts, or folders of them, from the project's root.
        :param ceiling: The tokens at which your sessions are stopped.
        :param wrap_up: The tokens at which they are told to finish.
        :param min_conversion: The share of the sessions that were told to finish which must end cleanly.
        :param max_cost_per_unit: The most dollars that a unit of closed work may cost.
        :param runway: The most credits that the sessions may use.
        :param max_loops: The most loops of repeated calls.
        :param max_wasted_bytes: The most bytes wasted on writing whole files where an edit would have done.
        :param max_prefix_tokens: The most tokens in the first prompt of the median session.
        :param max_rebuild_share: The largest share of the cost that may go on rebuilding the prompt cache.
        """
        from ..sessions.check import check_sessions

        limits = {
            "ceiling": ceiling,
            "wrap_up": wrap_up,
            "min_conversion": min_conversion,
            "max_cost_per_unit": max_cost_per_unit,
            "runway": runway,
            "max_loops": max_loops,
            "max_wasted_bytes": max_wasted_bytes,
            "max_prefix_tokens": max_prefix_tokens,
            "max_rebuild_share": max_rebuild_share,
        }
        try:
            return check_sessions(self._recorder, paths, limits)
        except CannotJudge as reason:
            pytest.skip(str(reason))

    def lever(
        self,
        name: str,
        function: Callable[[Any], object],
        value: object,
        *,
        refs: Selectors | None = None,
        keep: Mapping[str, str] | None = None,
        min_saving: float = 0,
        lossless: bool = False,
        error: bool | None = None,
        scrub: Selectors | None = None,
    ) -> Proof:
        """Prove that a function shrinks an output safely: its result is no larger, loses nothing, and never varies.

        A function that raises, or changes its input, fails the test too. The other options are as in `check`.

        :param name: The input is recorded as `lever.NAME.before`, and the result as `lever.NAME.after`.
        :param function: The lever, which takes the output and returns a smaller one.
        :param value: The output to try it on.
        :param min_saving: The share of the bytes that it must save, as in 0.4 for 40%.
        :param lossless: Whether dropping fields or most of the words fails too. Otherwise that is only reported.
        """
        from ..levers.check import check_lever

        options = {"refs": refs, "keep": keep, "error": error, "scrub": scrub}
        return check_lever(self._recorder, name, function, value, options, min_saving=min_saving, lossless=lossless)

    def reply(
        self,
        name: str,
        value: object,
        *,
        agent: str | None = None,
        override: Mapping[str, int] | None = None,
        refs: Selectors | None = None,
        keep: Mapping[str, str] | None = None,
        scrub: Selectors | None = None,
    ) -> Measurement:
        """Fail unless a worker's reply keeps to the output contract. The other options are as in `check`.

        :param name: The reply is recorded as the surface `reply.NAME`.
        :param value: The reply.
        :param agent: The agent whose limits, in the settings, apply.
        :param override: Limits that take the place of those: `lines`, `tokens`, `medium` and `low`.
        """
        from ..levers.contract_check import check_reply

        return check_reply(self._recorder, name, value, define(refs, keep, scrub), agent=agent, override=override)

    def agents(self, *paths: StrPath, skip: Iterable[str] = ()) -> list[AgentAudit]:
        """Fail unless each agent file holds its Output Contract block, and record the block as `agents.contract`.

        :param paths: Files, folders or globs, from the project's root. The default is `.claude/agents`.
        :param skip: Globs of file names that are not agents.
        """
        from ..levers.contract_check import check_agents

        return check_agents(self._recorder, paths, skip)

    def quiz(
        self,
        name: str,
        *,
        shown: object,
        task: str,
        expect: Patterns,
        forbid: Patterns = (),
        observe: Patterns | None = None,
    ) -> None:
        """With `--output-economy-signals`, show each model an output and a task, and score the commands that it gives.

        No score fails a test.

        :param name: The quiz's name in the report.
        :param shown: A measurement, a workflow's step, or a value that `check` takes.
        :param task: What the model is asked to do.
        :param expect: Regular expressions that a passing reply matches, all of them.
        :param forbid: Regular expressions that it must not match.
        :param observe: Regular expressions for the commands that look again, which count as an extra observation.
        """
        from ..signals.runner import Signals

        signals = self._recorder.helper(Signals)
        signals.ask([signals.quiz(name, signals.shown(shown), task, expect, forbid, observe)])

    def probe(
        self,
        name: str,
        action: Callable[[], object] | Sequence[StrPath],
        *,
        runs: int = 20,
        target_p95: float | None = None,
        warmup: int = 0,
    ) -> None:
        """With `--output-economy-signals`, call a tool many times, and report how fast it was and how it failed.

        Neither a missed target nor a failed run fails a test.

        :param name: The probe's name in the report.
        :param action: A function with no arguments, or a command as a list of words.
        :param runs: How many times to call it.
        :param target_p95: The seconds within which 95% of the runs should end.
        :param warmup: How many calls to make first, which are not counted.
        """
        from ..capture.process import words_of
        from ..signals.probe import Probe
        from ..signals.runner import Signals, sentence

        probe = Probe(sentence(name, "A probe's name"), runs, target_p95, warmup)
        if not callable(action):
            action = partial(self.run, words_of(action))
        self._recorder.helper(Signals).probe(probe, action)

    def _folder(self, cwd: StrPath | None) -> Path:
        """Start from the project's root, wherever pytest was started, unless the test has changed directory."""
        here = Path.cwd()
        start = self._recorder.settings.root if here == self._start else here
        return start / (cwd or "")
