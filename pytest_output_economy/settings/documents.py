"""TOML that people edit: parsed, and validated against a schema in `schemas/`."""

import tomllib
from functools import cache
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..wording import suggestion

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator
    from referencing import Registry

MAX_CHARACTERS = 4_000_000


def parse_toml(text: str, source: object) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{source}: over the limit of {MAX_CHARACTERS:,} characters. Split it.")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"{source}: not valid TOML: {error}. Correct it there.") from None
    except RecursionError:
        raise InputError(f"{source}: nested too deeply to read. Flatten it.") from None


def validate(document: Any, schema: str, source: object, within: str = "") -> None:
    """Raise InputError, naming the place and the fix, unless `document` fits `schemas/<schema>.json`.

    Where a subschema has an `x-fix`, that sentence explains a value that does not fit it.
    """
    from .quick_check import surely_fits

    if surely_fits(document, f"{schema}.json"):
        return
    from jsonschema.exceptions import best_match

    errors = list(_validator(schema).iter_errors(document))
    if not errors:
        return
    # A misspelt key also shows up as a missing one, and the misspelling is the more useful of the two.
    error = next((each for each in errors if each.validator == "additionalProperties"), None) or best_match(errors)
    assert error is not None
    place = _place(document, error, within)
    raise InputError(f"{source}: {place + ': ' if place else ''}{_explain(error)}")


@cache
def _validator(schema: str) -> "Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator({"$ref": f"{schema}.json"}, registry=_registry())


@cache
def _registry() -> "Registry[Any]":
    import json

    from referencing import Registry, Resource

    from .quick_check import SCHEMAS

    resources = [(path.name, Resource.from_contents(json.loads(path.read_bytes()))) for path in SCHEMAS.glob("*.json")]
    return Registry().with_resources(resources).crawl()


def _place(document: Any, error: "ValidationError", within: str) -> str:
    place = within
    for step in error.absolute_path:
        document = document[step]
        if isinstance(step, str):
            place += f".{step}" if place else step
            continue
        name = document.get("name") or document.get("surface") if isinstance(document, dict) else None
        place += f" #{step + 1}" + (f" ({name})" if name else "")
    return place


def _explain(error: "ValidationError") -> str:
    schema = error.schema if isinstance(error.schema, dict) else {}
    if error.validator == "additionalProperties" and isinstance(error.instance, dict):
        known = list(schema.get("properties", ()))
        key = next(key for key in error.instance if key not in known)
        return f"unknown key {key!r}. {suggestion(key, known)}"
    if error.validator == "enum" and isinstance(error.instance, str):
        return f"unknown value {error.instance!r}. {suggestion(error.instance, list(map(str, schema['enum'])))}"
    if error.validator == "required":
        return f"{error.message}. Add it."
    return str(schema.get("x-fix") or f"{error.message[:300]}. Correct the value.")
