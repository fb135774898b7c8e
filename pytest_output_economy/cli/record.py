"""`output-economy record`."""

import re
from pathlib import Path

import click

from ..errors import InputError
from ..wording import escape_controls
from ..workflow.drafting.destination import Destination
from ..workflow.drafting.passthrough import pass_through

_SUFFIX = ".economy.toml"


@click.command("record", context_settings={"allow_interspersed_args": False})
@click.option("--name", required=True, metavar="NAME", help="The workflow's name.")
@click.option(
    "--from",
    "transcript",
    metavar="SESSION",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read the calls from a Claude Code or Codex transcript.",
)
@click.option("--server", metavar="NAME", help="With --from: the host's name for the MCP server.")
@click.option("--program", metavar="NAME", help="With --from: the program whose commands to take.")
@click.option("--writes", is_flag=True, help="Replay the calls that may write, too.")
@click.option("--output", metavar="FILE", type=click.Path(path_type=Path), help="The default is NAME.economy.toml.")
@click.argument("words", metavar="[-- SERVER [ARG]...]", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def command(
    context: click.Context,
    name: str,
    transcript: Path | None,
    server: str | None,
    program: str | None,
    writes: bool,
    output: Path | None,
    words: tuple[str, ...],
) -> None:
    """Turn real calls into a workflow that replays them. No recorded call is run.

    Make this an MCP server's command in any host, or read a transcript with --from.
    """
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"--name takes letters, digits, '_', '.' and '-', not {name!r}.")
    if output and not output.name.endswith(_SUFFIX):
        raise InputError(f"pytest collects only files named *{_SUFFIX}. Give --output such a name.")
    if bool(transcript) != bool(server or program) or (server and program):
        raise InputError("--from goes with either --server NAME or --program NAME.")
    if bool(words) == bool(program):
        raise InputError("Give either --program, or the server's command after --, as in: -- node dist/index.js")
    destination = Destination(name, output or Path(name + _SUFFIX), words, writes)
    if transcript:
        click.echo(escape_controls(_from_transcript(transcript, server, program, destination)))
        return
    try:
        code = pass_through(words, destination)
    except OSError as error:
        raise InputError(f"cannot run {words[0]}: {error.strerror}.") from None
    # As a shell reports a command that a signal ended.
    context.exit(128 - code if code < 0 else code)


def _from_transcript(transcript: Path, server: str | None, program: str | None, destination: Destination) -> str:
    # A host waits for the pass-through to start, so that loads none of these.
    from ..workflow.drafting.file import WorkflowFile
    from ..workflow.drafting.transcript import program_calls, server_calls

    if server:
        from ..capture.mcp import connect

        # Only the server's own list says which tools are read-only.
        with connect(destination.command) as connection:
            recording = server_calls(transcript, server, connection.tools())
    else:
        recording = program_calls(transcript, program or "")
    return WorkflowFile(destination).write(recording)
