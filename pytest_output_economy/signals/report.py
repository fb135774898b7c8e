"""The scores of quizzes and the figures of probes, for one run or for several side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..report.tables import Table
from ..wording import clip
from .results import ProbeResult, QuizResult, Score, Signal, read_signals

Cells = tuple[str | int, ...]

_NONE = "-"
_MISS_WIDTH = 50
_MOST_IDENTITIES = 5
_QUIZ_COLUMNS = ("quiz", "run", "bytes", "model", "passed", "95% interval", "extra observation", "wrong", "note")
_PROBE_COLUMNS = ("probe", "run", "bytes", "p50", "p95", "target p95", "failed", "note")


def tables(items: list[Any]) -> list[Table]:
    return compared({"": read_signals(items)})


def compared(runs: Mapping[str, Sequence[Signal]]) -> list[Table]:
    """Return the tables of the signals of each run, by its label. Where there are several, a column names the run."""
    found = []
    quizzes: list[Cells] = []
    probes = []
    for label, signals in runs.items():
        for signal in signals:
            if isinstance(signal, ProbeResult):
                probes.append(_probe_row(signal, label))
            elif signal.prompt:
                found.append(_prompt(signal))
            else:
                quizzes += _quiz_rows(signal, label)
    for title, columns, rows in (("quizzes", _QUIZ_COLUMNS, quizzes), ("probes", _PROBE_COLUMNS, probes)):
        if rows:
            table = Table(f"{title} (signals never gate)", columns, _by_name(rows))
            found.append(_trimmed(table, several_runs=len(runs) > 1))
    return found


def _quiz_rows(quiz: QuizResult, label: str) -> Iterator[Cells]:
    start = (quiz.name, label, _NONE if quiz.bytes is None else quiz.bytes)
    if not quiz.scores:
        yield *start, _NONE, "unavailable", "", _NONE, _NONE, quiz.why
    for score in quiz.scores:
        yield *start, score.model, *_score_cells(score)


def _score_cells(score: Score) -> Cells:
    if not score.answered:
        return "unavailable", "", _NONE, _NONE, score.why
    interval = "{:.0%} to {:.0%}".format(*score.interval) if score.interval else ""
    if score.unavailable:
        note = f"{score.unavailable:,} more unavailable: {score.why}"
    else:
        note = score.miss and f"replied: {clip(score.miss, _MISS_WIDTH)}"
    return f"{score.passed}/{score.answered}", interval, score.observed, score.wrong, note


def _probe_row(probe: ProbeResult, label: str) -> Cells:
    target = "" if probe.target_p95 is None else _duration(probe.target_p95)
    if probe.target_p95 is not None and probe.p95 is not None:
        target += ", met" if probe.p95 <= probe.target_p95 else ", missed"
    failed = sum(probe.failures.values())
    identities = [f"{number:,} x {identity}" for identity, number in probe.failures.items()]
    if len(identities) > _MOST_IDENTITIES:
        identities[_MOST_IDENTITIES:] = [f"{len(identities) - _MOST_IDENTITIES:,} more kinds"]
    return (
        probe.name,
        label,
        _NONE if probe.bytes is None else probe.bytes,
        _duration(probe.p50),
        _duration(probe.p95),
        target,
        f"{failed}/{probe.runs} ({100 * failed / probe.runs:.3g}%)" if probe.runs else _NONE,
        probe.why or "; ".join(identities),
    )


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unavailable"
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.2f} s"


def _prompt(quiz: QuizResult) -> Table:
    # The prompt is the note, since a cell is cut to one line.
    return Table(f"quiz {quiz.name} (a dry run)", ("bytes shown",), ((quiz.bytes or 0,),), f"Prompt:\n{quiz.prompt}\n")


def _by_name(rows: list[Cells]) -> tuple[Cells, ...]:
    """Bring the rows of one signal together, and keep the signals in the order in which they ran."""
    places = {name: place for place, name in enumerate(dict.fromkeys(row[0] for row in rows))}
    return tuple(sorted(rows, key=lambda row: places[row[0]]))


def _trimmed(table: Table, several_runs: bool) -> Table:
    """Return the table without the columns that say nothing."""
    kept = []
    for index, column in enumerate(table.columns):
        if column == "run" and not several_runs:
            continue
        if column == "run" or any(row[index] != "" for row in table.rows):
            kept.append(index)
    rows = tuple(tuple(row[index] for index in kept) for row in table.rows)
    return replace(table, columns=tuple(table.columns[index] for index in kept), rows=rows)
