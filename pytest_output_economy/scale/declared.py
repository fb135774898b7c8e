"""`[[scale]]`: a source with `{n}` in it, set up afresh for each number of items."""

from functools import partial
from pathlib import Path
from typing import Any

from ..declared.scratch import map_strings, prepare
from ..declared.sources import Declaration, inputs_of, picked, resolve, server_of, value_of
from ..recorder import Recorder
from .check import DEFAULT_TIMEOUT, OPTION_KEYS, check_scale

_SIZE = "{n}"
_FILLED = ("setup", "run", "stdin", "env", "arguments", "command", "file", "input")


def run_scale(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """Run a `[[scale]]` entry, whose paths start from `folder`."""
    entry = {"timeout": DEFAULT_TIMEOUT, **entry}
    # Commands and servers are ended when their own time is up, with all that they started.
    timeout = entry["timeout"] if "call" in entry else None
    function = partial(_value, recorder, entry, folder)
    check_scale(recorder, entry["name"], function, timeout=timeout, **picked(entry, "sizes", "unbounded", *OPTION_KEYS))


def _value(recorder: Recorder, entry: Declaration, folder: Path, items: int) -> Any:
    sized = dict(entry)
    for key, value in picked(entry, *_FILLED).items():
        sized[key] = map_strings(value, partial(_fill, items=items, keeps_type=key == "arguments"))
    prepared = prepare(recorder, sized, folder)
    if "call" in prepared:
        return resolve(prepared["call"], folder)(items, *inputs_of(prepared, folder))
    if "tool" in prepared:
        with server_of(prepared, folder) as server:
            return server.call(prepared["tool"], prepared.get("arguments", {}))
    return value_of(prepared, folder)


def _fill(text: str, items: int, keeps_type: bool) -> str | int:
    if keeps_type and text == _SIZE:
        return items
    return text.replace(_SIZE, str(items))
