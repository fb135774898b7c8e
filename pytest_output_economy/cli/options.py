"""The options and the way of printing that subcommands share."""

import click
import msgspec

from ..wording import inert

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
base_option = click.option("--base", metavar="REF", help="The base to compare with.")
variant_option = click.option("--variant", metavar="NAME", help="The baseline variant.")


def emit(as_json: bool, data: object, text: str) -> None:
    """Print `data` as JSON, or else `text`."""
    if as_json:
        # `##[` is a command to a CI runner anywhere in a line, and the escape reads back as the same string.
        click.echo(msgspec.json.encode(data).replace(b"##", b"#\\u0023"))
    else:
        click.echo(inert(text))
