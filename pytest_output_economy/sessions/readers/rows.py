"""Stream the rows of a JSON Lines file, plain or compressed, in bounded memory."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from ...errors import InputError

Row = TypeVar("Row")

MAX_ROW_BYTES = 48 * 2**20
# From 128 KiB on, glibc hands each freed block back to the system, and the next must be faulted in again.
_BLOCK_BYTES = 100_000
_UNREADABLE = (ValueError, RecursionError)


class SkippedRows(msgspec.Struct):
    """The rows of a file that were not counted."""

    #: Cut short, not JSON, or with a value that does not fit the format.
    torn: int = 0
    #: Of a type that the reader does not know.
    unknown: int = 0
    #: What is wrong with the first torn row.
    reason: str = ""

    def tear(self, reason: str) -> None:
        self.torn += 1
        self.reason = self.reason or reason


class NoTokenCounts(Exception):
    """A file has responses, and none says what it used. It only looks like the format that it was taken for."""


def document_at(path: Path) -> bytes:
    """Return a JSON file's content, ready to decode."""
    return path.read_bytes().removeprefix(BOM_UTF8)


def read_rows(
    file: BinaryIO, decoder: msgspec.json.Decoder[Row], skipped: SkippedRows, block_size: int = _BLOCK_BYTES
) -> Iterator[Row]:
    """Yield each row that `decoder` accepts, from the start of the file, and count the others."""
    file.seek(0)
    if file.name.endswith(".zst"):
        blocks = _decompressed(file, block_size, skipped)
    else:
        blocks = _whole_lines(file, block_size, skipped)
    return chain.from_iterable(_decoded(block, decoder, skipped) for block in blocks)


def _decompressed(file: BinaryIO, size: int, skipped: SkippedRows) -> Iterator[memoryview | bytes]:
    try:
        import zstandard
    except ImportError:
        raise InputError(
            f"{file.name}: reading a compressed transcript needs: pip install 'pytest-output-economy[zstd]'"
        ) from None

    try:
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
        yield from _whole_lines(io.BufferedReader(stream), size, skipped)
    except zstandard.ZstdError as error:
        skipped.tear(f"the rest cannot be decompressed: {error}")


def _whole_lines(stream: BinaryIO, size: int, skipped: SkippedRows) -> Iterator[memoryview | bytes]:
    """Yield blocks of whole lines. A line that a read cuts in two is yielded alone, so the others need no copy."""
    while block := stream.read(size):
        end = block.rfind(b"\n") + 1
        yield memoryview(block)[:end]
        if end == len(block):
            continue
        rest = stream.readline(MAX_ROW_BYTES)
        if len(rest) < MAX_ROW_BYTES:
            yield block[end:] + rest
            continue
        skipped.tear(f"a row is over the limit of {MAX_ROW_BYTES // 2**20} MiB")
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(_BLOCK_BYTES)


def _decoded(block: memoryview | bytes, decoder: msgspec.json.Decoder[Row], skipped: SkippedRows) -> list[Row]:
    try:
        return decoder.decode_lines(block)
    except _UNREADABLE:
        return _decoded_singly(bytes(block), decoder, skipped)


def _decoded_singly(block: bytes, decoder: msgspec.json.Decoder[Row], skipped: SkippedRows) -> list[Row]:
    rows = []
    for line in block.splitlines():
        line = line.removeprefix(BOM_UTF8).strip()
        if not line:
            continue
        try:
            rows.append(_decoded_row(line, decoder))
        except msgspec.ValidationError as error:
            skipped.tear(str(error))
        except _UNREADABLE:
            skipped.tear("a row is cut short, or is not JSON")
    return rows


def _decoded_row(line: bytes, decoder: msgspec.json.Decoder[Row]) -> Row:
    try:
        return decoder.decode(line)
    except ValueError:
        return decoder.decode(_mended(line))


def _mended(line: bytes) -> bytes:
    """JavaScript writes half an emoji where it cuts a long text. msgspec refuses that, but the row's figures hold."""
    import json

    return json.dumps(json.loads(line.decode(errors="replace")), ensure_ascii=False).encode(errors="replace")
