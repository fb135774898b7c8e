"""Something that an output said, and says no more."""

from typing import NamedTuple


class Loss(NamedTuple):
    #: What a waiver lists in `drops`, such as `click(uid)`. Any figure or value in it comes last, after ": ".
    key: str
    #: The same in the user's words, such as `click now requires pageId`.
    message: str
    #: Whether it comes from a rule about halves, which is not applied to the sum of several merged changes.
    halved: bool = False
    #: Set where the message is only a name, such as a field's. Reports then list together those of one noun.
    noun: str = ""
    #: The one view of an MCP result that lost it, if the other did not.
    view: str = ""
