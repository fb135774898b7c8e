"""`output-economy history`."""

from pathlib import Path

import click

from ..errors import InputError
from ..gate.baseline import read_baseline
from ..gate.baseline_history import read_baseline_history
from ..report.baseline_history import timeline_data, timeline_lines
from ..settings import Settings, load
from .options import emit, json_option, variant_option


@click.command()
@click.argument("name", required=False)
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="The most commits to show.")
@variant_option
@json_option
def command(name: str | None, limit: int, variant: str | None, as_json: bool) -> None:
    """Show the bytes of the surface NAME (or a glob, or all) at each commit, with the waiver behind each rise."""
    settings = load(Path.cwd(), variant)
    timeline = read_baseline_history(settings, name, limit)
    if not timeline.points:
        raise InputError(_nothing_found(settings, name))
    if as_json:
        emit(True, {"name": name, **timeline_data(timeline)}, "")
    else:
        emit(False, None, "\n".join(timeline_lines(timeline, name or "all surfaces")))


def _nothing_found(settings: Settings, name: str | None) -> str:
    from ..wording import suggestion

    names = list(read_baseline(settings.root, settings.baseline) or ())
    if name is None or name in names or not names:
        return f"No commit has {name or 'a surface'} in {settings.baseline}. Commit the baseline first."
    return f"No commit has a surface named {name!r}. {suggestion(name, names[:2000])[:300]}"
