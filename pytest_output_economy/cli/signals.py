"""`output-economy signals`."""

from pathlib import Path

import click

from ..errors import InputError
from ..gate.run import read_run
from ..report.tables import table_lines
from ..signals.report import compared
from ..signals.results import Signal, read_signals
from .options import emit, json_option


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@json_option
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Show the quizzes and probes of results files side by side, with their bytes. No score changes the exit code."""
    runs = {file: _signals(file) for file in files}
    data = {"runs": [{"file": file, "signals": signals} for file, signals in runs.items()]}
    emit(as_json, data, "\n\n".join("\n".join(table_lines(table)) for table in compared(runs)))


def _signals(file: str) -> list[Signal]:
    signals = read_signals(read_run(Path(file)).attachments.get("signal", []), file)
    if not signals:
        raise InputError(f"{file}: has no signals. Run: pytest --output-economy-signals --output-economy-results=FILE")
    return signals
