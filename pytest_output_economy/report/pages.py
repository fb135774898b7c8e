"""HTML pages. Each template in `templates/` extends `base.html`."""

from functools import cache
from typing import TYPE_CHECKING

from ..wording import inert

if TYPE_CHECKING:
    from jinja2 import Environment


def render_page(template: str, **context: object) -> str:
    """Return one self-contained page. Values are escaped, and a name that `context` lacks is an error.

    The filter `number` writes 1234 as `1,234`, and `signed` as `+1,234`.
    """
    # A page may be printed, where a terminal or a CI runner reads it.
    return inert(_environment().get_template(template).render(context))


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(number="{:,}".format, signed="{:+,}".format)
    return environment
