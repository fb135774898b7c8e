"""An MCP server that notes each call in calls.log. With the argument `shuffle`, its order differs at each start."""

import json
import os
import sys
from pathlib import Path

with Path("starts.log").open("a") as log:
    STARTS = log.tell()
    log.write(".")


def tool(name, read_only=True, required=()):
    schema = {"type": "object", "required": list(required)}
    return {"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": read_only}}


RESULTS = {
    "status": f"open, pid {os.getpid()}",
    "tools": "hammer",
    "moody": "glad" + " and more" * STARTS,
    "broken": "Error: no database",
}
TOOLS = [*map(tool, RESULTS), tool("find", required=["query"]), tool("wipe", False), tool("unsure", "true")]
if "shuffle" in sys.argv and STARTS % 2:
    TOOLS.reverse()

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "tools/call":
        with Path("calls.log").open("a") as log:
            print(request["params"]["name"], file=log)
        result = {"content": [{"type": "text", "text": RESULTS[request["params"]["name"]]}]}
    elif request["method"] == "tools/list":
        result = {"tools": TOOLS}
    else:
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "shop"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
