"""Run the signals if the options ask for them, and hand what they found to the report."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import pytest

from ..errors import MeasureError
from ..metrics.places import Places
from ..metrics.sample import Sample
from ..settings import Settings
from ..signals.probe import Probe, run_probe
from ..signals.quiz import DEFAULT_OBSERVE, Patterns, Quiz, patterns
from ..signals.results import Signal
from .recorder import Recorder

if TYPE_CHECKING:
    from ..signals.panel import Panel


class Signals:
    """A mistake in a test's arguments fails it with or without the options. Nothing that a signal meets does."""

    def __init__(self, config: pytest.Config, settings: Settings, places: Places, recorder: Recorder) -> None:
        self._config = config
        self._settings = settings
        self._places = places
        self._recorder = recorder
        self.dry_run: bool = config.option.output_economy_signals_dry_run
        self.wanted: bool = self.dry_run or config.option.output_economy_signals

    def observe(self, own: Patterns | None = None) -> tuple[str, ...]:
        """Return the patterns of the commands that look again."""
        default = self._settings.section("signals").get("observe", DEFAULT_OBSERVE)
        return patterns(default if own is None else own, "observe")

    def quiz(self, quizzes: Sequence[Quiz]) -> None:
        if not self.wanted:
            return
        from ..signals.panel import rehearse

        for result in map(rehearse, quizzes) if self.dry_run else self._panel.answer(quizzes):
            self.report(result)

    def probe(self, probe: Probe, action: Callable[[], object], to_sample: Callable[[object], Sample]) -> None:
        if self.dry_run:
            self.report(probe.unavailable("a dry run"))
        elif self.wanted:
            self.report(run_probe(probe, action, to_sample, self._places))

    def report(self, signal: Signal) -> None:
        self._recorder.attach("signal", msgspec.to_builtins(signal))

    @cached_property
    def _panel(self) -> "Panel":
        from ..signals.panel import Panel

        return Panel(self._settings, getattr(self._config, "workerinput", {}).get("workercount", 1))


def sentence(text: object, argument: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise MeasureError(f"{argument} is a non-empty string, not {text!r:.80}.")
    return text
