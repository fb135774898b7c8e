"""LF, CRLF and a lone CR all end a line."""


def with_lf(text: str) -> str:
    """Return the text with each of its lines ended by LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_end_of(text: str) -> str:
    """Return the line end to use for lines that are added to this text."""
    for line_end in ("\r\n", "\n", "\r"):
        if line_end in text:
            return line_end
    return "\n"
