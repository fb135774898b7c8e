"""HTML pages. Each template lies beside the code that fills it, and extends `report/base.html`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..secrets import mask
from ..wording import escape_commands

if TYPE_CHECKING:
    from jinja2 import Environment


def render_page(template: str, **context: object) -> str:
    """Return one self-contained page. `template` is a path from the top of the package.

    Values are masked and escaped, and a name that `context` lacks is an error.
    The filter `number` writes 1234 as `1,234`, and `signed` as `+1,234`.
    """
    # A page may be printed, where a terminal or a CI runner reads it.
    return escape_commands(_environment().get_template(template).render(context))


def _masked(value: object) -> object:
    """Mask a value before escaping disguises its quotes. Markup is left alone, since its values are masked already."""
    if isinstance(value, int | float) or hasattr(value, "__html__"):
        return value
    return mask(str(value))


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent.parent),
        autoescape=True,
        finalize=_masked,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(number="{:,}".format, signed="{:+,}".format)
    return environment
