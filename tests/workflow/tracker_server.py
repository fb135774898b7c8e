"""An MCP server whose ids and times differ in value and length from one process to the next."""

import json
import os
import random
import sys

FIRST = int(os.environ.get("TRACKER_FIRST_ID", "7"))
issues = {FIRST: "Login fails", FIRST + 1: "Slow search"}
board = f"brd_{random.getrandbits(4 * len(str(FIRST)) + 40):x}"
attempts = []


def list_issues(limit=10):
    items = [{"number": number, "title": title} for number, title in issues.items()]
    if "TRACKER_HIDES_IDS" in os.environ:
        items = [{"title": item["title"]} for item in items]
    return {"items": items[:limit], "took_ms": random.random() * FIRST}


def get_issue(number):
    return f"Issue {number}: {issues[number]}\nboard: {board}\nRead in {random.random() * FIRST} ms"


def get_board(uri):
    attempts.append(uri)
    if uri != f"tracker://boards/{board}" or len(attempts) == 1:
        raise LookupError("code: BUSY\nretriable: true\nThe board is locked.")
    return f"The board {board} has 2 columns."


def create_issue(title):
    issues[FIRST + 100] = title
    return {"id": FIRST + 100}


TOOLS = {tool.__name__: tool for tool in (list_issues, get_issue, get_board, create_issue)}


def result_of(method, params):
    if method == "initialize":
        about = {"name": "tracker", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        tools = []
        for name in TOOLS:
            annotations = {"readOnlyHint": name != "create_issue"}
            tools.append({"name": name, "inputSchema": {"type": "object"}, "annotations": annotations})
        return {"tools": tools}
    try:
        value = TOOLS[params["name"]](**params.get("arguments", {}))
    except LookupError as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}
    if isinstance(value, str):
        return {"content": [{"type": "text", "text": value}]}
    return {"content": [{"type": "text", "text": json.dumps(value, indent=1)}], "structuredContent": value}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            response = {"jsonrpc": "2.0", "id": request["id"]}
            if request["method"] in ("initialize", "tools/list", "tools/call"):
                response["result"] = result_of(request["method"], request.get("params"))
            else:
                response["error"] = {"code": -32601, "message": "Method not found"}
            print(json.dumps(response), flush=True)
