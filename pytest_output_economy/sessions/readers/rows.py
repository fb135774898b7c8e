"""Stream the rows of a JSON Lines file, plain or compressed, in bounded memory."""

import io
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, TypeVar

import msgspec

Row = TypeVar("Row")

MAX_ROW_BYTES = 48 * 2**20
_BUFFER_BYTES = 2**16
_UNREADABLE = (ValueError, RecursionError)
_ROW_ENDS = (b"}\n", b"}\r\n")


class Skipped(msgspec.Struct):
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


def read_rows(
    path: str, decoder: msgspec.json.Decoder[Row], skipped: Skipped, needless: Callable[[bytes], object] | None = None
) -> Iterator[Row]:
    """Yield each row that `decoder` accepts, and count the others.

    Most of a transcript's bytes bear on no figure, so a whole line that is `needless` is passed over undecoded.
    """
    decode = decoder.decode
    with open(path, "rb", _BUFFER_BYTES) as file:  # noqa: PTH123
        lines = _decompressed(file, skipped) if path.endswith(".zst") else _lines(file)
        for line in lines:
            if needless and needless(line) and line.endswith(_ROW_ENDS):
                continue
            try:
                yield decode(line)
            except _UNREADABLE:
                yield from _salvage(line, lines, decoder, skipped)


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    return iter(partial(stream.readline, MAX_ROW_BYTES), b"")


def _decompressed(file: BinaryIO, skipped: Skipped) -> Iterator[bytes]:
    import zstandard

    try:
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        yield from _lines(io.BufferedReader(stream, _BUFFER_BYTES))
    except zstandard.ZstdError as error:
        skipped.tear(f"the rest cannot be decompressed: {error}")


def _salvage(line: bytes, rest: Iterator[bytes], decoder: msgspec.json.Decoder[Row], skipped: Skipped) -> Iterator[Row]:
    if len(line) == MAX_ROW_BYTES:
        skipped.tear(f"a row is over the limit of {MAX_ROW_BYTES // 2**20} MiB")
        while line and not line.endswith(b"\n"):
            line = next(rest, b"")
    elif line := line.removeprefix(BOM_UTF8).strip():
        try:
            yield decoder.decode(_mended(line))
        except msgspec.ValidationError as error:
            skipped.tear(str(error))
        except _UNREADABLE:
            skipped.tear("a row is cut short, or is not JSON")


def _mended(line: bytes) -> bytes:
    """JavaScript writes half an emoji where it cuts a long text. msgspec refuses that, but the row's figures hold."""
    import json

    return json.dumps(json.loads(line.decode(errors="replace")), ensure_ascii=False).encode(errors="replace")
