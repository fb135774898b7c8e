"""Servers that are built on the SDK or on fastmcp: in this process, and over HTTP on a port of the test's own."""

import asyncio
import socket
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer

from pytest_output_economy import CheckFailed, InputError, measure
from pytest_output_economy.capture.mcp import connect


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


@pytest.mark.parametrize("json_response", [False, True])
def test_http_measures_the_same_as_in_process(json_response):
    with served(notes().streamable_http_app(json_response=json_response)) as url:
        assert survey(url) == survey(notes())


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
        (200, "application/json", "Failed to parse"),
    ],
)
def test_what_is_not_an_mcp_endpoint_is_named_without_its_secrets(status, kind, message):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(status)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(b"{}")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(CheckFailed, match=message) as failure:
            connect(f"http://me:secret@127.0.0.1:{server.server_port}/mcp?key=secret")
        server.shutdown()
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
