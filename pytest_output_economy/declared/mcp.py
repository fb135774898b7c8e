"""`[[mcp]]`: a server's tool list, its instructions, and the calls that the entry names."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import CheckFailed, InputError, MeasureError
from ..recorder import Recorder
from .sources import Declaration, check_declared, server_of

if TYPE_CHECKING:
    from ..capture.mcp.server import Server

#: What a server says about itself, and whether each is recorded by default.
_LISTINGS = {"tools": True, "instructions": True, "prompts": False, "resources": False, "resource_templates": False}


def run_mcp(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """Check each surface of the `entry`, over one connection. Its paths start at `folder`."""
    listings = [name for name, default in _LISTINGS.items() if entry.get(name, default) is not False]
    taken = set(listings)
    for call in entry.get("calls", ()):
        if call["name"] in taken:
            surface = f"{entry['name']}.{call['name']}"
            raise InputError(f"two of its surfaces are named {surface}. Give the call another name.")
        taken.add(call["name"])
    problems = []
    with server_of(entry, folder) as server:
        # One failed check must not hide the others, nor leave them unmeasured.
        for name, value, options in _surfaces(server, entry, listings):
            try:
                check_declared(recorder, f"{entry['name']}.{name}", value, options)
            except (CheckFailed, MeasureError) as problem:
                problems.append(str(problem))
    if problems:
        raise CheckFailed("\n".join(problems))


def _surfaces(server: Server, entry: Declaration, listings: list[str]) -> Iterator[tuple[str, object, Declaration]]:
    for name in listings:
        options = entry.get(name)
        if not isinstance(options, dict):
            options = {}
        if name == "instructions":
            yield name, server.instructions, options
        else:
            yield name, getattr(server, name)(), options
    for call in entry.get("calls", ()):
        if "tool" in call:
            reply = server.call(call["tool"], call.get("arguments"))
        elif "prompt" in call:
            reply = server.prompt(call["prompt"], call.get("arguments"))
        else:
            reply = server.read(call["resource"])
        yield call["name"], reply, call
