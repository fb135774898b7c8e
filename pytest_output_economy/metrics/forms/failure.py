"""Tell whether an output reads as an error, whatever its exit code or `isError` says."""

import re
from typing import Any

from .names import ERRNO

_ERROR_TEXT = re.compile(
    r"""[^\w#]{0,8}(?:
        (?!(?:no|0|without|last|standard|std|mean|max|min)\b)(?:[\w.-]+[ ]){0,3}[\w.]*(?:error|exception)
            (?:[ ][^\n:]{1,80}|[\[(][^\n:]{1,40}[\])])?:(?![ \t]*(?:none|null|false|0|)[ \t]*(?:\n\S|\n?\Z))
      | (?:error|fatal)[\]*]
      | (?:fatal|panic|failed):[ \t]*[^\d\s]
      | Traceback[ ]\(most[ ]recent
      | (?:failed|unable)[ ]to[ ]
      | an?[ ](?:\w+[ ])?error[ ](?:has[ ])?occurred
      | internal[ ]server[ ]error
      | ERRNO:
    )""".replace("ERRNO", ERRNO),
    re.IGNORECASE | re.VERBOSE,
)
_OPENING = 400


def text_is_error(text: str) -> bool:
    """Whether a text starts as `Error: ...`, `Database error: ...` or a traceback does."""
    return bool(_ERROR_TEXT.match(text[:_OPENING].lstrip()))


def json_is_error(value: Any) -> bool:
    """Whether JSON says at its top that it is an error, or only wraps one."""
    while isinstance(value, dict | list) and len(value) == 1 and "error" not in value and "errors" not in value:
        value = value[0] if isinstance(value, list) else next(iter(value.values()))
    if isinstance(value, str):
        return text_is_error(value)
    if not isinstance(value, dict):
        return False
    if value.get("error") or value.get("isError") is True or value.get("status") == "error":
        return True
    if value.get("success") is False or value.get("ok") is False:
        return True
    others = (item for key, item in value.items() if key != "errors")
    return isinstance(value.get("errors"), list) and bool(value["errors"]) and not any(others)
