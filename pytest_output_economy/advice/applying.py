"""Make the lossless fixes to an output as it is sent, with its envelope, its media and its real paths."""

from typing import Any

from msgspec.structs import replace

from ..metrics.definition import Definition
from ..metrics.mcp import mcp_sample
from ..metrics.sample import Kind, Part, Sample
from ..metrics.tokens import Tokenizer
from .fixes import LOSSLESS, PREFIXES
from .pieces import as_json, decode_exactly, join_pieces, parse_container
from .waste import Cutter

_STRUCTURED_KEYS = ("structuredContent", "structured_content")

# Where a part came from: the list or object that holds it, and its key there.
_Place = tuple[Any, Any]


def apply_fixes(text: str, definition: Definition, tokenizer: Tokenizer | None, prefixes: bool = False) -> str:
    """Return an output with every lossless fix made. The JSON of an MCP result or tool list stays one.

    No fix breaks a selector of `definition`. `tokenizer` judges what is a saving, and `prefixes` adds that fix.
    """
    # The list lets the whole value be replaced in the same way as any part of it.
    holder = [parse_container(text)]
    sample = mcp_sample(holder[0])
    fixes = [*LOSSLESS, PREFIXES] if prefixes else LOSSLESS
    if sample is None:
        return join_pieces(Cutter(Sample.of_text(text), definition, tokenizer).cut(fixes).pieces)[0]
    unfixed = as_json(holder[0])
    places = _places(holder, sample.kind)
    if not places:
        return text
    cutter = Cutter(replace(sample, parts=tuple(part for part, _ in places)), definition, tokenizer)
    texts = join_pieces(cutter.cut(fixes).pieces)
    # From the end, so that dropping a block moves none that is still to come.
    for number in reversed(range(len(places))):
        part, (container, key) = places[number]
        if number not in texts:
            del container[key]
        elif part.is_json:
            container[key] = decode_exactly(texts[number])
        else:
            container[key]["text"] = texts[number]
    # A block's text is escaped when it is sent, so a shorter text with more quotes can make a longer message.
    fixed = min(as_json(holder[0]), unfixed, key=lambda each: len(each.encode()))
    if text.endswith("\n"):
        fixed += "\n"
    return fixed


def output_text(sample: Sample) -> str:
    """Return a saved sample in the form that `apply_fixes` takes. Samples hold no envelope and no media."""
    if sample.kind != "result":
        return "".join(map(_part_text, sample.parts))
    result: dict[str, Any] = {"content": []}
    for part in sample.parts:
        if part.label == "error":
            return as_json({"jsonrpc": "2.0", "error": part.content}) + "\n"
        if part.label == "structured":
            result["structuredContent"] = part.content
        elif part.is_json:
            result["content"].append(part.content)
        else:
            result["content"].append({"type": "text", "text": part.content})
    return as_json(result) + "\n"


def _part_text(part: Part) -> str:
    if part.is_json:
        return as_json(part.content) + "\n"
    return str(part.content)


def _places(holder: list[Any], kind: Kind) -> list[tuple[Part, _Place]]:
    """Return the parts that fixes may change in the MCP value that `holder` holds."""
    body = holder[0]
    if isinstance(body, list):
        return [(Part(as_json(body), is_json=True), (holder, 0))]
    if "jsonrpc" in body:
        body = body.get("result") or {}
    if kind == "tools":
        return [(Part(as_json(body["tools"]), is_json=True), (body, "tools"))]
    if kind != "result":
        return []
    places: list[tuple[Part, _Place]] = []
    for index, block in enumerate(body.get("content") or ()):
        match block:
            case {"type": "text", "text": str(text)}:
                # Only blocks labelled "text" are ever merged, which would lose what annotates them.
                label = "annotated text" if block.get("annotations") or block.get("_meta") else "text"
                places.append((Part(text, label=label, channel="text"), (body["content"], index)))
    for key in _STRUCTURED_KEYS:
        if body.get(key) is not None:
            places.append((Part(as_json(body[key]), True, "structured", "structured"), (body, key)))
    return places
