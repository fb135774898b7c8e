"""A synchronous MCP client on the official SDK, which loads when the first server is connected."""

from collections.abc import Mapping
from importlib import import_module, metadata

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ...files import StrPath
from ..environment import Overrides
from ..process import DEFAULT_TIMEOUT, words_of
from .connection import Connection
from .links import HttpLink, InProcessLink, Link
from .server import Server
from .stdio import StdioLink

_OLDEST_SDK = (2, 4)


def connect(
    target: object,
    *,
    cwd: StrPath | None = None,
    env: Overrides | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Server:
    """Connect to a command (a list of words), a URL, or an SDK or fastmcp server object. The caller closes it."""
    require_sdk()
    if env and not isinstance(target, list | tuple):
        raise InputError("env applies only to a server that is started as a command.")
    if headers and not isinstance(target, str):
        raise InputError("headers apply only to a server at a URL.")
    link: Link
    if isinstance(target, list | tuple):
        link = StdioLink(words_of(target), cwd, env)
    else:
        link = HttpLink(target, headers or {}) if isinstance(target, str) else InProcessLink(target)
    try:
        import_module("mcp")  # Slow, so it loads while the server starts, and outside the timeout.
    except BaseException:
        link.close()
        raise
    return Server(Connection(link, timeout), private=link.private)


def require_sdk() -> None:
    """Raise InputError, with the remedy, unless a recent enough SDK is installed."""
    try:
        version = metadata.version("mcp")
    except metadata.PackageNotFoundError:
        raise InputError("Talking to an MCP server needs the MCP SDK. Run: pip install 'mcp>=2.4'") from None
    if tuple(int(part) for part in version.split(".")[:2] if part.isdigit()) < _OLDEST_SDK:
        raise InputError(
            f"Talking to an MCP server needs mcp 2.4 or later, and this is {version}. Upgrade it, or run the gate from "
            "a separate environment and start the server as a command."
        )
