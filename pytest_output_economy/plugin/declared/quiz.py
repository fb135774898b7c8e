"""`[[quiz]]`: one `quiz`, on the output of a command, a file or a function."""

from dataclasses import replace
from pathlib import Path

from ...metrics.definition import define
from ...metrics.measuring import measure_sample
from ...signals.results import QuizResult
from ..fixture import OutputEconomy
from .scratch import prepare
from .signalling import or_unavailable, skip_unless_wanted
from .sources import Entry, picked, value_of

PREPARES_ITSELF = True


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    # A mistake in the entry shows in every run, so that asking for signals cannot change the exit code.
    quiz = economy._quiz(shown="", **picked(entry, "name", "task", "expect", "forbid", "observe"))
    definition = define(scrub=entry.get("scrub"))
    skip_unless_wanted(economy)
    with or_unavailable(economy, lambda why: QuizResult(quiz.name, why=why)):
        entry = prepare(economy, entry, folder)
        measurement = measure_sample(economy._sample(value_of(economy, entry, folder)), definition, economy._places)
        economy._signals.quiz([replace(quiz, shown=economy._shown(measurement))])
