"""Output that was saved to a file."""

from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..files import read_text


def read_value(path: Path, source: object = None) -> Any:
    """Return the value in a `.json` file, or the text of any other. `source` names the file in errors."""
    text = read_text(path, source)
    if path.suffix.lower() != ".json":
        return text
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{source or path}: not valid JSON: {error}. Correct it, or rename it to .txt.") from None
