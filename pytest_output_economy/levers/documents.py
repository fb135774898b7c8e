"""JSON that agents write."""

import json
from typing import Any

from ..errors import InputError


def parse_json(text: str, source: object) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON number")

    try:
        return json.loads(text, parse_constant=refuse)
    except ValueError as error:
        raise InputError(f"{source}: not valid JSON: {error}. Correct it there.") from None
    except RecursionError:
        raise InputError(f"{source}: nested too deeply to read. Flatten it.") from None


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def one_line(text: str) -> str:
    return " ".join(text.split())
