"""A synchronous MCP client. It speaks JSON-RPC itself, so it works beside any version of the SDK, or none."""

from collections.abc import Mapping

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ...files import StrPath
from ..environment import Overrides
from ..process import DEFAULT_TIMEOUT, words_of
from .capabilities import Capabilities, declare
from .connection import Connection
from .link import Link
from .server import Server
from .stdio import StdioLink


def connect(
    target: object,
    *,
    cwd: StrPath | None = None,
    env: Overrides | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    capabilities: Capabilities = (),
) -> Server:
    """Connect to a server. The caller closes it.

    :param target: A command as a list of words, a URL, or an SDK or fastmcp server object.
    :param cwd: For a command, the folder to run in.
    :param env: For a command, changes to the steady environment.
    :param headers: For a URL, the HTTP headers to send.
    :param timeout: The seconds to wait for each answer.
    :param capabilities: What the client says that it can do: names such as "roots", or the protocol's own object.
    """
    if env and not isinstance(target, list | tuple):
        raise InputError("env applies only to a server that is started as a command.")
    if headers and not isinstance(target, str):
        raise InputError("headers apply only to a server at a URL.")
    declared = declare(capabilities)
    link: Link
    # The HTTP client and asyncio are slow to load, and a command needs neither.
    if isinstance(target, list | tuple):
        link = StdioLink(words_of(target), cwd, env)
    elif isinstance(target, str):
        from .http import HttpLink

        link = HttpLink(target, headers or {}, timeout)
    else:
        from .in_process import InProcessLink

        link = InProcessLink(target)
    return Server(Connection(link, timeout, declared), private=link.private)
