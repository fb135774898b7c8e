"""Run a command or talk to an MCP server, so that it gives the same bytes on a laptop and in CI."""
