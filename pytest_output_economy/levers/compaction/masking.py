"""Mask the secrets in a stream, wherever its reads happen to split it."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ...secrets import KEY_BEGINS, LONGEST, Secret, find_secrets, secret_values

# Colour inside a secret would hide it from the search, so terminal codes go first.
_TERMINAL_CODE = re.compile(rb"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([0-B]|[78=>])")
_LONGEST_HELD = 16 * LONGEST
_MASK = b"***"


def mask_stream(chunks: Iterable[bytes], environment: Mapping[str, str]) -> Iterator[bytes]:
    """Yield the stream without its secrets and terminal codes, line by line as it arrives. It never grows."""
    values = secret_values(environment)
    held = bytearray()
    for chunk in chunks:
        held += chunk
        if b"\n" in chunk or len(held) > _LONGEST_HELD:
            text = _TERMINAL_CODE.sub(b"", held)
            masked, end = _mask(text, find_secrets(text, values), _safe_end(text))
            held = bytearray(text[end:])
            if masked:
                yield masked
    if text := _TERMINAL_CODE.sub(b"", held):
        yield _mask(text, find_secrets(text, values), len(text))[0]


def _safe_end(text: bytes) -> int:
    """Return an offset such that each secret that begins before it is whole in the text."""
    end = text.rfind(b"\n") + 1
    for key in KEY_BEGINS.finditer(text, max(len(text) - LONGEST, 0)):
        if text.find(b"-----END", key.end(), end) < 0:
            end = text.rfind(b"\n", 0, key.start()) + 1
            break
    return end if len(text) - end <= 4 * LONGEST else len(text) - 2 * LONGEST


def _mask(text: bytes, secrets: list[Secret], end: int) -> tuple[bytes, int]:
    """Return the masked text up to `end`, or up to the end of a secret that lies across it, and that offset."""
    spans = []
    for secret in secrets:
        if secret.label < end:
            spans.append((secret.start, secret.end))
            end = max(end, secret.end)
    pieces, position = [], 0
    for start, stop in sorted(spans):
        if start >= position:
            pieces += [text[position:start], _MASK[: stop - start]]
        position = max(position, stop)
    return b"".join([*pieces, text[position:end]]), end
