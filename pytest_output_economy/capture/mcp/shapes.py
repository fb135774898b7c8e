"""What a server's answers must hold for a host to read them. They are checked against these, and measured as sent."""

import os
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from .link import ServerFault

T = TypeVar("T")

METHOD_NOT_FOUND = -32601


class _Shape(Struct, rename="camel"):
    pass


class RpcError(_Shape):
    code: int
    message: str
    data: Any = None


class Greeting(_Shape):
    capabilities: dict[str, Any]
    instructions: str | None = None
    server_info: dict[str, Any] | None = None
    meta: dict[str, Any] | None = msgspec.field(default=None, name="_meta")


class InputRequest(_Shape):
    method: str


class InputRequired(_Shape):
    input_requests: dict[str, InputRequest] | None = None
    request_state: str | None = None


class _ResourceContents(_Shape):
    uri: str
    text: str | None = None
    blob: str | None = None

    def __post_init__(self) -> None:
        if self.text is None and self.blob is None:
            raise ValueError("Expected `text` or `blob`")


class _TextBlock(_Shape, tag="text"):
    text: str


class _ImageBlock(_Shape, tag="image"):
    data: str
    mime_type: str


class _AudioBlock(_ImageBlock, tag="audio"):
    pass


class _LinkBlock(_Shape, tag="resource_link"):
    uri: str
    name: str


class _ResourceBlock(_Shape, tag="resource"):
    resource: _ResourceContents


_AnyBlock = _TextBlock | _ImageBlock | _AudioBlock | _LinkBlock | _ResourceBlock


class CallResult(_Shape):
    content: list[_AnyBlock]
    is_error: bool | None = None


class _PromptMessage(_Shape):
    role: str
    content: _AnyBlock


class PromptResult(_Shape):
    messages: list[_PromptMessage]


class ReadResult(_Shape):
    contents: list[_ResourceContents]


def conform(value: object, shape: type[T], name: str) -> T:
    """Return `value` as a `shape`, or raise ServerFault. `name` is what the message calls the value."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise ServerFault(f"sent what is not valid MCP: {name}: {error}") from None


def as_json(values: dict[str, Any], name: str) -> dict[str, Any]:
    """Return a user's `values` as plain JSON, with paths as text. `name` is what the message calls them."""
    try:
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(values, enc_hook=os.fspath))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The {name} must be JSON values or paths: {error}.") from None
    return plain
