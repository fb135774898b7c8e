"""What holds for the text that any lever is given: its size is bounded, and LF, CRLF and a lone CR all end a line."""

from ..errors import InputError

#: About a million tokens, which is more than an agent can be sent. Parsing takes many times a text's size in memory.
MOST_CHARACTERS = 4_000_000


def refuse_huge(text: str, source: str) -> None:
    """Raise InputError for a text that is too large to parse. `source` names it in the error."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"{source}: over a lever's limit of {MOST_CHARACTERS:,} characters. "
            "Check that it is the right one, or split it."
        )


def line_end_of(text: str) -> str:
    """Return the line end to use for lines that are added to this text."""
    for line_end in ("\r\n", "\n", "\r"):
        if line_end in text:
            return line_end
    return "\n"
