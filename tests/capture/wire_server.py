"""An MCP server with no SDK, so that it starts at once and can misbehave. Usage: wire_server.py [FAULT]"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}}
TOOLS = [{"name": name, "description": f"{name.title()} notes.", "inputSchema": SCHEMA} for name in ("find", "echo")]
TOOLS.append({"name": "now", "inputSchema": {"type": "object"}, "x-vendor": 1})


CAPABILITIES = {}


class RefusalError(Exception):
    pass


def list_tools(cursor=None, **_):
    if FAULT == "repeats":
        return {"tools": TOOLS[:1], "nextCursor": "again"}
    if FAULT == "endless":
        return {"tools": [], "nextCursor": str(int(cursor or 0) + 1)}
    if FAULT == "promises":
        return {"tools": [TOOLS[1] | {"outputSchema": SCHEMA}, TOOLS[2]]}
    if "roots" in CAPABILITIES:
        return {"tools": [*TOOLS, {"name": "roots", "inputSchema": SCHEMA}]}
    if FAULT == "refuses":
        raise RefusalError(-32603, "The index is locked")
    odd = {"bare": [{"name": "find", "inputSchema": {}}], "nameless": [{"inputSchema": SCHEMA}], "shapeless": "none"}
    if FAULT in odd:
        return {"tools": odd[FAULT]}
    pages = {None: (0, ""), "": (1, "last"), "last": (2, None)}
    index, following = pages[cursor]
    return {"tools": [TOOLS[index]], "nextCursor": following}


def ask_client(method):
    # The id is one that the client has used too: each side numbers its own requests.
    print(json.dumps({"jsonrpc": "2.0", "id": 2, "method": method}))
    print(json.dumps({"jsonrpc": "2.0", "method": "notifications/message"}), flush=True)
    return json.loads(sys.stdin.readline())


def call_tool(name, arguments=None, requestState="0", inputResponses=None, **_):
    if name == "ask":
        name, arguments = "echo", ask_client(arguments["method"])
    if name == "resume":
        if int(requestState) < arguments["rounds"]:
            required = {"resultType": "input_required", "requestState": str(int(requestState) + 1)}
            return required | {"inputRequests": {key: {"method": key} for key in arguments["methods"]}}
        name, arguments = "echo", inputResponses
    if FAULT == "shapeless":
        return {"content": "words"}
    if name == "find":
        found = {"id": "n1", "title": "Plan"}
        return {"content": [{"type": "text", "text": "n1: Plan"}], "structuredContent": found}
    if name == "fail":
        return {"content": [{"type": "text", "text": "code: E_STALE"}], "isError": True, "x-vendor": 1}
    said = {"echo": arguments, "environment": dict(os.environ), "now": f"It is {time.time_ns()}."}
    if name not in said:
        raise RefusalError(-32602, f"Unknown tool: {name}")
    return {"content": [{"type": "text", "text": json.dumps(said[name])}]}


def greet(protocolVersion=None, capabilities=None, _meta=None, **_):
    CAPABILITIES.update(_meta["io.modelcontextprotocol/clientCapabilities"] if _meta else capabilities)
    if FAULT == "modern" and protocolVersion:
        raise RefusalError(-32601, "Method not found")
    greeting = {"capabilities": {"tools": {}}, "instructions": "Find first."}
    if FAULT == "clock":
        greeting["instructions"] += f" Started at {time.time_ns()}."
    if FAULT == "modern":
        return greeting | {
            "supportedVersions": ["2026-07-28"],
            "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "notes"}},
        }
    return greeting | {"protocolVersion": protocolVersion, "serverInfo": {"name": "notes", "version": "1"}}


def misbehave():
    print("the database is on fire", file=sys.stderr, flush=True)
    if FAULT.startswith("dies"):
        sys.exit(3)
    if FAULT.startswith("junk"):
        print("Listening on stdio", flush=True)
    if FAULT == "floods":
        print("x" * 100_000, flush=True)
    if FAULT == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if FAULT == "mute":
        os.close(1)
    if FAULT.startswith("hangs") or FAULT == "mute":
        time.sleep(60)


def answer(request):
    handlers = {"initialize": greet, "server/discover": greet, "tools/list": list_tools, "tools/call": call_tool}
    try:
        if request["method"] not in handlers:
            raise RefusalError(-32601, "Method not found")
        result = handlers[request["method"]](**request.get("params", {}))
    except RefusalError as refusal:
        return {"error": dict(zip(("code", "message"), refusal.args, strict=True))}
    modern = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
    return {"result": modern | result if FAULT == "modern" else result}


if pids := os.environ.get("PIDS"):
    helper = subprocess.Popen(["sleep", "60"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    Path(pids).write_text(f"{os.getpid()} {helper.pid}")
if FAULT == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if FAULT.endswith("at-start"):
    misbehave()
for line in sys.stdin:
    request = json.loads(line)
    if request.get("method") == "tools/list":
        misbehave()
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request)}), end="\r\n\n", flush=True)
if FAULT == "stubborn":
    time.sleep(60)
