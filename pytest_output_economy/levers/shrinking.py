"""Say the same in fewer tokens: what `output-economy measure --apply` does, for a server to call."""

import json
from typing import Any

from ..advice.applying import apply_fixes
from ..advice.pieces import as_json
from ..metrics.columns import Columns
from ..metrics.definition import define
from ..metrics.mcp import mcp_sample
from ..metrics.tokens import report_tokenizer
from ..settings import Settings
from .fail_open import apply, in_force


def shrink(value: Any, *, prefixes: bool = False, settings: Settings | None = None) -> Any:
    """Return `value` with every lossless fix made. The `compaction` switch turns it off.

    Text gives text, and anything else gives plain JSON, in which a list of rows may have become a table. An MCP result
    or tool list stays one. `value` itself is never changed, and is what comes back if no fix can be made.
    `prefixes` also writes shared URL and path prefixes once. `settings` defaults to the working directory's project.
    """
    settings = in_force(settings)

    def shrunk(value: Any) -> Any:
        tokenizer = report_tokenizer(settings)
        if isinstance(value, str):
            return apply_fixes(value, define(), tokenizer, prefixes)
        text = _as_sent(value)
        fixed = apply_fixes(text, define(), tokenizer, prefixes)
        return value if fixed == text else json.loads(fixed)

    return apply(settings, "compaction", shrunk, value)


def _as_sent(value: Any) -> str:
    if hasattr(value, "model_dump") and mcp_sample(value):
        value = value.model_dump(mode="json", by_alias=True, exclude_none=True)
    Columns(value, frozenset())  # It refuses NaN, which would otherwise be written as null.
    return as_json(value)
