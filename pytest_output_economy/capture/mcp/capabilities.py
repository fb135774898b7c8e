"""What the client says that it can do, and its answers when a server takes it up on that.

Some servers list more tools to a client with more capabilities. No user and no model stands behind this client, so it
has no roots, declines each question, and cannot sample.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ...wording import clip
from .shapes import METHOD_NOT_FOUND, as_json

#: Names, or the protocol's own `capabilities` object.
Capabilities = Sequence[str] | Mapping[str, Mapping[str, Any]]

_NAMES = ("elicitation", "roots", "sampling")
_INVALID_REQUEST = -32600
# A server may quote a refusal in a measured result, so a new wording would move baselines.
_REFUSALS = {
    "elicitation/create": "Elicitation not supported",
    "roots/list": "List roots not supported",
    "sampling/createMessage": "Sampling not supported",
}


def declare(capabilities: Capabilities) -> dict[str, Any]:
    """Return the `capabilities` object to send."""
    if isinstance(capabilities, Mapping):
        if all(isinstance(settings, Mapping) for settings in capabilities.values()):
            return as_json(dict(capabilities), "capabilities")
    elif isinstance(capabilities, list | tuple) and all(name in _NAMES for name in capabilities):
        return {name: {} for name in capabilities}
    raise InputError(
        f"capabilities is {clip(repr(capabilities), 200)}. Give a list of names out of {', '.join(_NAMES)}, "
        'or a mapping such as {"elicitation": {"url": {}}}.'
    )


def answer(method: str, declared: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `result` or the `error` for a server's request, from a client with the `declared` capabilities."""
    if method == "ping":
        return {"result": {}}
    if method == "roots/list" and "roots" in declared:
        return {"result": {"roots": []}}
    if method == "elicitation/create" and "elicitation" in declared:
        return {"result": {"action": "decline"}}
    if method in _REFUSALS:
        return {"error": {"code": _INVALID_REQUEST, "message": _REFUSALS[method]}}
    return {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}
