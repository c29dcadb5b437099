"""An MCP server that lists the tools in a JSON file of names and descriptions, one to a page."""

import json
import sys
from pathlib import Path
from typing import Any


def result_of(method: str, params: dict[str, Any]) -> dict[str, Any] | None:
    if method == "initialize":
        info = {"name": "scripted", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        tools, index = list(json.loads(Path(sys.argv[1]).read_text()).items()), int(params.get("cursor", 0))
        tool = {"name": tools[index][0], "description": tools[index][1], "inputSchema": {"type": "object"}}
        return {"tools": [tool]} | ({"nextCursor": str(index + 1)} if index + 1 < len(tools) else {})
    if method == "tools/call":
        return {"content": [{"type": "text", "text": "It ran."}]}
    return None


if __name__ == "__main__":
    print("Starting, and this line is no JSON", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            result = result_of(request["method"], request.get("params") or {})
            body = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | body), flush=True)
