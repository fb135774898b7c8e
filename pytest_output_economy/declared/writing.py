"""Write the TOML files that people go on to edit."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..secrets import with_env_placeholders


def toml(value: object) -> str:
    """Return a value on one line, as people write it: tomli-w spreads lists out and doubles a regex's backslashes."""
    import tomli_w

    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    if isinstance(value, dict):
        members = []
        for key, item in value.items():
            assignment = tomli_w.dumps({key: 0}).removesuffix("0\n")
            members.append(assignment + toml(item))
        return f"{{ {', '.join(members)} }}" if members else "{}"
    if isinstance(value, str) and re.search(r'[\\"]', value) and "'" not in value and value.isprintable():
        return f"'{value}'"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").rstrip("\n")


def toml_table(kind: str, keys: Mapping[str, object], prefix: str = "") -> str:
    """Return a blank line and then the table `[[kind]]`, with `prefix` before each of its lines."""
    text = f"\n{prefix}[[{kind}]]\n"
    for key, value in keys.items():
        text += f"{prefix}{key} = {toml(value)}\n"
    return text


def portable(word: str, root: Path, folder: Path) -> str:
    """Return a word for a file in `folder`, without the path of the checkout at `root` and without secrets."""
    word = with_env_placeholders(word)
    if root == root.parent:
        return word
    back = Path(os.path.relpath(root, folder)).as_posix()
    here = "{here}" if back == "." else f"{{here}}/{back}"
    return re.sub(rf"(?:(?<![^=:\s])|(?<=file://)){re.escape(str(root))}(?![\w.-])", lambda _: here, word)
