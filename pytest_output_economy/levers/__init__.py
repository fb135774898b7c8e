"""Ways to cut what an agent reads. None needs pytest.

A lever that is off, or that fails inside, returns its input unchanged.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .frame import apply
    from .switches import LEVERS, is_on

__all__ = ["LEVERS", "apply", "is_on"]

# The hook imports this package before every tool call, so each name loads on first use.
_HOMES = {"LEVERS": ".switches", "apply": ".frame", "is_on": ".switches"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
