"""The one model of a session that every reader fills. It holds figures and names, never what was said."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

DAY = 86_400
#: The signature of a use whose call is not soon made again, and which is therefore in no loop.
UNREPEATED = "unrepeated"

Ending = Literal["clean", "killed", "crashed"]
#: No request is this large, and sums of such figures stay within what JSON readers hold.
Count = Annotated[int, Meta(ge=0, le=10**13)]
Dollars = Annotated[float, Meta(ge=0, le=10**9)]
#: Seconds since 1970, short of the year 9999.
Time = Annotated[float, Meta(ge=0, le=2.5e11)]


class ToolUse(Struct, array_like=True, gc=False):
    """One use of a tool."""

    id: str
    name: str
    #: None where there is no result, or it does not say.
    ok: bool | None = None
    #: The text that it returned.
    bytes: Count = 0
    #: Equal for the same call with the same result, or `UNREPEATED`. It is empty where there is no result.
    signature: str = ""
    #: For a write over a whole file, the bytes that an edit would have saved; None where the old file is unknown.
    wasted: Count | None = 0
    #: The bytes of its arguments.
    sent: Count = 0
    #: What its cost is charged to: `reads`, `search`, `edits`, `shell`, `mcp`, `subagents` or `other`.
    cause: str = "other"
    #: The file that it read, the program that it ran, or the MCP server that it belongs to.
    subject: str = ""


class Call(Struct, array_like=True, omit_defaults=True, gc=False):
    """One request to a model. `input`, `cache_write`, `cache_read`, `output` and `unsplit` do not overlap."""

    #: Calls with one key are one call, in whichever files they are found. An empty key is never a repeat.
    key: str = ""
    time: Time | None = None
    model: str = ""
    input: Count = 0
    cache_write: Count = 0
    cache_read: Count = 0
    output: Count = 0
    #: Part of `cache_write`.
    cache_write_1h: Count = 0
    #: Part of `output`.
    reasoning: Count = 0
    #: Tokens whose category was not recorded.
    unsplit: Count = 0
    #: The size of the prompt, if that is not the sum of the three kinds of input.
    context: Count = 0
    #: How many requests the figures cover.
    requests: Count = 1
    #: Set where the request paid for a speed other than the standard one.
    speed: str = ""
    #: The cost as the harness recorded it, which is taken over a list price.
    cost_usd: Dollars | None = None
    #: Empty for the main conversation; otherwise it names a subagent's.
    thread: str = ""
    #: The units of work that its tools finished.
    closed: Count = 0
    edited: bool = False
    #: Whether it is the first call to carry a wrap-up notice.
    nudged: bool = False
    #: Whether it is the first call of its thread after a compaction.
    compacted: bool = False
    tools: tuple[ToolUse, ...] = ()
    #: The bytes of its response, apart from the arguments of its tools.
    said: Count = 0
    #: The bytes that the user added to the conversation before it.
    prompted: Count = 0
    #: The bytes that the host added to the conversation before it, such as reminders and hooks' output.
    injected: Count = 0
    #: Where it resumes a conversation whose start is counted elsewhere, the size of that conversation's first prompt.
    inherited_prefix: Count = 0
    #: Whether it paid extra to be served within the United States.
    us_only: bool = False

    @property
    def prompt(self) -> int:
        """The size of its context."""
        return self.context or self.input + self.cache_write + self.cache_read

    @property
    def tokens(self) -> int:
        return self.input + self.cache_write + self.cache_read + self.output + self.unsplit

    def split_prompt(self, prompt: int, read: int, written: int) -> None:
        """Set the kinds of input, from a count of the prompt that includes the cache's reads and writes."""
        if read + written > prompt:
            read = min(read, prompt)
            written = prompt - read
        self.input = prompt - read - written
        self.cache_read = read
        self.cache_write = written


class Session(Struct, array_like=True):
    """A session, or as much of one as a file holds: parts with one `id` are joined."""

    id: str
    calls: list[Call]
    #: None where it is not known.
    ended: Ending | None = None
    #: The tokens spent when the wrap-up notice came, for a harness that records it.
    nudged_at: Count | None = None
    #: Whether a notice would show if there had been one.
    shows_notices: bool = False
    #: The ceiling that it ran under.
    ceiling: Count | None = None
    #: The session that it was forked from. Its first calls may replay those, under keys that differ only by the id.
    parent: str = ""
    #: Whether it worked for `parent`, and is counted as a part of it.
    subagent: bool = False


def seconds(stamp: str | None) -> float | None:
    """Return an ISO 8601 time as seconds since 1970, or None if it is not one. A time with no zone is in UTC."""
    try:
        moment = datetime.fromisoformat(stamp or "")
    except ValueError:
        return None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    time = moment.timestamp()
    return time if 0 <= time <= 2.5e11 else None
