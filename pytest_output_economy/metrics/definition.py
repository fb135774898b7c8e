"""How a surface is measured. The baseline holds it, so that loosening it shows in review."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import MeasureError
from .selectors import check_selector, regex

Selectors = str | Iterable[str]


@dataclass(frozen=True, slots=True)
class Definition:
    """`refs` is None where the default refs apply."""

    refs: tuple[str, ...] | None = None
    keep: Mapping[str, str] = field(default_factory=dict)
    scrub: tuple[str, ...] = ()
    error: bool = False

    def stored(self) -> dict[str, Any]:
        """Return what differs from the defaults, in the baseline's form."""
        stored: dict[str, Any] = {} if self.refs is None else {"refs": sorted(self.refs)}
        if self.keep:
            stored["keep"] = dict(self.keep)
        if self.scrub:
            stored["scrub"] = sorted(self.scrub)
        if self.error:
            stored["error"] = True
        return stored


_DEFAULT = Definition()


def define(
    refs: Selectors | None = None,
    keep: Mapping[str, str] | None = None,
    scrub: Selectors | None = None,
    error: bool | None = None,
) -> Definition:
    """Return the definition that these arguments of `check` give, or raise MeasureError."""
    if refs is None and keep is None and scrub is None and not error:
        return _DEFAULT
    keep = {} if keep is None else keep
    if not isinstance(keep, Mapping) or not all(isinstance(name, str) and name and name.isprintable() for name in keep):
        raise MeasureError('keep maps a name to a selector, as in keep={"total": "$.total"}.')
    definition = Definition(
        None if refs is None else _strings(refs, "refs"), dict(keep), _strings(scrub or (), "scrub"), bool(error)
    )
    for selector in (*(definition.refs or ()), *_strings(keep.values(), "keep")):
        check_selector(selector)
    for pattern in definition.scrub:
        if pattern.startswith("$"):
            raise MeasureError('scrub takes regular expressions, not JSONPath. For a member, write "key":(.+)')
        regex(pattern)
    return definition


def check_name(name: object, what: str) -> str:
    """Return `name` if it is a non-empty printable string. `what` starts the error."""
    if not isinstance(name, str) or not name or not name.isprintable():
        raise MeasureError(f"{what} is a non-empty printable string, not {name!r:.80}.")
    return name


def _strings(selectors: object, argument: str) -> tuple[str, ...]:
    items = list(selectors) if isinstance(selectors, Iterable) and not isinstance(selectors, str) else [selectors]
    for item in items:
        if not isinstance(item, str) or not item:
            raise MeasureError(f"{argument} takes non-empty strings, not {item!r}.")
    return tuple(dict.fromkeys(map(str, items)))
