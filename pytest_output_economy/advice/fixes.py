"""The table of fixes, in the order in which they are made. A new kind of waste is one more row."""

from collections.abc import Callable
from typing import NamedTuple

from . import result_waste, text_waste, tool_waste
from .pieces import Rewrite, for_text, for_values
from .prefixes import with_prefixes
from .rows import with_tables
from .schemas import Json
from .tool_waste import for_tools


class WasteFix(NamedTuple):
    kind: str
    #: What to do, as an imperative phrase.
    phrase: str
    rewrite: Rewrite
    #: Whether it writes JSON anew. Its saving is then counted from compact JSON, so that it takes no credit for that.
    rewrites_json: bool = False


def _tool_fix(kind: str, phrase: str, change: Callable[[Json], None]) -> WasteFix:
    return WasteFix(kind, phrase, for_text(tools=for_tools(change)))


#: Together, these make compact JSON.
COMPACTING = (
    WasteFix("repr", "Write JSON in place of a Python repr", result_waste.without_reprs),
    WasteFix("spacing", "Write JSON without indentation or spaces", for_text(json=text_waste.without_spacing)),
    WasteFix("escapes", "Write characters in place of \\u escapes", for_text(json=text_waste.without_escapes)),
)
LOSSLESS = (
    WasteFix(
        "wrapped-text",
        "Drop the structuredContent that only wraps the text, and its outputSchema",
        result_waste.without_wrapped_text,
    ),
    WasteFix("colour", "Turn colour off", text_waste.without_colour),
    *COMPACTING,
    WasteFix(
        "strings", "Nest JSON as a value, not inside a string", for_values(result_waste.without_json_strings), True
    ),
    WasteFix(
        "nulls",
        "Leave out null members",
        for_text(json=text_waste.without_nulls, tools=for_tools(tool_waste.drop_nulls)),
    ),
    WasteFix("table", "Write rows as a table, with nested rows flat and constant columns once", with_tables, True),
    _tool_fix("unused-defs", "Drop the unused $defs", tool_waste.drop_unused_definitions),
    _tool_fix("wrappers", "Drop the output schemas that only wrap a string", tool_waste.drop_wrapper_schema),
    _tool_fix("titles", "Drop the generated title keywords from the schemas", tool_waste.drop_generated_titles),
    _tool_fix("single-defs", "Inline the $defs that are used once", tool_waste.inline_single_definitions),
    _tool_fix("$schema", "Drop $schema from the schemas", tool_waste.drop_dialects),
    _tool_fix("keywords", "Drop the keywords that say nothing", tool_waste.drop_empty_keywords),
    _tool_fix("args", "Drop the Args: entries that repeat a parameter", tool_waste.drop_repeated_arguments),
    _tool_fix("annotations", "Drop the annotations that state a default", tool_waste.drop_default_hints),
    _tool_fix("doubled-titles", "Give each tool's title once", tool_waste.drop_doubled_title),
    WasteFix(
        "padding",
        "Trim the padding",
        for_text(text=text_waste.without_padding, tools=for_tools(tool_waste.drop_padding)),
    ),
)
#: It loses nothing, but a model has to put each address together again, so it is made only when asked for.
PREFIXES = WasteFix("prefixes", "Write shared URL and path prefixes once", for_values(with_prefixes), True)
