"""The part of an output that a host shows its model."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from ..metrics.measurement import Measurement
from ..metrics.sample import Part
from .table import Host, ResultView


def shown_texts(host: Host, measurement: Measurement) -> Iterator[tuple[str, str]]:
    """Yield each text that `host` holds to a limit as one piece, after what a message calls it."""
    if measurement.kind == "tools":
        for tool in msgspec.json.decode(measurement.text):
            if description := tool.get("description"):
                yield f"the description of {tool.get('name')}", str(description)
    elif measurement.kind == "result":
        yield from _of_result(host.result_view, measurement.parts)
    else:
        yield "it", measurement.text


def _of_result(view: ResultView, parts: tuple[Part, ...]) -> Iterator[tuple[str, str]]:
    structured = []
    content = []
    blocks = []
    for part in parts:
        if part.channel == "structured":
            structured.append(part.content)
        elif part.label == "block":
            blocks.append(_text_of_block(part.content))
        else:
            content.append(part.content)
    if not structured or view in (ResultView.CONTENT, ResultView.UNKNOWN):
        yield "its text", "\n".join(content + blocks)
    if not structured or view is ResultView.CONTENT:
        return
    if blocks and view is ResultView.STRUCTURED_AND_RESOURCES:
        yield "its structuredContent and resources", "\n".join(structured + blocks)
    else:
        yield "its structuredContent", "\n".join(structured)


def _text_of_block(block: str) -> str:
    """An embedded resource is shown as its text, without the escapes that it was sent with."""
    with suppress(msgspec.DecodeError):
        match msgspec.json.decode(block):
            case {"resource": {"text": str(text)}}:
                return text
    return block
