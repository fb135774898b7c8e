"""The MCP servers that a project gives its hosts. Their tool lists are context too, and only a server can tell them."""

import posixpath
from collections.abc import Iterator

from ..errors import InputError
from ..hosts.table import Host
from ..wording import listing
from .host_settings import look_up, read_settings
from .loading import SkippedPath
from .tree import Tree, down_to

_HOW = "gate each with: output-economy init --mcp -- COMMAND"


def unmeasured_servers(tree: Tree, host: Host, start: str) -> Iterator[SkippedPath]:
    """Yield each file that gives `host` servers in the folder `start`. Their commands may hold keys, so stay out."""
    for folder in down_to(start):
        for name, key in host.server_files.items():
            path = posixpath.join(folder, name)
            try:
                servers = look_up(read_settings(tree, path), key)
            except InputError:
                yield SkippedPath((tree.label(path),), "it may name MCP servers, and cannot be read")
                continue
            if isinstance(servers, dict) and servers:
                yield SkippedPath((tree.label(path),), f"MCP servers: {listing(list(servers))}; {_HOW}")
