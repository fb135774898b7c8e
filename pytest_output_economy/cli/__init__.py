"""The `output-economy` command. Each subcommand is the `command` of one module, loaded when it is called."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from ..errors import CheckFailed, OutputEconomyError

_COMMANDS = {
    "init": "Gate a command or an MCP server in one step.",
    "record": "Turn real calls into a workflow.",
    "waive": "Write exact waivers from the last run.",
    "tidy": "Delete the waivers that have merged.",
    "doctor": "Show the settings, the base and the waivers.",
    "diff": "Judge the committed baseline against the base.",
    "history": "Show a surface's size over git history.",
    "merge": "Judge the results of several shards as one.",
    "measure": "Measure a file and point out waste.",
    "context": "Audit what agents load on every turn.",
    "budget": "Prescribe a session ceiling from history.",
    "money": "Account for the tokens and cost of sessions.",
    "usage": "Say where sessions' money went, and what to change.",
    "run": "Run a command and print a compact summary.",
    "lever": "Apply one of the other levers.",
    "hook": "Serve levers to Claude Code's hooks.",
    "savings": "Report the savings that levers observed.",
    "signals": "Compare the signals of results files.",
}


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # On Windows a pipe has a code page that lacks most characters, and whatever reads the pipe expects UTF-8.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __name__).command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OutputEconomyError as error:
            from ..wording import escape_controls

            click.echo(escape_controls(f"Error: {error}"), err=True)
            ctx.exit(1 if isinstance(error, CheckFailed) else 2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pytest-output-economy")
def main() -> None:
    """Hold the output that AI agents read to the merge-base. The gate itself is: pytest --output-economy"""
