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
    """Return the tables of one run, from the JSON `items` in which its signals were recorded."""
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
    start = (quiz.name, label, _bytes_cell(quiz.bytes))
    if not quiz.scores:
        yield *start, _NONE, "unavailable", "", _NONE, _NONE, quiz.why
    for score in quiz.scores:
        yield *start, score.model, *_score_cells(score)


def _score_cells(score: Score) -> Cells:
    if not score.answered:
        return "unavailable", "", _NONE, _NONE, score.why
    interval = note = ""
    if score.interval:
        low, high = score.interval
        interval = f"{low:.0%} to {high:.0%}"
    if score.unavailable:
        note = f"{score.unavailable:,} more unavailable: {score.why}"
    elif score.miss:
        note = f"replied: {clip(score.miss, _MISS_WIDTH)}"
    return f"{score.passed}/{score.answered}", interval, score.observed, score.wrong, note


def _probe_row(probe: ProbeResult, label: str) -> Cells:
    failed = _NONE
    if probe.runs:
        failures = sum(probe.failures.values())
        failed = f"{failures}/{probe.runs} ({100 * failures / probe.runs:.3g}%)"
    identities = [f"{number:,} x {identity}" for identity, number in probe.failures.items()]
    if len(identities) > _MOST_IDENTITIES:
        identities[_MOST_IDENTITIES:] = [f"{len(identities) - _MOST_IDENTITIES:,} more kinds"]
    note = probe.why or "; ".join(identities)
    size = _bytes_cell(probe.bytes)
    return probe.name, label, size, _duration(probe.p50), _duration(probe.p95), _target_cell(probe), failed, note


def _bytes_cell(size: int | None) -> str | int:
    return _NONE if size is None else size


def _target_cell(probe: ProbeResult) -> str:
    if probe.target_p95 is None:
        return ""
    target = _duration(probe.target_p95)
    if probe.p95 is None:
        return target
    if probe.p95 <= probe.target_p95:
        return f"{target}, met"
    return f"{target}, missed"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unavailable"
    if seconds < 0.9995:  # Anything longer would round to 1,000 ms.
        return f"{seconds * 1000:.3g} ms"
    return f"{seconds:,.2f} s"


def _prompt(quiz: QuizResult) -> Table:
    # The prompt is the note, since a cell is cut to one line.
    return Table(f"quiz {quiz.name} (a dry run)", ("bytes shown",), ((quiz.bytes or 0,),), f"Prompt:\n{quiz.prompt}\n")


def _by_name(rows: list[Cells]) -> tuple[Cells, ...]:
    """Bring the rows of one signal together, and keep the signals in the order in which they ran."""
    names = list(dict.fromkeys(row[0] for row in rows))
    return tuple(sorted(rows, key=lambda row: names.index(row[0])))


def _trimmed(table: Table, several_runs: bool) -> Table:
    """Return the table without the columns that say nothing."""
    kept = []
    for index, column in enumerate(table.columns):
        if column == "run" and not several_runs:
            continue
        if column == "run" or any(row[index] != "" for row in table.rows):
            kept.append(index)
    rows = []
    for row in table.rows:
        rows.append(tuple(row[index] for index in kept))
    return replace(table, columns=tuple(table.columns[index] for index in kept), rows=tuple(rows))
