"""`output-economy init`."""

from collections.abc import Sequence

import click

from ..scaffold.init import initialise
from ..scaffold.init_report import init_data, init_text
from .options import emit, json_option


@click.command(context_settings={"allow_interspersed_args": False}, options_metavar="[OPTIONS] --")
@click.argument("argv", nargs=-1, required=True, metavar="COMMAND...")
@click.option("--mcp", is_flag=True, help="COMMAND starts an MCP server, or is the URL of one.")
@click.option("--call-read-only", is_flag=True, help="Also gate each read-only tool that needs no argument.")
@click.option("--name", help="The name of the entry and its file. Default: the tool's own.")
@click.option("--error", is_flag=True, help="COMMAND is meant to exit non-zero.")
@click.option("--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS", help="Default: 60.")
@json_option
def command(
    argv: Sequence[str],
    mcp: bool,
    call_read_only: bool,
    name: str | None,
    error: bool,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Gate a command's output, or an MCP server's tool list and instructions.

    Tries COMMAND three times, writes NAME.economy.toml, and runs that to record the first baseline.
    It overwrites nothing, and calls a tool only with --call-read-only.

    \b
      output-economy init -- mytool --help
      output-economy init --mcp -- node dist/index.js
    """
    adoption = initialise(argv, name=name, mcp=mcp, call_read_only=call_read_only, error=error, timeout=timeout)
    emit(as_json, init_data(adoption), init_text(adoption))
