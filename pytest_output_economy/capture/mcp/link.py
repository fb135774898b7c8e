"""What every way of reaching a server has in common: it carries JSON-RPC messages, and names its own faults."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

#: A JSON-RPC request, notification or response.
RpcMessage = dict[str, Any]


class ServerFault(Exception):
    """What a server did wrong, worded to follow "the MCP server NAME", as in "closed its stdout"."""

    #: The one request that the fault spoils. None means that the link is broken.
    request_id: int | None = None


#: Takes each message from the server, and each fault. A link calls it from its own threads.
Receiver = Callable[[RpcMessage | ServerFault], None]


class Link(ABC):
    #: The server, as messages name it.
    label: str
    #: Whether it takes credentials to reach the server.
    private = False

    @abstractmethod
    def open(self, receive: Receiver) -> None:
        """Start to hand what the server sends to `receive`."""

    @abstractmethod
    def send(self, message: RpcMessage) -> None:
        """Queue a message. This never waits for the server, which may be stuck."""

    @abstractmethod
    def close(self, *, patient: bool) -> None:
        """Release everything. If `patient`, the server first gets some time to finish by itself."""

    def exit_status(self) -> str | None:
        """Return how the server ended, if it is known to have."""
        return None

    def last_words(self) -> str:
        """Return what else helps to explain a fault, to follow the message."""
        return ""


def parse_message(text: str) -> RpcMessage | None:
    """Return the JSON-RPC message that `text` holds, or None if it holds anything else."""
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        return None
    if isinstance(message.get("method"), str) or "result" in message or "error" in message:
        return message
    return None
