"""The settings files in which a project changes what a host loads."""

import posixpath
import re
from typing import Any

from ..errors import InputError
from ..files import parse_json
from ..hosts.table import HOSTS, Host
from ..settings.documents import parse_toml
from ..wording import suggestion
from .tree import Tree, down_to

_JSON_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')


def host_in(tree: Tree, name: str, start: str) -> Host:
    """Return a host as its committed settings change it, for a session that starts in the folder `start`."""
    if name not in HOSTS:
        raise InputError(f"unknown host {name!r}. {suggestion(str(name), list(HOSTS))}")
    host = HOSTS[name]
    if not host.settings_file:
        return host
    for folder in down_to(start) if host.inherits_settings else [start]:
        real = tree.resolve(host.settings_file, folder)
        if real and tree.is_file(real):
            source = tree.label(posixpath.join(folder, host.settings_file))
            settings = _parse(tree.text(real), source)
            for key, setting in host.settings_keys.items():
                if (value := _look_up(settings, key)) is not None:
                    host = _with(host, setting, value, f"{source}: {key}")
    return host


def _parse(text: str, source: str) -> object:
    if source.endswith(".toml"):
        return parse_toml(text, source)
    without_comments = _JSON_COMMENT.sub(lambda match: match[1] or "", text)
    return parse_json(without_comments.strip() or "{}", source)


def _look_up(settings: Any, key: str) -> Any:
    for step in key.split("."):
        settings = settings.get(step) if isinstance(settings, dict) else None
    return settings


def _with(host: Host, setting: str, value: Any, source: str) -> Host:
    if setting == "has_start_hook":
        return host._replace(has_start_hook=bool(value))
    if setting == "max_bytes":
        if type(value) is not int:
            raise InputError(f"{source} must be a whole number. Correct it there.")
        return host._replace(max_bytes=value)
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{source} must be a string or a list of strings. Correct it there.")
    if setting == "excludes":
        # The host matches absolute paths, so only a glob with no anchor means the same in every clone.
        return host._replace(excludes=tuple(name for name in names if name.startswith("**/")))
    kept = HOSTS[host.name].files if setting == "more_files" else ()
    return host._replace(files=(*kept, *filter(None, names)) or host.files)
