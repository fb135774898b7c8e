"""Choose the keeps of an error: what went wrong, and what to do about it."""

import re

from ..capture.volatile import literal
from ..metrics.document import read_all
from ..metrics.facts import COLOUR
from ..metrics.measurement import Measurement
from ..metrics.path_placeholders import NO_PLACEHOLDERS
from ..metrics.sample import Part
from ..secrets import MASK, mask
from ..wording import whole_words

_MOST_REMEDIES = 3
_WIDTH = 60
_LONGEST_TEXT = 20_000
# A usage block or a stack frame, with the indented lines that continue it.
_BOILERPLATE = re.compile(r"(?im)^(?:(?:error: )?usage:|Traceback \(|[ \t]+at \S).*(?:\n[ \t]+.*)*")
# A command on an indented line of its own, after the words that offer it.
_OFFERED = re.compile(r"\b(?:run|try|use|using|with|mean|command is)[:?]?\n+[ \t]+(\S.*)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\n|(?<=[.!?;]) +| +\((?=\w+:? )| +(?:--?|\u2014) +")
_BLAME = re.compile(r"(?:error|exception|fatal)\b", re.IGNORECASE)
_ADVICE = re.compile(
    r"""(?:^\W*|[,:]\ |\b(?:to|can|should|must)\ )(?:run|try|use|see|set|pass|add|install|check|retry|log\ in)\b
      | ^\W*(?:hint|tip|help|fix|suggestion):
      | \b(?:please|did\ you\ mean|you\ meant|instead|choose\ from)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTED = re.compile(r"""(?<!\w)([`'"])(.{1,60}?)\1(?!\w)""")
# What measuring or masking has replaced is not in the text that a keep searches.
_REPLACED = re.compile(rf"<(?:[0-9a-f]{{6}}|root|home|tmp)>|{re.escape(MASK)}|{COLOUR.pattern}")


def error_keeps(measurement: Measurement) -> dict[str, str]:
    """Return a selector for the cause of an error, and one for each remedy that it offers."""
    documents = read_all([Part(part.content) for part in measurement.parts], NO_PLACEHOLDERS)
    texts = ["\n".join(document.strings()) or document.text for document in documents]
    text = mask("\n".join(texts))[:_LONGEST_TEXT]
    sentences = _sentences(_BOILERPLATE.sub("", text)) or _sentences(text)
    if not sentences:
        return {"cause": r"\S"}
    cause = next(filter(_BLAME.search, sentences), sentences[0])
    keeps = {"cause": _opening(cause)}
    remedies = [sentence for sentence in sentences if sentence != cause and _offers_a_remedy(sentence)]
    commands = [command for command in _OFFERED.findall(text) if _opening(command)]
    remedies = [*commands, *(each for each in remedies if each not in commands and not each.endswith(":"))]
    for number, remedy in enumerate(remedies[:_MOST_REMEDIES], start=1):
        keeps["remedy" if number == 1 else f"remedy{number}"] = _command_in(remedy, text) or _opening(remedy)
    return keeps


def _sentences(text: str) -> list[str]:
    sentences = [sentence.strip() for sentence in _SENTENCE_END.split(text)]
    return [sentence for sentence in dict.fromkeys(sentences) if _opening(sentence)]


def _offers_a_remedy(sentence: str) -> bool:
    plain = COLOUR.sub("", sentence)
    return bool(_ADVICE.search(plain)) or (plain.count("`") >= 2 and not _BLAME.search(plain))


def _command_in(remedy: str, text: str) -> str:
    """Return a selector for the one thing that a remedy quotes, so that the words around it may change."""
    match _QUOTED.findall(remedy):
        case [(_, quoted)] if text.count(quoted) == 1 and not _REPLACED.search(quoted):
            return literal(quoted)
    return ""


def _opening(sentence: str) -> str:
    """Return a selector for the first words of the longest steady piece of a sentence, or nothing if it has none."""
    pieces = [piece.strip() for piece in _REPLACED.split(sentence) if re.search(r"[^\W\d]{2}", piece)]
    return literal(whole_words(max(pieces, key=len, default=""), _WIDTH).rstrip(".;)"))
