"""The headers that a user gives, and those in which the stateless protocol repeats a request for a gateway."""

import base64
import json
import re
from collections.abc import Mapping
from typing import Any

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from .connection import STATELESS_VERSION
from .link import RpcMessage


def check_headers(headers: Mapping[str, str]) -> None:
    """Raise InputError for a header that cannot be sent. The HTTP library's complaint would quote a secret value."""
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise InputError("A header's name must be one word of ASCII, with no colon.")
        if not _is_header_value(value):
            raise InputError(f"The header {name} must be one line of ASCII, with no space at either end.")


def routing_headers(request: RpcMessage, schemas: Mapping[str, Any]) -> dict[str, str]:
    """Return the headers that must go with `request`. `schemas` has the input schema of each tool that is known."""
    params = request["params"]
    values = {"MCP-Protocol-Version": STATELESS_VERSION, "Mcp-Method": request["method"]}
    name = params.get("name", params.get("uri"))
    if name is not None:
        values["Mcp-Name"] = name
    if request["method"] == "tools/call":
        values |= _marked_arguments(schemas.get(name), params["arguments"])
    return {header: _encode(value) for header, value in values.items()}


def _is_header_value(text: str) -> bool:
    return text.isascii() and text.isprintable() and text == text.strip()


def _marked_arguments(schema: Any, value: Any) -> dict[str, Any]:
    """Return, by header, the arguments whose schema has `x-mcp-header`."""
    found: dict[str, Any] = {}
    if not isinstance(schema, dict):
        return found
    if "x-mcp-header" in schema and isinstance(value, str | int | float):
        found[f"Mcp-Param-{schema['x-mcp-header']}"] = value
    if isinstance(value, dict) and isinstance(schema.get("properties"), dict):
        for key, member in value.items():
            found |= _marked_arguments(schema["properties"].get(key), member)
    return found


def _encode(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if _is_header_value(text) and not text.startswith("=?base64?"):
        return text
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="
