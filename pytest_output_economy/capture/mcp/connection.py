"""The protocol, over any link: both handshakes, requests with a time limit, and the server's own requests."""

import itertools
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from threading import RLock
from typing import Any, TypeVar

from ...errors import __tracebackhide__ as __tracebackhide__
from ...wording import clip
from ..process import CaptureFailed
from .capabilities import answer
from .link import Link, RpcMessage, ServerFault
from .shapes import Greeting, InputRequired, RpcError, conform

#: The newest version of the protocol that opens a session with `initialize`.
SESSION_VERSION = "2025-11-25"
#: The version that has no session: each request says in its `_meta` who is asking.
STATELESS_VERSION = "2026-07-28"
META_PREFIX = "io.modelcontextprotocol/"
#: How often one request may be answered with `input_required` and questions.
MAX_QUESTION_ROUNDS = 10

# The version is fixed, so that a server that repeats it measures the same after an upgrade.
_CLIENT = {"name": "pytest-output-economy", "version": "1"}
_PARSE_ERROR = -32700
_RETRY_SECONDS = 0.05

_Result = TypeVar("_Result")


class Connection:
    """Make requests within `during`. A fault there ends the connection, and each later request fails with it."""

    def __init__(self, link: Link, timeout: float, capabilities: dict[str, Any]) -> None:
        self._link = link
        self._timeout = timeout
        self._capabilities = capabilities
        self._ids = itertools.count(1)
        self._responses: SimpleQueue[RpcMessage | ServerFault] = SimpleQueue()
        self._meta: dict[str, Any] | None = None
        self._why_closed: str | None = None
        self._one_at_a_time = RLock()
        self.during("the handshake", link.open, self._receive)
        self.greeting = self.during("the handshake", self._shake_hands)

    def during(self, what: str, work: Callable[..., _Result], *arguments: object) -> _Result:
        """Return `work(*arguments)`. A ServerFault becomes CaptureFailed, whose message calls the work `what`."""
        with self._one_at_a_time:
            if self._why_closed:
                raise CaptureFailed(self._why_closed)
            try:
                return work(*arguments)
            except ServerFault as fault:
                self.close(patient=False)
                self._why_closed = f"During {what}, the MCP server {self._link.label} {fault}.{self._link.last_words()}"
                raise CaptureFailed(self._why_closed) from None
            except BaseException:  # Ctrl-C does not reach a process in another group.
                self.close(patient=False)
                raise

    def close(self, *, patient: bool = True) -> None:
        """End the connection. If `patient`, the server first gets some time to finish by itself."""
        if not self._why_closed:
            self._why_closed = f"The connection to the MCP server {self._link.label} is closed."
            self._link.close(patient=patient)

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any] | RpcError:
        """Return the final result of a request, or the error that the server answers with. Raise ServerFault."""
        deadline = time.monotonic() + self._timeout
        question_rounds = 0
        follow_up: dict[str, Any] = {}
        while True:
            result = self._exchange(method, params | follow_up, deadline)
            if isinstance(result, RpcError) or result.get("resultType") != "input_required":
                return result
            follow_up = self._follow_up(conform(result, InputRequired, "result"))
            if "inputResponses" in follow_up:
                question_rounds += 1
            else:
                time.sleep(_RETRY_SECONDS)  # It asks nothing, so it is still at work.
            if question_rounds > MAX_QUESTION_ROUNDS:
                raise ServerFault(f"still asked for input after {MAX_QUESTION_ROUNDS} rounds of answers")

    def _shake_hands(self) -> Greeting:
        """Try the older handshake first: some older servers crash on the newer one, and no newer one on the older."""
        hello = {"protocolVersion": SESSION_VERSION, "capabilities": self._capabilities, "clientInfo": _CLIENT}
        initialized = self.request("initialize", hello)
        if not isinstance(initialized, RpcError):
            conform(initialized.get("protocolVersion"), str, "protocolVersion")
            self._link.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            return conform(initialized, Greeting, "result")
        self._meta = {
            f"{META_PREFIX}protocolVersion": STATELESS_VERSION,
            f"{META_PREFIX}clientInfo": _CLIENT,
            f"{META_PREFIX}clientCapabilities": self._capabilities,
        }
        discovered = self.request("server/discover", {})
        if isinstance(discovered, RpcError):
            raise ServerFault(
                f"refused initialize with {clip(initialized.message, 300)!r}, "
                f"and server/discover with {clip(discovered.message, 300)!r}"
            )
        return conform(discovered, Greeting, "result")

    def _follow_up(self, required: InputRequired) -> dict[str, Any]:
        """Return the parameters to add when the request is made again."""
        params: dict[str, Any] = {}
        if required.request_state is not None:
            params["requestState"] = required.request_state
        for key, question in (required.input_requests or {}).items():
            response = answer(question.method, self._capabilities)
            if "error" in response:
                raise ServerFault(
                    f"needs an answer to {clip(question.method, 80)!r}. "
                    "The client answers only for roots and elicitation, and only if its capabilities name them"
                )
            params.setdefault("inputResponses", {})[key] = response["result"]
        if not params:
            raise ServerFault("sent what is not valid MCP: input_required with no inputRequests and no requestState")
        return params

    def _exchange(self, method: str, params: dict[str, Any], deadline: float) -> dict[str, Any] | RpcError:
        request: RpcMessage = {"jsonrpc": "2.0", "id": next(self._ids), "method": method}
        if self._meta:
            params = params | {"_meta": self._meta}
        if params:
            request["params"] = params
        self._link.send(request)
        response = self._await_response(request["id"], deadline)
        if response.get("error") is not None:
            return conform(response["error"], RpcError, "error")
        return conform(response.get("result"), dict[str, Any], "result")

    def _await_response(self, request_id: int, deadline: float) -> RpcMessage:
        while (seconds_left := deadline - time.monotonic()) > 0:
            try:
                response = self._responses.get(timeout=seconds_left)
            except Empty:
                break
            if isinstance(response, ServerFault):
                if response.request_id is None:
                    self._responses.put(response)  # The link is broken for the next request too.
                if response.request_id in (None, request_id):
                    raise response
                continue
            if str(response.get("id")) == str(request_id):
                return response
            # Any other response is late, or is a careless server's answer to a notification.
            error = response.get("error")
            if isinstance(error, dict) and error.get("code") == _PARSE_ERROR:
                raise ServerFault(f"could not read the request: {clip(str(error.get('message')), 300)!r}")
        silence = f"did not answer in {self._timeout:g} s. If it needs longer, raise timeout"
        raise ServerFault(self._link.exit_status() or silence)

    def _receive(self, message: RpcMessage | ServerFault) -> None:
        """Runs in the link's thread, so that a server's request is answered even while the test asks nothing."""
        if isinstance(message, ServerFault) or not isinstance(message.get("method"), str):
            self._responses.put(message)
        elif "id" in message:
            self._link.send({"jsonrpc": "2.0", "id": message["id"], **answer(message["method"], self._capabilities)})
