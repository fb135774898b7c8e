"""A server on streamable HTTP: each message is a POST, answered with JSON or with a stream of events."""

import base64
import json
import socket
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any
from urllib import request as urllib
from urllib.error import URLError
from urllib.parse import quote, unquote, urljoin, urlsplit

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ..process import MAX_BYTES
from .http_events import TOO_LARGE, Bookmark, read_messages
from .http_headers import check_headers, routing_headers
from .link import Link, Receiver, RpcMessage, ServerFault, parse_message

_JSON = "application/json"
_EVENTS = "text/event-stream"
_MAX_REDIRECTS = 5
_GRACE_SECONDS = 1.0


class HttpLink(Link):
    def __init__(self, url: str, headers: Mapping[str, str], timeout: float) -> None:
        try:
            parts = urlsplit(url)
            _ = parts.port  # Reading it checks it.
        except ValueError:
            raise InputError("The server's URL is malformed: check its host and its port.") from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError('Give a URL that starts with http:// or https://, or a command as ["node", "server.js"].')
        check_headers(headers)
        login, _, host = parts.netloc.rpartition("@")
        self.label = f"{parts.scheme}://{host}{parts.path}"
        # A key may be in the query under any name.
        self.private = bool(headers or login or parts.query)
        self._url = self.label
        if parts.query:
            self._url += f"?{parts.query}"
        self._headers = {"User-Agent": "pytest-output-economy", "Accept": f"{_JSON}, {_EVENTS}", **headers}
        if login:
            credentials = unquote(f"{parts.username}:{parts.password or ''}")
            self._headers["Authorization"] = f"Basic {base64.b64encode(credentials.encode()).decode()}"
        self._timeout = timeout
        self._session: dict[str, str] = {}
        self._schemas: dict[str, Any] = {}
        self._outbox: SimpleQueue[RpcMessage | None] = SimpleQueue()
        self._closed = Event()
        self._listening_socket: socket.socket | None = None
        # urllib's usual opener would also follow a redirect to another host, and take the credentials along.
        self._opener = urllib.OpenerDirector()
        for handler in (urllib.ProxyHandler(), urllib.HTTPHandler(), urllib.HTTPSHandler(), urllib.UnknownHandler()):
            self._opener.add_handler(handler)

    def open(self, receive: Receiver) -> None:
        self._receive = receive
        Thread(target=self._write, daemon=True).start()

    def send(self, message: RpcMessage) -> None:
        self._outbox.put(message)

    def close(self, *, patient: bool) -> None:
        self._closed.set()
        self._outbox.put(None)
        if self._listening_socket:
            # A server need not honour DELETE, and its stream would then stay open.
            with suppress(OSError), self._listening_socket:
                self._listening_socket.shutdown(socket.SHUT_RDWR)
        if "Mcp-Session-Id" in self._session:
            with suppress(OSError, HTTPException):
                self._fetch("DELETE", {}, timeout=_GRACE_SECONDS).close()

    def _write(self) -> None:
        while message := self._outbox.get():
            if _is_request(message):
                # Before the server answers a request, it may need an answer of ours.
                Thread(target=self._deliver, args=(message,), daemon=True).start()
            else:
                self._deliver(message)

    def _deliver(self, message: RpcMessage) -> None:
        try:
            self._post(message)
            return
        except TimeoutError:
            return  # The connection has the same time limit, and reports it.
        except ServerFault as error:
            fault = error
        except URLError as error:
            fault = ServerFault(f"could not be reached ({error.reason}). Start it, or correct the URL")
        except (OSError, HTTPException, ValueError) as error:
            fault = ServerFault(f"broke off the exchange with {type(error).__name__}")
        if _is_request(message):
            fault.request_id = message["id"]
        self._receive(fault)

    def _post(self, message: RpcMessage) -> None:
        headers = {"Content-Type": _JSON}
        if "_meta" in message.get("params", ()):
            headers |= routing_headers(message, self._schemas)
        with self._fetch("POST", headers, json.dumps(message).encode(), timeout=self._timeout) as response:
            if _is_request(message):
                self._read_answer(message, response)
        if message.get("method") == "notifications/initialized" and "Mcp-Session-Id" in self._session:
            listening = Event()
            Thread(target=self._listen, args=(listening,), daemon=True).start()
            listening.wait(_GRACE_SECONDS)

    def _fetch(
        self, method: str, headers: dict[str, str], body: bytes | None = None, *, timeout: float | None
    ) -> HTTPResponse:
        """Make a request, and follow redirects within the same server, such as from /mcp to /mcp/."""
        for _ in range(_MAX_REDIRECTS):
            url = quote(self._url, safe="%/:?=&[]@!$'()*+,;")
            request = urllib.Request(url, body, self._headers | self._session | headers, method=method)
            response: HTTPResponse = self._opener.open(request, timeout=timeout)
            target = urljoin(self._url, response.headers.get("Location", ""))
            if response.status not in (307, 308) or urlsplit(target)[:2] != urlsplit(self._url)[:2]:
                break
            response.close()
            self._url = target
        return response

    def _read_answer(self, request: RpcMessage, response: HTTPResponse) -> None:
        if request["method"] == "initialize" and "Mcp-Session-Id" in response.headers:
            self._session["Mcp-Session-Id"] = response.headers["Mcp-Session-Id"]
        if _is_event_stream(response):
            answer = self._answer_from_events(request, response)
        else:
            answer = _answer_from_body(request, response)
        self._remember(request["method"], answer.get("result"))
        self._receive(answer)

    def _answer_from_events(self, request: RpcMessage, response: HTTPResponse) -> RpcMessage:
        bookmark = Bookmark()
        while True:
            with response:
                for message in read_messages(response, bookmark):
                    if _answers(message, request):
                        return message
                    self._receive(message)
            if not bookmark.event_id or self._closed.wait(bookmark.retry_seconds):
                raise ServerFault("closed the connection")
            response = self._fetch("GET", {"Last-Event-ID": bookmark.event_id}, timeout=self._timeout)
            if not _is_event_stream(response):
                response.close()
                raise _not_mcp(response)

    def _remember(self, method: str, result: Any) -> None:
        """Note what later requests must say in their headers."""
        with suppress(KeyError, TypeError):  # The caller names a malformed result.
            if method == "initialize":
                self._session["MCP-Protocol-Version"] = str(result["protocolVersion"])
            elif method == "tools/list":
                for tool in result["tools"]:
                    self._schemas[tool["name"]] = tool["inputSchema"]

    def _listen(self, listening: Event) -> None:
        """Read the optional stream on which a server sends requests of its own."""
        with suppress(OSError, HTTPException, ServerFault), self._fetch("GET", {}, timeout=None) as response:
            if _is_event_stream(response):
                # Closing a response waits for its reader. Shutting a copy of its socket wakes the reader.
                self._listening_socket = socket.fromfd(response.fileno(), socket.AF_INET, socket.SOCK_STREAM)
                listening.set()
                for message in read_messages(response, Bookmark()):
                    self._receive(message)
        listening.set()


def _is_request(message: RpcMessage) -> bool:
    return "id" in message and "method" in message


def _is_event_stream(response: HTTPResponse) -> bool:
    return response.status == 200 and response.headers.get_content_type() == _EVENTS


def _answers(message: RpcMessage, request: RpcMessage) -> bool:
    return "method" not in message and str(message.get("id")) == str(request["id"])


def _answer_from_body(request: RpcMessage, response: HTTPResponse) -> RpcMessage:
    """A failure of HTTP, such as a gateway's or an expired session's, must not be measured as the server's answer."""
    if response.headers.get_content_type() != _JSON:
        raise _not_mcp(response)
    body = response.read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise ServerFault(TOO_LARGE)
    message = parse_message(body.decode("utf-8-sig", errors="replace"))
    if message and _answers(message, request):
        return message
    if message and request["method"] == "initialize" and response.status == 400:
        # A server with only the newer handshake may refuse the older one before it reads the id.
        return message | {"id": request["id"]}
    raise _not_mcp(response)


def _not_mcp(response: HTTPResponse) -> ServerFault:
    kind = response.headers.get("Content-Type", "no content").partition(";")[0]
    advice = "Check its headers" if response.status in (401, 403) else "Check its URL and its log"
    return ServerFault(f"answered with HTTP {response.status} {response.reason} ({kind}), not with MCP. {advice}")
