"""`output-economy measure`."""

import sys
from contextlib import suppress
from pathlib import Path

import click
import msgspec

from ..advice.applying import apply_fixes, output_text
from ..advice.breakdown import break_down
from ..advice.pieces import as_json
from ..advice.recipes import Recipe
from ..advice.report import measured_data, measured_lines
from ..errors import InputError, MeasureError
from ..files import decode
from ..gate.samples import parse_sample, read_sample
from ..hosts.limits import fit, hosts_for, unscrubbed
from ..hosts.table import CHANNELS
from ..metrics.columns import MAX_BYTES, TOO_LARGE
from ..metrics.definition import define
from ..metrics.expectations import missing_keeps
from ..metrics.mcp import mcp_sample
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import placeholders_for
from ..metrics.sample import Sample
from ..metrics.tokens import load_tokenizer, report_tokenizer, with_tokens
from ..settings import load
from ..wording import count, escape_controls
from .options import emit, json_option


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="FILE")
@click.option("--mcp", is_flag=True, help="Measure the tool list of the server that -- COMMAND starts.")
@click.option("--apply", is_flag=True, help="Print the output with every lossless fix made.")
@click.option("--prefixes", is_flag=True, help="With --apply, also write shared URL prefixes once.")
@click.option("--sdk", type=click.Choice(Recipe._fields), help="Say how to make each fix in this SDK.")
@click.option("--refs", multiple=True, metavar="SELECTOR", help="Count these as the refs.")
@click.option("--keep", multiple=True, metavar="NAME=SELECTOR", help="Fail unless this matches.")
@click.option("--scrub", multiple=True, metavar="REGEX", help="Replace a volatile part before measuring.")
@click.option("--tokenizer", "tokenizer_name", metavar="NAME", help="Count tokens with this, in place of the setting.")
@click.option("--host", "host_names", multiple=True, metavar="NAME", help="Fail if this host would cut it.")
@click.option("--channel", type=click.Choice(list(CHANNELS)), help="How it reaches the host. Default: as a result.")
@json_option
def command(
    words: tuple[str, ...],
    mcp: bool,
    apply: bool,
    prefixes: bool,
    sdk: str | None,
    refs: tuple[str, ...],
    keep: tuple[str, ...],
    scrub: tuple[str, ...],
    tokenizer_name: str | None,
    host_names: tuple[str, ...],
    channel: str | None,
    as_json: bool,
) -> None:
    """Measure FILE, or standard input for -, and show its largest parts and its waste.

    An MCP result, a tool list or a saved sample is measured as `check` would, and anything else as it is written.
    """
    if apply and (as_json or sdk or scrub or host_names or channel):
        raise InputError("--apply prints only the output. Drop --json, --sdk, --scrub, --host and --channel.")
    if prefixes and not apply:
        raise InputError("--prefixes goes with --apply.")
    settings = load(Path.cwd())
    hosts = hosts_for(settings, host_names)
    tokenizer = load_tokenizer(tokenizer_name, Path.cwd()) if tokenizer_name else report_tokenizer(settings)
    # Whether a host would cut the output must not depend on what happens to be installed.
    limit_tokenizer = tokenizer if tokenizer_name or settings.tokenizer else None
    definition = define(refs or None, dict(map(_named_selector, keep)), scrub)
    placeholders = placeholders_for(settings.root, Path.home())
    source, text, instructions = _read_server(words) if mcp else _read_file(words)
    try:
        saved = _saved_sample(text)
        if apply:
            _print_output(apply_fixes(output_text(saved) if saved else text, definition, tokenizer, prefixes))
            return
        sample = saved or _sample_of(text)
        measurement = with_tokens(measure_sample(sample, definition, placeholders), tokenizer)
        found = fit(hosts, "", unscrubbed(sample, measurement, placeholders), limit_tokenizer, channel)
    except MeasureError as cause:
        raise InputError(f"{source}: {cause}") from None
    problems = missing_keeps(measurement) + found.cuts
    breakdown = break_down(measurement, tokenizer)
    data = measured_data(breakdown)
    data.update(problems=problems, unchecked=found.unchecked)
    lines = measured_lines(source, breakdown, sdk)
    if instructions:
        data["instructions_bytes"] = len(instructions.encode())
        lines.insert(1, f"the server's instructions add {count(data['instructions_bytes'], 'byte')}")
    lines += [f"not checked: {phrase}" for phrase in found.unchecked]
    emit(as_json, data, "\n".join(lines + problems))
    if problems:
        raise SystemExit(1)


def _named_selector(option: str) -> tuple[str, str]:
    name, _, selector = option.partition("=")
    if not name or not selector:
        raise InputError(f"--keep takes NAME=SELECTOR, as in --keep 'total=$.total', not {option!r}.")
    return name, selector


def _read_server(words: tuple[str, ...]) -> tuple[str, str, str]:
    """Return a server's name, its tool list as JSON, and its instructions."""
    from ..capture.mcp import connect

    with connect(list(words)) as server:
        return server.name or words[0], as_json({"tools": server.tools()}) + "\n", server.instructions


def _read_file(words: tuple[str, ...]) -> tuple[str, str, str]:
    """Return a file's name, its text, and no instructions."""
    if len(words) > 1:
        raise InputError("measure takes one FILE. For a server, run: output-economy measure --mcp -- COMMAND")
    source = "<stdin>" if words[0] == "-" else words[0]
    try:
        with click.open_file(words[0], "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{source}: {TOO_LARGE}")
    return source, decode(data, source).replace("\r\n", "\n"), ""


def _saved_sample(text: str) -> Sample | None:
    if read_sample(text.partition("\n")[0]) is None:  # The title alone tells whether it is one.
        return None
    sample = parse_sample(text)
    if sample is None:
        raise MeasureError("this sample was edited. Restore it, or measure the output itself.")
    return sample


def _sample_of(text: str) -> Sample:
    value = None
    with suppress(msgspec.DecodeError, RecursionError):
        value = msgspec.json.decode(text)
    return mcp_sample(value) or Sample.of_text(text)


def _print_output(text: str) -> None:
    """A file or a pipe gets the output exactly, since it is data. Only a terminal needs protecting from it."""
    if sys.stdout.isatty():
        click.echo(escape_controls(text.removesuffix("\n")))
    else:
        click.echo(text.encode(), nl=False)
