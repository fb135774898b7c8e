"""Give editors the JSON Schema of a TOML file that we write, through its `#:schema` line."""

import json
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import STATE_FOLDER, state_folder, write_atomically
from ..settings.quick_check import SCHEMAS
from . import find_root

_SCHEMA_LINE = re.compile(rf"#:schema [./]*{re.escape(STATE_FOLDER)}/([\w-]+)\.schema\.json")
# These say which keys go together. Editors misread them, and pytest checks them anyway.
_RULES = ("allOf", "dependentSchemas", "not", "if", "then", "else")


def schema_line(root: Path, folder: Path, schema: str = "economy") -> str:
    """Return the first line of a file in `folder`, which gives editors `schemas/<schema>.json`.

    The package lies elsewhere on each machine, so the line has a relative path, to a copy that this makes in the state
    folder of the project at `root`.
    """
    copy = _copy_schema(root, schema)
    relative = Path(os.path.relpath(copy, folder)).as_posix()
    if not relative.startswith("../"):
        relative = f"./{relative}"
    return f"#:schema {relative}\n"


def restore_schema(text: str, folder: Path) -> None:
    """Make the copy that the first line of a file in `folder` names. git ignores it, so a new clone has none."""
    named = _SCHEMA_LINE.match(text)
    if named and (SCHEMAS / f"{named[1]}.json").is_file():
        _copy_schema(find_root(folder), named[1])


def _copy_schema(root: Path, schema: str) -> Path:
    """Bring the project's copy of a schema up to date, if the project can be written to, and return its path."""
    copy = root / STATE_FOLDER / f"{schema}.schema.json"
    content = json.dumps(_for_editors({"$ref": f"{schema}.json"}, "")).encode()
    with suppress(InputError, OSError):
        if not copy.is_file() or copy.read_bytes() != content:
            state_folder(root)
            write_atomically(copy, content)
    return copy


def _for_editors(node: Any, file: str) -> Any:
    """Return a part of `schemas/<file>` with each reference replaced by its target, and without `_RULES`."""
    if not isinstance(node, dict):
        return node
    schema = {}
    if "$ref" in node:
        target_file, _, pointer = node["$ref"].partition("#")
        target = _schema_file(target_file or file)
        for key in pointer.split("/")[1:]:
            target = target[key]
        schema = _for_editors(target, target_file or file)
        schema.pop("$schema", None)
    for key, value in node.items():
        if key not in ("$ref", "$defs", *_RULES):
            schema[key] = _for_editors(value, file)
    if schema.get("type") == "object":
        schema.setdefault("additionalProperties", True)  # Tombi takes it to be false.
    return schema


@cache
def _schema_file(name: str) -> Any:
    return json.loads((SCHEMAS / name).read_bytes())
