"""Read JSON-RPC messages from a stream of server-sent events."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPResponse

from ...wording import clip
from ..process import MAX_BYTES
from .link import RpcMessage, ServerFault, parse_message

TOO_LARGE = f"sent a message over the limit of {MAX_BYTES:,} bytes"


@dataclass
class Bookmark:
    """Where a stream of events has got to. A server may end one early, for the client to ask for the rest."""

    event_id: str = ""
    retry_seconds: float = 1.0


def read_messages(response: HTTPResponse, bookmark: Bookmark) -> Iterator[RpcMessage]:
    """Yield the message in each server-sent event, and keep `bookmark` up to date."""
    for event in _events(response):
        bookmark.event_id = event.get("id", bookmark.event_id)
        if event.get("retry", "").isdecimal():
            bookmark.retry_seconds = int(event["retry"]) / 1000
        text = event["data"].strip()
        if not text or event.get("event", "message") != "message":
            continue
        message = parse_message(text)
        if message is None:
            raise ServerFault(f"sent an event that is not JSON-RPC: {clip(text, 200)!r}")
        yield message


def _events(response: HTTPResponse) -> Iterator[dict[str, str]]:
    """Yield the fields of each server-sent event."""
    fields: dict[str, str] = {}
    data: list[str] = []
    size = 0
    with io.TextIOWrapper(response, encoding="utf-8-sig", errors="replace") as lines:
        while line := lines.readline(MAX_BYTES + 1):
            size += len(line)
            if size > MAX_BYTES:
                raise ServerFault(TOO_LARGE)
            name, _, value = line.removesuffix("\n").partition(":")
            if line == "\n":
                yield fields | {"data": "\n".join(data)}
                fields, data, size = {}, [], 0
            elif name == "data":
                data.append(value)
            else:
                fields[name] = value.strip()
