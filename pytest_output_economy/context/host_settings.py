"""The settings files in which a project changes what a host loads."""

import posixpath
import re
from itertools import product
from typing import Any

from ..errors import InputError
from ..files import parse_json
from ..hosts.table import HOSTS, Host
from ..settings.documents import parse_toml
from ..wording import suggestion
from .tree import Tree, down_to

# Each of these matches a string as well, so that nothing inside one is taken for the other thing.
_STRING = r'("(?:\\.|[^"\\])*+"?)'
_JSON_COMMENT = re.compile(_STRING + r"|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")


def host_in(tree: Tree, name: str, start: str) -> Host:
    """Return a host as its committed settings change it, for a session that starts in the folder `start`."""
    if name not in HOSTS:
        raise InputError(f"unknown host {name!r}. {suggestion(str(name), list(HOSTS))}")
    host = HOSTS[name]
    folders = down_to(start) if host.inherits_settings else [start]
    for folder, file in product(folders, host.settings_files):
        path = posixpath.join(folder, file)
        settings = read_settings(tree, path)
        for key, setting in host.settings_keys.items():
            value = look_up(settings, key)
            if value is not None:
                host = _with(host, setting, value, f"{tree.label(path)}: {key}")
    return host


def read_settings(tree: Tree, path: str) -> object:
    """Return what a TOML or JSON file holds, or None if git would commit no such file. JSON may have comments."""
    real = tree.resolve(path)
    if not real or not tree.is_file(real):
        return None
    if path.endswith(".toml"):
        return parse_toml(tree.text(real), tree.label(path))
    text = _JSON_COMMENT.sub(lambda match: match[1] or "", tree.text(real))
    text = _TRAILING_COMMA.sub(lambda match: match[1] or "", text)
    return parse_json(text.strip() or "{}", tree.label(path))


def look_up(settings: Any, key: str) -> Any:
    """Return the value of a dotted `key`, or None."""
    for step in key.split("."):
        if not isinstance(settings, dict):
            return None
        settings = settings.get(step)
    return settings


def _with(host: Host, setting: str, value: Any, source: str) -> Host:
    if setting == "has_start_hook":
        return host._replace(has_start_hook=bool(value))
    if setting == "max_bytes":
        if type(value) is not int:
            raise InputError(f"{source} must be a whole number. Correct it there.")
        return host._replace(max_bytes=value)
    if setting == "skill_overrides":
        if not isinstance(value, dict):
            raise InputError(f"{source} must be an object of skills' names. Correct it there.")
        return host._replace(skill_overrides=value)
    names = _names(value, source)
    if setting == "excludes":
        # The host matches absolute paths, so only a glob with no anchor means the same in every clone.
        return host._replace(excludes=tuple(name for name in names if name.startswith("**/")))
    if setting == "instructions":
        return host._replace(instructions=(*host.instructions, *names))
    return host._replace(files=tuple(dict.fromkeys((*HOSTS[host.name].files, *names))))


def _names(value: object, source: str) -> list[str]:
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise InputError(f"{source} must be a string or a list of strings. Correct it there.")
    return [name for name in value if name]
