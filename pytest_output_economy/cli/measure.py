"""`output-economy measure`."""

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from ..advice.breakdown import break_down
from ..advice.report import measured_data, measured_text
from ..errors import InputError, MeasureError
from ..files import decode
from ..hosts.limits import fit, hosts_for, unscrubbed
from ..hosts.table import CHANNELS
from ..metrics.columns import MAX_BYTES, TOO_LARGE
from ..metrics.definition import define
from ..metrics.expectations import missing_keeps
from ..metrics.mcp import mcp_sample
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import placeholders_for
from ..metrics.sample import Sample
from ..metrics.tokens import load_tokenizer, tokenizer_for, with_tokens
from ..settings import load
from .options import emit, json_option


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--refs", multiple=True, metavar="SELECTOR", help="Count these as the refs.")
@click.option("--keep", multiple=True, metavar="NAME=SELECTOR", help="Fail unless this matches.")
@click.option("--scrub", multiple=True, metavar="REGEX", help="Replace a volatile part before measuring.")
@click.option("--tokenizer", "tokenizer_name", metavar="NAME", help="Count tokens with this, in place of the setting.")
@click.option("--host", "host_names", multiple=True, metavar="NAME", help="Fail if this host would cut it.")
@click.option("--channel", type=click.Choice(list(CHANNELS)), help="How it reaches the host. Default: as a result.")
@json_option
def command(
    file: BinaryIO,
    refs: tuple[str, ...],
    keep: tuple[str, ...],
    scrub: tuple[str, ...],
    tokenizer_name: str | None,
    host_names: tuple[str, ...],
    channel: str | None,
    as_json: bool,
) -> None:
    """Measure FILE, or standard input for -, and show its largest parts and its waste.

    An MCP result or tool list is measured as the model gets it, and anything else as it is written.
    """
    settings = load(Path.cwd())
    hosts = hosts_for(settings, host_names)
    tokenizer = load_tokenizer(tokenizer_name, Path.cwd()) if tokenizer_name else tokenizer_for(settings)
    definition = define(refs or None, dict(map(_named_selector, keep)), scrub)
    placeholders = placeholders_for(settings.root, Path.home())
    source = getattr(file, "name", "<stdin>")
    try:
        sample = _read_sample(file, source)
        measurement = with_tokens(measure_sample(sample, definition, placeholders), tokenizer)
        found = fit(hosts, "", unscrubbed(sample, measurement, placeholders), tokenizer, channel)
    except MeasureError as cause:
        raise InputError(f"{source}: {cause}") from None
    problems = missing_keeps(measurement) + found.cuts
    outcome = (break_down(measurement), problems, found.unchecked)
    emit(as_json, measured_data(*outcome), measured_text(source, *outcome))
    if problems:
        raise SystemExit(1)


def _named_selector(option: str) -> tuple[str, str]:
    name, _, selector = option.partition("=")
    if not name or not selector:
        raise InputError(f"--keep takes NAME=SELECTOR, as in --keep 'total=$.total', not {option!r}.")
    return name, selector


def _read_sample(file: BinaryIO, source: str) -> Sample:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise MeasureError(TOO_LARGE)
    text = decode(data, source)
    value = None
    with suppress(msgspec.DecodeError, RecursionError):
        value = msgspec.json.decode(text)
    return mcp_sample(value) or Sample.of_text(text)
