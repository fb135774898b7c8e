"""What a schema means, however it was written. It is a graph, with a cycle where a schema refers to itself."""

from dataclasses import dataclass, field

# The steps from a value to the values in it. A field's step is "." and its name, and a tuple's are "[0]", "[1]"...
ITEMS = "[]"
MAP_VALUES = "{}"
MAP_KEYS = "{key}"

#: Each bound's keyword, and the type that it applies to.
BOUNDS = {
    "minimum": "number",
    "exclusiveMinimum": "number",
    "maximum": "number",
    "exclusiveMaximum": "number",
    "minLength": "string",
    "maxLength": "string",
    "minItems": "array",
    "maxItems": "array",
    "minProperties": "object",
    "maxProperties": "object",
}


@dataclass(eq=False, slots=True)
class Variant:
    """One member of a union: values of one type, within some limits."""

    #: A JSON type, or "any", or "unknown" where the schema cannot be read.
    type: str
    #: Its enum, if it has one. Strings are as they are, and other values are JSON.
    values: frozenset[str] | None = None
    bounds: dict[str, int | float] = field(default_factory=dict)
    #: Its other constraints, as a keyword and a text, such as `("pattern", "^a")`.
    rules: frozenset[tuple[str, str]] = frozenset()
    #: Whether it refuses undeclared fields.
    closed: bool = False
    #: By step. Variants that come from one definition share this dictionary.
    members: dict[str, "Slot"] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Slot:
    """A place for a value: the root, a parameter, or the items of an array or a map."""

    variants: list[Variant] = field(default_factory=list)
    required: bool = False
    #: False for a name that is in `required` and not in `properties`.
    declared: bool = True
    #: "default", "default null", or empty.
    default: str = ""
    #: The length of its description, or 0 if it has none.
    words: int = 0


def is_lower(keyword: str) -> bool:
    """Whether a bound's keyword is for the least value."""
    return "min" in keyword.lower()


def applies(constrained: str, to: str) -> bool:
    """Whether a keyword for the type `constrained` bears on a variant of the type `to`."""
    return to in (constrained, "any") or (constrained, to) == ("number", "integer")


def takes(wide: str, narrow: str) -> bool:
    """Whether every value of the type `narrow` is of the type `wide`."""
    return wide in ("any", narrow) or (wide, narrow) == ("number", "integer")


def within(number: float, keyword: str, bound: float) -> bool:
    """Whether a number, or a length, meets one bound."""
    if number == bound:
        return not keyword.startswith("exclusive")
    return (number > bound) == is_lower(keyword)


def fields_of(slots: list[Slot]) -> dict[str, list[Slot]]:
    """Return the fields of any variant of `slots`, by name, looking through arrays. A map's values are named `*`."""
    fields: dict[str, list[Slot]] = {}
    seen = set()
    pending = list(slots)
    while pending:
        for variant in pending.pop().variants:
            if id(variant.members) in seen:
                continue
            seen.add(id(variant.members))
            for step, slot in variant.members.items():
                if step.startswith("["):
                    pending.append(slot)
                elif step != MAP_KEYS and slot.declared:
                    fields.setdefault(step_name(step), []).append(slot)
    return fields


def step_name(step: str) -> str:
    """Return what a step to a field or to a map's values adds to a dotted path."""
    return step[1:] if step.startswith(".") else "*"
