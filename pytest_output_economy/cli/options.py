"""The options and the way of printing that subcommands share."""

import click
import msgspec

from ..wording import escape_controls, escape_json_controls

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
base_option = click.option("--base", metavar="REF", help="The base to compare with.")
variant_option = click.option("--variant", metavar="NAME", help="The baseline variant.")
verbose_option = click.option("-v", "--verbose", is_flag=True, help="List every surface, and every loss.")


def emit(as_json: bool, data: object, text: str) -> None:
    """Print `data` as JSON, or else `text`."""
    if as_json:
        click.echo(escape_json_controls(msgspec.json.encode(data).decode()).encode())
    else:
        click.echo(escape_controls(text))
