"""MCP results and lists: as dicts, JSON-RPC responses, SDK 1 or 2 objects, or fastmcp's."""

from typing import Any

from msgspec.structs import replace

from ..errors import MeasureError
from .columns import MAX_DEPTH, TOO_DEEP
from .sample import Part, Sample
from .server_values import ListKind, ServerList

_PACKAGES = frozenset({"mcp", "mcp_types", "fastmcp"})
_ENVELOPE = frozenset({"_meta", "meta", "resultType", "result_type"})
_CACHING = frozenset({"cacheScope", "cache_scope", "ttlMs", "ttl_ms"})
_RESULT_KEYS = frozenset({"content", "structuredContent", "structured_content", "isError", "is_error"})
_PAGE_KEYS = _CACHING | {"nextCursor", "next_cursor"}
_LIST_KEYS = _PAGE_KEYS | {"tools"}
#: The key under which a server sends each of its other lists.
LIST_MEMBERS: dict[str, ListKind] = {
    "prompts": "prompts",
    "resources": "resources",
    "resourceTemplates": "resource_templates",
}
_NEEDED_KEYS = {
    "prompts": {"name"},
    "resources": {"name", "uri"},
    "resourceTemplates": {"name", "uriTemplate"},
    "contents": {"uri"},
    "messages": {"role", "content"},
}
_RPC_KEYS = frozenset({"jsonrpc", "id", "result", "error"})
_BLOCK_TYPES = ("text", "image", "audio", "resource", "resource_link")


def mcp_sample(value: Any) -> Sample | None:
    """Return the sample of an MCP value, or None for any other."""
    if isinstance(value, dict):
        return _from_dict(value)
    if isinstance(value, ServerList):
        return _from_server(value)
    if isinstance(value, list):
        return _from_list(value)
    if isinstance(value, tuple):
        return _from_pair(value)
    return _from_object(value) if _from_sdk(value) else None


def _from_object(value: Any) -> Sample | None:
    if isinstance(value, BaseException):
        error = getattr(value, "error", None)
        return _error(_wire(error)) if error else _result({"content": [_text_block(str(value))], "isError": True})
    if hasattr(value, "content") and hasattr(value, "structured_content"):
        failed = getattr(value, "is_error", False)
        return _result({"content": value.content, "structuredContent": value.structured_content, "isError": failed})
    wire = _wire(value)
    if not isinstance(wire, dict):
        return None
    if "tools" in wire:
        return _tools(wire["tools"])
    if isinstance(wire.get("content"), list):
        return _result(wire)
    return _other_result(wire, failed=None)


def _from_sdk(value: object) -> bool:
    return any(cls.__module__.partition(".")[0] in _PACKAGES for cls in type(value).__mro__)


def _wire(value: Any) -> Any:
    """Return an SDK's object as a server sends it: without the fields that are unset or None."""
    if hasattr(value, "to_mcp_tool"):
        value = value.to_mcp_tool()
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
    return value


def _from_dict(value: dict[str, Any]) -> Sample | None:
    if "jsonrpc" in value and value.keys() <= _RPC_KEYS:
        return _from_response(value)
    if len(value) > len(_LIST_KEYS):
        return None
    keys = value.keys() - _ENVELOPE
    if "tools" in keys and keys <= _LIST_KEYS and isinstance(value["tools"], list):
        return _tools(value["tools"]) if all(map(_is_tool, value["tools"])) else None
    if not keys or not keys <= _RESULT_KEYS:
        return _bare_result(value, keys - _PAGE_KEYS)
    if isinstance(blocks := value.get("content", []), list) and all(map(_is_block, blocks)):
        return _result(value)
    # Content of an unknown form does not make a failure a success.
    return Sample.of_json(value, failed=True) if _is_error(value) else None


def _from_response(response: dict[str, Any]) -> Sample | None:
    if response.get("error") is not None:
        return _error(response["error"])
    result = response.get("result")
    if not isinstance(result, dict):
        return None
    # The envelope proves that this is MCP, so keys and blocks from a newer protocol are no reason to doubt it.
    if isinstance(result.get("content"), list):
        sample = _result(result)
        return replace(sample, lacks_structured=True) if _breaks_promise(response, sample) else sample
    if isinstance(result.get("tools"), list) and all(map(_is_tool, result["tools"])):
        return _tools(result["tools"])
    return _other_result(result, failed=_is_error(result))


def _breaks_promise(response: dict[str, Any], sample: Sample) -> bool:
    is_promised = getattr(response, "promised_structured", False)
    return is_promised and not sample.failed and not any(part.channel == "structured" for part in sample.parts)


def _bare_result(value: dict[str, Any], keys: set[str]) -> Sample | None:
    """Without its envelope, any other result is known by its one list, whose items must have the keys that MCP asks."""
    for member, needed in _NEEDED_KEYS.items():
        items = value.get(member)
        if keys == {member} and items and _are_objects(items) and all(needed <= item.keys() for item in items):
            return _shown_as_json(value, failed=None)
    return None


def _other_result(result: dict[str, Any], failed: bool | None) -> Sample:
    if result.keys() & {"jsonrpc", "tools", *_RESULT_KEYS} and (sample := _from_dict(result)):
        return sample
    return _shown_as_json(_without_envelope(result), failed)


def _shown_as_json(result: dict[str, Any], failed: bool | None) -> Sample:
    """Return the sample of a read of a resource, of a prompt, or of a list other than that of the tools."""
    media: list[int] = []
    shown = {key: item for key, item in _without_media(result, media).items() if key not in _CACHING}
    kind = next((kind for member, kind in LIST_MEMBERS.items() if _are_objects(shown.get(member))), None)
    return Sample(
        (Part(shown, is_json=True),),
        failed=failed,
        media=sum(media),
        list_kind=kind,
        is_public=kind == "prompts",
        version_1=None if shown == result else Sample.of_json(result, failed=failed),
    )


def _are_objects(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)


def _from_server(items: ServerList) -> Sample:
    is_public = items.kind in ("tools", "prompts") and not items.private
    if items.kind == "tools" and items:
        return replace(_tools(items), is_public=is_public)
    return Sample((Part(list(items), is_json=True),), list_kind=items.kind, is_public=is_public)


def _from_list(items: list[Any]) -> Sample | None:
    if items and all(map(_is_tool, items)):
        return _tools(items)
    if items and all(map(_is_sdk_block, items)):
        return _result({"content": items})
    return None


def _from_pair(pair: tuple[Any, ...]) -> Sample | None:
    """An SDK 1 server's own `call_tool` returns the blocks and the structured content."""
    match pair:
        case (list(blocks), dict(structured)) if all(map(_is_sdk_block, blocks)):
            return _result({"content": blocks, "structuredContent": structured})
    return None


def _is_tool(item: Any) -> bool:
    if isinstance(item, dict):
        return isinstance(item.get("name"), str) and ("inputSchema" in item or "input_schema" in item)
    return _from_sdk(item) and any(hasattr(item, name) for name in ("input_schema", "inputSchema", "to_mcp_tool"))


def _is_block(item: Any) -> bool:
    return (item.get("type") if isinstance(item, dict) else getattr(item, "type", None)) in _BLOCK_TYPES


def _is_sdk_block(item: Any) -> bool:
    return _from_sdk(item) and _is_block(item)


def _is_error(result: dict[str, Any]) -> bool:
    return bool(result.get("isError") or result.get("is_error"))


def _tools(tools: list[Any]) -> Sample:
    return Sample(
        (Part([_wire(tool) for tool in tools], is_json=True),), "tools", failed=False, list_kind="tools", is_public=True
    )


def _error(error: object) -> Sample:
    return Sample((Part(error, is_json=True, label="error", channel="text"),), "result", failed=True)


def _text_block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _result(result: dict[str, Any]) -> Sample:
    texts, others = [], []
    media: list[int] = []
    for item in result.get("content") or ():
        block = _wire(item)
        # `type` has a default in SDK 2, and a dump leaves defaults out.
        kind = block.get("type") or getattr(item, "type", None) if isinstance(block, dict) else None
        if kind == "text" and isinstance(block.get("text"), str):
            texts.append(Part(block["text"], label="text", channel="text"))
        elif kind in ("image", "audio") and isinstance(block.get("data"), str):
            media.append(len(block["data"]))
        else:
            block = _bare_block(kind, block) if kind else block
            others.append(Part(_without_media(block, media), is_json=True, label="block", channel="text"))
    structured = result.get("structuredContent", result.get("structured_content"))
    if structured is not None:
        # Servers copy their content into the structured channel, base64 included.
        structured = _without_media(structured, media) if media else structured
        texts.append(Part(structured, is_json=True, label="structured", channel="structured"))
    return Sample((*texts, *others), "result", _is_error(result), sum(media))


def _bare_block(kind: str, block: dict[str, Any]) -> dict[str, Any]:
    block = {"type": kind} | _without_envelope(block)
    if isinstance(block.get("resource"), dict):
        block["resource"] = _without_envelope(block["resource"])
    return block


def _without_envelope(value: dict[str, Any]) -> dict[str, Any]:
    return {key: item for key, item in value.items() if key not in _ENVELOPE}


def _without_media(value: Any, sizes: list[int], depth: int = 0) -> Any:
    """Return `value` without its base64, and add the size of each piece to `sizes`."""
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_DEPTH:
        raise MeasureError(TOO_DEEP)
    if isinstance(value, list):
        return [_without_media(item, sizes, depth + 1) for item in value]
    field = "data" if value.get("type") in ("image", "audio", "blob") else "blob" if "uri" in value else None
    if isinstance(value.get(field), str):
        sizes.append(len(value[field]))
        return {key: item for key, item in value.items() if key != field}
    return {key: _without_media(item, sizes, depth + 1) for key, item in value.items()}
