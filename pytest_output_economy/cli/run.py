"""`output-economy run`."""

import os
import sys
from pathlib import Path

import click

from ..errors import InputError
from ..levers.compaction.process import exit_code, started
from ..levers.compaction.running import RunOutcome, run_compacted
from ..levers.switches import is_on
from ..settings import Settings, find_root, load
from ..wording import escape_controls
from .options import emit, json_option


@click.command("run", context_settings={"allow_interspersed_args": False})
@json_option
@click.argument("words", metavar="-- COMMAND [ARG]...", nargs=-1, required=True, type=click.UNPROCESSED)
@click.pass_context
def command(context: click.Context, as_json: bool, words: tuple[str, ...]) -> None:
    """Run a command, print a summary of its failures, and exit with its exit code.

    The full log is kept under .output-economy/runs/. Secrets are masked in both.
    """
    settings = _settings()
    collected = bytearray()
    try:
        if is_on(settings, "compaction"):
            outcome = run_compacted(words, settings, collected.extend if as_json else _print, escape_controls)
        else:
            # With --json, stdout is for the JSON alone.
            with started(words, 2 if as_json else None) as child:
                outcome = RunOutcome(exit_code(child.wait()))
    except OSError as error:
        click.echo(escape_controls(f"Error: cannot run {words[0]}: {error.strerror}."), err=True)
        outcome = RunOutcome(127 if isinstance(error, FileNotFoundError) else 126)
    if as_json:
        emit(True, {**vars(outcome), "output": collected.decode(errors="replace")}, "")
    context.exit(outcome.exit_code)


def _settings() -> Settings:
    """Broken settings must not stop the command, which may be the one that mends them."""
    try:
        return load(Path.cwd())
    except InputError as error:
        click.echo(escape_controls(f"Warning: {error} Running with the default settings."), err=True)
        return Settings(find_root(Path.cwd()))


def _print(data: bytes) -> None:
    try:
        click.echo(data, nl=False)
    except OSError:
        # The reader has gone, as `head` does. The exit code is still the command's.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
