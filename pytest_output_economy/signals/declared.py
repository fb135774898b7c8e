"""`[[quiz]]` and `[[probe]]`. They run only when asked for, and nothing that they meet fails them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..declared.scratch import prepare
from ..declared.sources import Declaration, inputs_of, picked, resolve, server_of, value_of
from ..errors import CannotJudge, OutputEconomyError
from ..metrics.definition import define
from ..recorder import Recorder
from .probe import Probe
from .results import QuizResult, Signal
from .runner import Signals


def run_quiz(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """`[[quiz]]`: one quiz, on the output of a command, a file or a function."""
    signals = recorder.helper(Signals)
    # A mistake in the entry shows in every run, so that asking for signals cannot change the exit code.
    quiz = signals.quiz(shown="", **picked(entry, "name", "task", "expect", "forbid", "observe"))
    definition = define(scrub=entry.get("scrub"))
    _skip_unless_wanted(signals)
    with _or_unavailable(recorder, lambda why: QuizResult(quiz.name, why=why)):
        value = value_of(prepare(recorder, entry, folder), folder)
        signals.ask([replace(quiz, shown=recorder.measure(value, definition).shown_text)])


def run_probe(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """`[[probe]]`: one probe, of a command, a function, or a tool of a server that stays connected."""
    signals = recorder.helper(Signals)
    probe = Probe(**picked(entry, "name", "runs", "target_p95", "warmup"))
    _skip_unless_wanted(signals)
    if signals.dry_run:
        signals.report(probe.unavailable("a dry run"))
        return
    with _or_unavailable(recorder, probe.unavailable), ExitStack() as connections:
        signals.probe(probe, _action(prepare(recorder, entry, folder), folder, connections))


def _action(entry: Declaration, folder: Path, connections: ExitStack) -> Callable[[], object]:
    """Return the call to time. Connecting, importing and reading the input are no part of it."""
    if "tool" in entry:
        server = connections.enter_context(server_of(entry, folder))
        return partial(server.call, entry["tool"], entry.get("arguments", {}))
    if "call" in entry:
        return partial(resolve(entry["call"], folder), *inputs_of(entry, folder))
    return partial(value_of, entry, folder)


def _skip_unless_wanted(signals: Signals) -> None:
    if not signals.wanted:
        raise CannotJudge("a signal: it runs with --output-economy-signals")


@contextmanager
def _or_unavailable(recorder: Recorder, result: Callable[[str], Signal]) -> Iterator[None]:
    """Report `result(why)` in place of any failure in the block."""
    failures: tuple[type[BaseException], ...] = (*recorder.options.failures, SystemExit)
    try:
        yield
    except failures as error:
        why = str(error) if isinstance(error, OutputEconomyError) else f"{type(error).__name__}: {error}"
        recorder.helper(Signals).report(result(recorder.placeholders.hide(why)))
