"""Reading and writing the project's files."""

import os
from pathlib import Path
from typing import Any

from .errors import InputError

StrPath = str | os.PathLike[str]

STATE_FOLDER = ".output-economy"


def decode(data: bytes, source: object) -> str:
    """Return `data` as text without a BOM. `source` names it in the error."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{source}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from None


def printable(path: str | Path) -> str:
    """Return a path as text that JSON can hold, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def read_text(path: Path, source: object = None) -> str:
    """Return a file's text. `source` names it in errors, in place of its path."""
    try:
        return decode(path.read_bytes(), source or path)
    except OSError as error:
        raise InputError(f"{source or path}: cannot be read: {error.strerror}") from None


def parse_json(text: str, source: object) -> Any:
    """Return the value of a JSON text that a person or an agent wrote. `source` names it in errors."""
    import json

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON number")

    try:
        return json.loads(text, parse_constant=refuse)
    except ValueError as error:
        raise InputError(f"{source}: not valid JSON: {error}. Correct it there.") from None
    except RecursionError:
        raise InputError(f"{source}: nested too deeply to read. Flatten it.") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file so that readers, and a crash, see the old content or the new, whole."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}. It is unchanged.") from None
    finally:
        if draft.exists():
            draft.unlink()


def state_folder(root: Path) -> Path:
    """Return the project's folder for local state, which hides itself from git."""
    folder = root / STATE_FOLDER
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")
    return folder
