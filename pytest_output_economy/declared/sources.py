"""From the keys that several kinds of entry share, to values. Paths start at `folder`, which holds the file."""

from __future__ import annotations

import inspect
import pkgutil
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..capture.command import run
from ..errors import InputError
from ..files import parse_json, read_text
from ..metrics.caps import Caps, caps_of
from ..metrics.definition import define

if TYPE_CHECKING:
    from ..capture.mcp.server import Server
    from ..metrics.measurement import Measurement
    from ..recorder import Recorder

#: One entry of a `*.economy.toml` file, or one table within it.
Declaration = Mapping[str, Any]

DEFINITION_KEYS = ("refs", "keep", "error", "scrub")
CAP_KEYS = ("max_bytes", "max_lines", "max_tokens")


def check_declared(recorder: Recorder, name: str, value: object, entry: Declaration) -> Measurement:
    """Check `value` as the surface `name`, with the options of `check` that the entry sets."""
    definition = define(**picked(entry, *DEFINITION_KEYS))
    return recorder.check(name, value, definition, declared_caps(entry), **picked(entry, "sample", "ordered"))


def declared_caps(entry: Declaration) -> Caps:
    """Return the caps that the entry sets."""
    return caps_of(**picked(entry, *CAP_KEYS))


def value_of(entry: Declaration, folder: Path) -> Any:
    """Return the value of the entry's `run`, `file`, or `call` with its `input`."""
    if "run" in entry:
        return run(entry["run"], cwd=folder / entry.get("cwd", ""), **picked(entry, "env", "stdin", "timeout"))
    if "file" in entry:
        return read_value(folder, entry["file"])
    function, inputs = resolve(entry["call"], folder), inputs_of(entry, folder)
    try:
        inspect.signature(function).bind(*inputs)
    except TypeError as error:
        raise InputError(f"{entry['call']} cannot be called with {'an' if inputs else 'no'} input: {error}.") from None
    except ValueError:
        pass  # Some built-in functions have no signature.
    value = function(*inputs)
    if inspect.iscoroutine(value):
        import asyncio

        return asyncio.run(value)
    return value


def inputs_of(entry: Declaration, folder: Path) -> list[Any]:
    """Return the arguments of the entry's `call`: the value of its `input`, or none."""
    return [read_value(folder, entry["input"])] if "input" in entry else []


def read_value(folder: Path, name: str) -> Any:
    """Return the value in the `.json` file `name`, or the text of any other file."""
    text = read_text(folder / name, name)
    return parse_json(text, name) if name.lower().endswith(".json") else text


def server_of(entry: Declaration, folder: Path) -> Server:
    """Connect to the entry's `command`, `url` or `server`. Use the result in a `with` block."""
    from ..capture.mcp import connect

    if "server" in entry:
        target = _load(entry["server"], folder)
        return connect(target() if inspect.isfunction(target) else target, **picked(entry, "timeout", "capabilities"))
    if "url" in entry:
        return connect(entry["url"], **picked(entry, "headers", "timeout", "capabilities"))
    return connect(
        entry["command"], cwd=folder / entry.get("cwd", ""), **picked(entry, "env", "timeout", "capabilities")
    )


def resolve(reference: str, folder: Path) -> Callable[..., Any]:
    """Return the function that "package.module:function" names."""
    function = _load(reference, folder)
    if not callable(function):
        raise InputError(f"{reference} is a {type(function).__name__}, not a function.")
    return function  # type: ignore[no-any-return]


def _load(reference: str, folder: Path) -> Any:
    """Import from beside the file first, as pytest does for a test module, and then from what is installed."""
    module_name, _, attributes = reference.partition(":")
    _refuse_namesake(module_name.partition(".")[0], folder)
    if sys.path[:1] != [str(folder)]:
        sys.path.insert(0, str(folder))
    try:
        found = pkgutil.resolve_name(f"{module_name}:")
    except (ImportError, ValueError) as error:
        raise InputError(f"cannot import {module_name}: {error}. Install it, or put it beside this file.") from None
    for name in attributes.split("."):
        if not hasattr(found, name):
            raise InputError(f"cannot find {reference}: there is no {name!r} in {module_name}.")
        found = getattr(found, name)
    return found


def _refuse_namesake(package: str, folder: Path) -> None:
    """Python imports each name once, so a second module of that name would silently measure the first."""
    beside = PathFinder.find_spec(package, [str(folder)])
    imported = getattr(sys.modules.get(package), "__file__", None)
    if beside and beside.origin and imported and Path(imported).resolve() != Path(beside.origin).resolve():
        raise InputError(f"cannot import {beside.origin}: {imported} is already imported as {package}. Rename one.")


def picked(entry: Declaration, *keys: str) -> dict[str, Any]:
    """Return those of the `keys` that the entry sets, to pass on as keyword arguments."""
    return {key: entry[key] for key in keys if key in entry}
