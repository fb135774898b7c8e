"""Servers that are built on SDK 1 or 2 or on fastmcp: in this process, and over HTTP on the test's own port."""

import asyncio
import json
import socket
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Annotated

import pytest
import uvicorn
from pydantic import Field
from starlette.responses import JSONResponse

from pytest_output_economy import CheckFailed, InputError, measure
from pytest_output_economy.capture.mcp import connect
from tests.capture.sdk import IS_SDK_2, Context, MCPServer


def notes(kind=MCPServer, **options):
    server = kind("notes", instructions="Find first.", **options)

    @server.tool()
    def find(query: str) -> dict[str, str]:
        """Find a note."""
        return {"id": "n1", "title": query}

    @server.prompt()
    def review(title: str) -> str:
        return f"Review {title}."

    @server.resource("notes://index")
    def index() -> str:
        return "n1"

    @server.resource("notes://note/{key}")
    def note(key: str) -> str:
        return key

    return server


def survey(target, **options):
    with connect(target, **options) as server:
        return {
            "instructions": server.instructions,
            "tools": measure(server.tools()),
            "found": measure(server.call("find", query="Plan")),
            "refused": server.call("find").is_error,
            "listed": [each["name"] for each in server.prompts() + server.resources() + server.resource_templates()],
            "prompt": measure(server.prompt("review", title="Plan")).text,
            "resource": server.read("notes://index")["result"]["contents"][0]["text"],
        }


@contextmanager
def served(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize("library", ["sdk", "fastmcp"])
def test_a_server_in_this_process_answers_within_its_lifespan(library):
    events = []

    @asynccontextmanager
    async def lifespan(_):
        events.append("up")
        try:
            yield {}
        finally:
            events.append("down")

    seen = survey(notes(MCPServer if library == "sdk" else pytest.importorskip("fastmcp").FastMCP, lifespan=lifespan))
    assert events == ["up", "down"]
    assert seen["tools"].keeps == ("find()", "find() description", "find(query)")
    assert seen["found"].handles == ("n1",)
    assert (seen["instructions"], seen["refused"], seen["resource"]) == ("Find first.", True, "n1")
    assert seen["listed"] == ["review", "index", "note"]
    assert "Review Plan." in seen["prompt"]


def test_it_works_inside_a_running_event_loop():
    async def test():
        return survey(notes())

    assert asyncio.run(test())["refused"]


def test_a_server_that_blocks_its_own_loop_still_times_out():
    server, release = MCPServer("stuck"), threading.Event()

    @server.tool()
    async def block() -> bool:
        return release.wait(30)

    with pytest.raises(CheckFailed, match=r"the MCP server stuck did not answer in 1 s"):
        connect(server, timeout=1).call("block")
    release.set()


def test_a_server_that_fails_to_start_or_exits_is_named():
    @asynccontextmanager
    async def broken(_):
        raise OSError("no database")
        yield

    with pytest.raises(CheckFailed, match="OSError: no database"):
        connect(notes(lifespan=broken), timeout=10)

    server = MCPServer("quitter")

    @server.tool()
    async def leave() -> None:
        sys.exit(4)

    with pytest.raises(CheckFailed, match="SystemExit: 4"):
        connect(server, timeout=10).call("leave")


@pytest.mark.parametrize("options", [{}, {"json_response": True}, {"stateless_http": True}])
def test_http_measures_the_same_as_in_process(options):
    app = notes().streamable_http_app(**options) if IS_SDK_2 else notes(**options).streamable_http_app()
    with served(app) as url:
        assert survey(url) == survey(url + "/") == survey(notes())


def test_fastmcp_measures_the_same_over_http():
    kind = pytest.importorskip("fastmcp").FastMCP
    with served(notes(kind).http_app()) as url:
        assert survey(url) == survey(notes(kind))


@pytest.mark.filterwarnings("ignore:The roots capability is deprecated")
def test_a_servers_own_requests_are_answered_in_this_process_and_over_http():
    app = MCPServer("curious")

    @app.tool()
    async def roots(context: Context) -> str:
        await context.session.send_ping()
        return f"{len((await context.session.list_roots()).roots)} roots"

    with served(app.streamable_http_app()) as url:
        for target in (url, app):
            with connect(target, capabilities=["roots"], timeout=20) as server:
                assert server.call("roots").text == "0 roots"


def test_what_is_read_with_credentials_is_private():
    with served(notes().streamable_http_app()) as url:
        private = []
        for target, headers in [
            (url, {}),
            (url, {"X-Key": "k"}),
            (f"{url}?k=1", {}),
            (url.replace("//", "//a:b@"), {}),
        ]:
            with connect(target, headers=headers) as server:
                private.append(server.tools().private)
                assert server.instructions.private == private[-1]
    assert private == [False, True, True, True]


@pytest.mark.skipif(not IS_SDK_2, reason="SDK 1 has only the older handshake")
def test_a_stateless_server_gets_the_headers_that_it_routes_by():
    server = notes()

    @server.tool()
    def near(city: Annotated[str, Field(json_schema_extra={"x-mcp-header": "City"})]) -> str:
        return city

    app = server.streamable_http_app()

    async def only_stateless(scope, receive, send):
        if scope["type"] == "http" and b"mcp-method" not in dict(scope["headers"]):
            refusal = {"jsonrpc": "2.0", "id": None, "error": {"code": -32022, "message": "Unsupported version"}}
            app_to_use = JSONResponse(refusal, 400)
        else:
            app_to_use = app
        await app_to_use(scope, receive, send)

    with served(only_stateless) as url, connect(url) as connected:
        assert (connected.name, connected.call("near", city="Zürich").text) == ("notes", "Zürich")
        assert connected.read("notes://index")["result"]["contents"][0]["text"] == "n1"


@contextmanager
def scripted(respond):
    """Serve `respond(request, headers)`, which returns a status, headers and a body. A GET has no request."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
            status, headers, body = respond(request, self.headers)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp"
        finally:
            server.shutdown()


def test_a_stream_that_ends_early_is_resumed_and_a_failed_list_spoils_no_call():
    asked = []

    def respond(request, headers):
        events = {"content-type": "text/event-stream"}
        if request.get("method") == "tools/list":
            asked.append(request)
            return 500, {}, ""
        if "id" in request:
            return 200, events, f": wait\nid: {request['id']}\nretry: 1\ndata:\n\n"
        if not request:
            result = {"protocolVersion": "2025-11-25", "capabilities": {}, "content": []}
            answer = json.dumps({"jsonrpc": "2.0", "id": int(headers["last-event-id"]), "result": result}, indent=1)
            return 200, events, "".join(f"data: {line}\r\n" for line in answer.splitlines()) + "\r\n"
        return 202, {}, ""

    with scripted(respond) as url, connect(url) as server:
        assert [server.call("any").is_error for _ in range(3)] == [False, False, False]
    assert len(asked) == 1


def test_credentials_do_not_follow_a_redirect_to_another_server():
    reached = []
    with (
        scripted(lambda request, headers: reached.append(request)) as other,
        scripted(lambda request, headers: (307, {"location": other}, "")) as url,
        pytest.raises(CheckFailed, match="HTTP 307"),
    ):
        connect(url, headers={"X-Key": "k"})
    assert not reached


def test_an_http_failure_in_a_call_is_not_measured_as_the_servers_error():
    app, failing = notes().streamable_http_app(), threading.Event()

    async def gateway(scope, receive, send):
        if scope["type"] == "http" and (failing.is_set() or (b"x-key", b"k") not in scope["headers"]):
            await send({"type": "http.response.start", "status": 502})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    with served(gateway) as url, connect(url, headers={"X-Key": "k"}) as server:
        failing.set()
        with pytest.raises(CheckFailed, match=r"During the call of find, .* HTTP 502 Bad Gateway"):
            server.call("find", query="Plan")


@pytest.mark.parametrize(
    ("status", "kind", "message"),
    [
        (401, "application/json", "HTTP 401 Unauthorized .* Check its headers"),
        (404, "text/html", "HTTP 404 Not Found .* Check its URL"),
        (200, "text/html", r"HTTP 200 OK \(text/html\), not with MCP"),
        (200, "application/json", r"HTTP 200 OK \(application/json\), not with MCP"),
    ],
)
def test_what_is_not_an_mcp_endpoint_is_named_without_its_secrets(status, kind, message):
    with (
        scripted(lambda request, headers: (status, {"content-type": kind}, "{}")) as url,
        pytest.raises(CheckFailed, match=message) as failure,
    ):
        connect(url.replace("//", "//me:secret@") + "?key=secret")
    assert "secret" not in str(failure.value)


def test_a_port_that_nothing_listens_on_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/mcp"
        # macOS lets a connection to a bound port hang, where others refuse it.
        with pytest.raises(CheckFailed, match="could not be reached" if sys.platform == "linux" else url):
            connect(url, timeout=5)
        with pytest.raises(InputError, match="The header X-Key must be one line") as failure:
            connect(url, headers={"X-Key": "secret\n"})
    assert "secret" not in str(failure.value)
