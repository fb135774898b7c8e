"""An entry's scratch folder, and the placeholders `{here}`, `{scratch}` and `{env:NAME}`."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..capture.command import run
from ..capture.excerpt import tail
from ..capture.process import CaptureFailed
from ..errors import InputError
from ..recorder import Recorder
from ..secrets import treat_as_secret
from .sources import Declaration, picked

# The keys that say what to run or read. Selectors are left alone, since a regular expression has its own braces.
_FILLED = frozenset(
    {"run", "command", "setup", "cwd", "env", "stdin", "file", "input", "url", "headers", "arguments", "resource"}
)
_PLACEHOLDER = re.compile(r"\{(?:here|scratch|env:(\w+))\}")


def prepare(recorder: Recorder, entry: Declaration, folder: Path) -> Declaration:
    """Make the scratch folder that the entry asks for, and return the entry with its placeholders filled in."""
    scratch = recorder.new_folder() if "scratch" in entry or "setup" in entry else None
    prepared: Declaration = _fill(entry, folder, scratch)
    template = entry.get("scratch")
    if scratch and isinstance(template, str):
        _copy(folder / template, scratch)
    for number, argv in enumerate(prepared.get("setup", ()), start=1):
        done = run(argv, cwd=scratch, **picked(prepared, "env", "timeout"))
        if done.returncode:
            said = tail("output", (done.stdout + done.stderr).encode())
            raise CaptureFailed(f"setup #{number} ({argv[0]}) exited with code {done.returncode}.{said}")
    return prepared


def map_strings(value: Any, change: Callable[[str], Any]) -> Any:
    """Return a copy of a TOML or JSON value, with `change` applied to each string in it that is not a key."""
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _copy(template: Path, scratch: Path) -> None:
    if not template.is_dir():
        raise InputError(f"scratch names a folder to copy, and there is none at {template}.")
    if scratch.is_relative_to(template.resolve()):
        raise InputError(f"scratch cannot copy {template}, which holds pytest's temporary folder. Name a smaller one.")
    try:
        # Links are followed, so that nothing that is done to the copy reaches the original.
        shutil.copytree(template, scratch, dirs_exist_ok=True)
    except OSError as error:
        raise InputError(f"scratch cannot copy {template}: {error!s:.300}") from None


def _fill(value: Any, here: Path, scratch: Path | None, wanted: bool = False) -> Any:
    if isinstance(value, dict):
        filled = {}
        for key, item in value.items():
            if key == "keep" and not wanted:
                filled[key] = item  # A keep may be named `file` or `url`, and is a selector all the same.
            else:
                filled[key] = _fill(item, here, scratch, wanted or key in _FILLED)
        return filled
    if isinstance(value, list):
        return [_fill(item, here, scratch, wanted) for item in value]
    if isinstance(value, str) and wanted:
        return _PLACEHOLDER.sub(lambda match: _meaning(match, here, scratch), value)
    return value


def _meaning(placeholder: re.Match[str], here: Path, scratch: Path | None) -> str:
    if variable := placeholder[1]:
        if variable not in os.environ:
            raise InputError(f"{placeholder[0]}: the variable {variable} is not set.")
        treat_as_secret(variable)
        return os.environ[variable]
    if placeholder[0] == "{here}":
        return str(here)
    if scratch is None:
        raise InputError('{scratch} needs a scratch folder. Add scratch = true, or scratch = "folder/to/copy".')
    return str(scratch)
