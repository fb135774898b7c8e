"""Mask the secrets in a stream, wherever its reads happen to split it."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping

from ...secrets import LONGEST, MASK, Secret, find_secrets, merged_spans, secret_spellings
from ...secrets.forms import KEY_BEGINS

# Colour inside a secret would hide it from the search, so terminal codes go first.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([0-B]|[78=>])")
_COMPARISON = re.compile(" [=!]==? ")
_OTHER_MASK = f"{MASK}2"
_LONGEST_HELD = 16 * LONGEST
# Bytes that are not UTF-8 come out as they went in.
_ERRORS = "surrogateescape"


def mask_stream(chunks: Iterable[bytes], environment: Mapping[str, str]) -> Iterator[bytes]:
    """Yield the stream without its secrets and terminal codes, line by line as it arrives. It never grows."""
    # A value of several lines is masked line by line, as a read may end between them.
    values = [value for value in secret_spellings(environment) if "\n" not in value]
    held = ""
    for chunk in codecs.iterdecode(chunks, "utf-8", _ERRORS):
        held += chunk
        if "\n" in chunk or len(held) > _LONGEST_HELD:
            text = _TERMINAL_CODE.sub("", held)
            masked, end = _mask(text, find_secrets(text, values), _safe_end(text))
            held = text[end:]
            if masked:
                yield masked
    text = _TERMINAL_CODE.sub("", held)
    if text:
        yield _mask(text, find_secrets(text, values), len(text))[0]


def _safe_end(text: str) -> int:
    """Return an offset such that each secret that begins before it is whole in the text."""
    end = text.rfind("\n") + 1
    for key in re.compile(KEY_BEGINS).finditer(text, max(len(text) - LONGEST, 0)):
        if text.find("-----END", key.end(), end) < 0:
            end = text.rfind("\n", 0, key.start()) + 1
            break
    if len(text) - end > 4 * LONGEST:
        return len(text) - 2 * LONGEST
    return end


def _mask(text: str, secrets: list[Secret], end: int) -> tuple[bytes, int]:
    """Return the masked text up to `end`, or up to the end of a secret that lies across it, and that offset."""
    begun = []
    for secret in secrets:
        if secret.label < end:
            begun.append(secret)
            end = max(end, secret.end)
    pieces = []
    position = 0
    masks: dict[str, str] = {}
    for start, stop in merged_spans(begun):
        between = text[position:start]
        value = text[start:stop]
        if "\n" in between:
            masks = {}
        # A failed assertion must not read `*** != ***`, so a value that is compared with another gets its own mask.
        is_compared = bool(masks) and _COMPARISON.search(between)
        mask = masks.setdefault(value, _OTHER_MASK if is_compared else MASK)
        pieces += [between, mask[: len(value)]]
        position = stop
    pieces.append(text[position:end])
    return "".join(pieces).encode(errors=_ERRORS), end
