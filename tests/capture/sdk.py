"""The installed SDK's server class, under the name that SDK 2 gives it."""

from importlib import metadata

IS_SDK_2 = not metadata.version("mcp").startswith("1.")

if IS_SDK_2:
    from mcp.server.mcpserver import Context, MCPServer
else:
    from mcp.server.fastmcp import Context
    from mcp.server.fastmcp import FastMCP as MCPServer

__all__ = ["IS_SDK_2", "Context", "MCPServer"]
