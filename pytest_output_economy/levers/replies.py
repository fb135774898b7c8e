"""Output contract: hold a worker's reply to its limits, and defer what is over them to an artifact."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum, auto
from itertools import groupby, islice

from ..markdown import with_lf
from ..metrics.document import count_lines
from ..metrics.tokens import Tokenizer, tokenizer_for
from ..settings import Settings
from ..wording import count
from .artifacts import artifact_path, save_artifact, shown
from .contract import Contract, contract_for
from .fail_open import apply, in_force
from .findings import URGENT
from .reply_parser import Passage, report_in, split_reply
from .switches import is_on

_TOKENS_OF_A_LINE = 100
_LINES_AT_AN_END = 3
_ALARM = re.compile(r"\b(?:critical|high|P[01]|blocker|blocking|severe|urgent)\b", re.IGNORECASE)
_OUTCOME = r"(?:verdict|conclusion|recommendation|decision|outcome|result|status|summary|overall|bottom line|tl;dr)s?\b"
_OUTCOME_TITLE = re.compile(rf"\W*(?:\w+ )?{_OUTCOME}", re.IGNORECASE)
_VERDICT = re.compile(
    rf"^\W*(?:\w+ )?{_OUTCOME}[*_ ]*[:\u2013\u2014-]|^\W*(?:LGTM|approved?|rejected?|request(?:ing)? changes)\b"
    r"|\b(?:not|\w+n['\u2019]t|safe to|ready to|OK to) (?:merge|ship|release|deploy)\b",
    re.IGNORECASE,
)
# A finding on a scale that is not ours, or with no label, still names its place.
_FINDING = re.compile(r"\w\.\w{1,5}:\d|\bP[2-4]\b")


class _Worth(IntEnum):
    """The order in which a reply's passages are cut."""

    PROSE = auto()
    LOW = auto()
    UNLABELLED = auto()
    MEDIUM = auto()
    PROMINENT = auto()
    GRAVE = auto()


def reply_breaches(
    reply: str, agent: str | None = None, override: Mapping[str, int] | None = None, *, settings: Settings | None = None
) -> list[str]:
    """Return a sentence for each limit that `reply` is over. Raise InputError for JSON findings that are not valid.

    The limits are those that `contract_for` gives for `agent`, `override` and `settings`.
    """
    settings = in_force(settings)
    contract = contract_for(agent, override, settings=settings)
    if not reply.strip():
        return ["the reply is empty"]
    return _breaches(split_reply(reply), contract, tokenizer_for(settings), reply)


def fit_reply(
    reply: str, agent: str | None = None, override: Mapping[str, int] | None = None, *, settings: Settings | None = None
) -> str:
    """Return `reply` within its contract. If anything goes, the whole is saved, and the last line says where.

    The limits are those that `contract_for` gives for `agent`, `override` and `settings`. Critical and high findings
    always stay. A cap on them raises InputError, as do JSON findings that are not valid.
    """
    settings = in_force(settings)
    contract = contract_for(agent, override, settings=settings)
    if not is_on(settings, "output-contract"):
        return reply
    passages = split_reply(reply)
    return apply(settings, "output-contract", lambda reply: _fit(reply, passages, contract, settings), reply)


def _breaches(
    passages: list[Passage], contract: Contract, tokenizer: Tokenizer | None, sent: str | None = None
) -> list[str]:
    """JSON is held to the limits both as it was `sent` and at a line for each finding, since it can be one line."""
    texts = {_text(passages)}
    if sent is not None:
        texts = {with_lf(sent), _text(passages).removesuffix("\n")}
    found = _findings(passages)
    urgent = sum(found[severity] for severity in URGENT)
    # No limit forces out a critical or high finding: each may take a line, beside a summary and a pointer.
    least_lines = urgent + 2 if urgent else 0
    figures = [
        (found["medium"], contract.medium, "medium findings"),
        (found["low"], contract.low, "low findings"),
        (max(map(count_lines, texts)), max(contract.lines, least_lines), "lines"),
    ]
    if tokenizer:
        limit = max(contract.tokens, least_lines * _TOKENS_OF_A_LINE)
        figures.append((max(map(tokenizer.count, texts)), limit, f"{tokenizer.name} tokens"))
    breaches = []
    for figure, limit, unit in figures:
        if figure > limit:
            breaches.append(f"{figure:,} {unit}, over the limit of {limit:,}")
    return breaches


def _fit(reply: str, passages: list[Passage], contract: Contract, settings: Settings) -> str:
    tokenizer = tokenizer_for(settings)
    if not _breaches(passages, contract, tokenizer, reply):
        return reply
    suffix = ".md" if report_in(reply) is None else ".json"
    artifact = shown(artifact_path(settings, reply, suffix))
    over_cap = _over_cap(passages, contract)
    order = [index for index in _in_cut_order(passages) if index not in over_cap]

    def without(number: int) -> list[Passage]:
        gone = over_cap.union(order[:number])
        pointer = _pointer([passages[index] for index in gone], artifact)
        kept = [passage for index, passage in enumerate(passages) if index not in gone]
        return [*kept, Passage(lines=[pointer])]

    def fits_without(number: int) -> bool:
        return not _breaches(without(number), contract, tokenizer)

    fewest_cuts = bisect_left(range(len(order)), True, key=fits_without)
    fitted = _text(without(fewest_cuts))
    save_artifact(settings, reply, suffix)
    return fitted


def _over_cap(passages: list[Passage], contract: Contract) -> set[int]:
    """Return the indices of the findings past the cap for their severity."""
    room = {"medium": contract.medium, "low": contract.low}
    over = set()
    for index, passage in enumerate(passages):
        if passage.is_finding and passage.severity in room:
            room[passage.severity] -= 1
            if room[passage.severity] < 0:
                over.add(index)
    return over


def _in_cut_order(passages: list[Passage]) -> list[int]:
    """Return the indices of the passages that may go: the least worth first, and among equals from the bottom up."""
    prominent = _prominent(passages)
    cuttable = [index for index, passage in enumerate(passages) if passage.severity not in URGENT]
    return sorted(cuttable, key=lambda index: (_worth(passages[index], index in prominent), -index))


def _prominent(passages: list[Passage]) -> set[int]:
    """Return where an outcome is usually given: at both ends, and just under a heading such as `Verdict`."""
    filled = [index for index, passage in enumerate(passages) if passage.text.strip()]
    prominent = {*filled[:_LINES_AT_AN_END], *filled[-_LINES_AT_AN_END:]}
    for title, section in groupby(filled, key=lambda index: passages[index].title):
        if _OUTCOME_TITLE.match(title):
            prominent.update(islice(section, _LINES_AT_AN_END))
    return prominent


def _worth(passage: Passage, is_prominent: bool) -> _Worth:
    if _VERDICT.search(passage.text) and not passage.is_finding:
        return _Worth.GRAVE
    if passage.severity == "low":
        return _Worth.LOW
    if passage.severity == "medium":
        return _Worth.MEDIUM
    if _ALARM.search(passage.text):
        return _Worth.GRAVE
    if is_prominent:
        return _Worth.PROMINENT
    if _FINDING.search(passage.text):
        return _Worth.UNLABELLED
    return _Worth.PROSE


def _pointer(gone: list[Passage], artifact: str) -> str:
    if not gone:
        return f"[as it was sent: {artifact}]\n"
    what = count(count_lines(_text(gone)), "line")
    found = _findings(gone)
    figures = [f"{found[severity]:,} {severity}" for severity in ("medium", "low") if found[severity]]
    if figures:
        what += f", with {' and '.join(figures)}"
    return f"[deferred {what}: {artifact}]\n"


def _findings(passages: Iterable[Passage]) -> Counter[str | None]:
    return Counter(passage.severity for passage in passages if passage.is_finding)


def _text(passages: Iterable[Passage]) -> str:
    return "".join(passage.text.removesuffix("\n") + "\n" for passage in passages)
