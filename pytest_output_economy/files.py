"""Reading and writing the project's files."""

import os
from pathlib import Path
from typing import IO, Any

from .errors import InputError

StrPath = str | os.PathLike[str]

STATE_FOLDER = ".output-economy"
#: The most that is read into memory from one file or stream.
MAX_BYTES = 100_000_000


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
    """Return the text of a file of up to MAX_BYTES. `source` names it in errors, in place of its path."""
    return decode(read_bytes(path, source), source or path)


def read_bytes(path: Path, source: object = None) -> bytes:
    """Return the content of a file of up to MAX_BYTES. `source` names it in errors, in place of its path."""
    source = source or path
    try:
        with path.open("rb") as stream:
            _refuse_huge(os.fstat(stream.fileno()).st_size, source)
            return read_stream(stream, source)
    except OSError as error:
        raise InputError(f"{source}: cannot be read: {error.strerror}") from None


def read_stream(stream: IO[bytes], source: object) -> bytes:
    """Return the rest of a stream, such as a pipe, of up to MAX_BYTES. `source` names it in the error."""
    chunks, size = [], 0
    while chunk := stream.read(1 << 16):
        size += len(chunk)
        _refuse_huge(size, source)
        chunks.append(chunk)
    return b"".join(chunks)


def _refuse_huge(size: int, source: object) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{source}: over the limit of {MAX_BYTES:,} bytes. Check that it is the right one, or split it."
        )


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


def discard(path: Path) -> None:
    """Delete the file that `write_atomically(path)` would replace, if there is one."""
    try:
        if path.is_file():
            path.resolve().unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: is from an earlier run, and cannot be deleted: {error.strerror}.") from None


def state_folder(root: Path) -> Path:
    """Return the project's folder for local state, which hides itself from git."""
    folder = root / STATE_FOLDER
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")
    return folder
