"""Find the secrets that their own form gives away, such as a GitHub token or a private key."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .looks import looks_generated

#: The longest secret that is sure to be masked whole.
LONGEST = 16_384
KEY_BEGINS = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_SHORTEST_TAIL = 16
_ONLY_WORDS = bytes.maketrans(b"\"'`()[]{}<>,;:/\\?&@#*|+", b" " * 23)

#: What services put before their tokens. A token is one of these and 16 or more characters that look generated.
_PREFIXES = """
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- gldt- glft- glcbt- glimt- gloas- glsoat- glagent- glffct-
    sk- sk_ rk_live_ rk_test_ rk_prod_ whsec_ gsk_ xai- pplx- r8_ hf_ api_org_ lsv2_ tvly- nvapi-
    xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- SG. xkeysib- ntn_ lin_api_ figd_ PMAK- rdme_ tfp_
    npm_ pypi-Ag rubygems_ CLOJARS_ dckr_pat_ sgp_ squ_ sqp_ sqa_ sntryu_ NRAK- NRII- glsa_ dt0c01. pnu_ pul-
    GOCSPX- ya29. dop_v1_ doo_v1_ dor_v1_ HRKU- fo1_ nfp_ sbp_ sb_secret_ pscale_ tk-us- tskey- dnkey- sha256~
    hvs. hvb. AGE-SECRET-KEY- shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- shippo_ duffel_ FLWSECK
    p8e- fio-u- ico- sm_aat_ sm_pat_ sm_sat_ s-s4t2 EZAK EZTK AKCp LTAI ATATT3 GR1348941 cmVmdGtu
    dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit. aio_ odt_ jina_ NRAA- NRIQ- bkua_ CFPAT-
""".split()  # noqa: SIM905
_TAIL = r"[\w=-]++(?:\.++[\w=-]++)*+"
_BASE64_PREFIXES = (
    "ops_eyJ",
    "sntrys_",
    "glc_",
    "fm2_",
    "fm1a_",
    "fm1r_",
    "ABSK",
    "bedrock-api-key-",
    "eyJrIjoi",
    "ZXlKaGJHY2lP",
)
_BASE64_TAIL = r"[\w+/-]++=*+"

_KEY_GAP = r"(?:(?!-----END)[\s\S]){0,120}?"
# A key's last line is short. The end mark after it tells it, or in a key that is cut off, the full line before it.
_KEY_BODY = rf"(?:{_KEY_GAP}[A-Za-z0-9+/]{{40,}})+(?:{_KEY_GAP}(?=-----END)|(?:\\+[nr]|\s){{1,4}}[A-Za-z0-9+/]{{12,}})?"

#: Other forms, each after a literal that it contains. Where there is a group, only that is secret.
_FORMS = (
    ("IA", r"A[BKS]IA[A-Z0-9]{16}\b"),
    ("SK", r"SK(?<![\w+/]SK)[a-fA-F0-9]{32}\b"),
    ("API-", r"API-[A-Z0-9]{26}\b"),
    ("A3-", r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}\b"),
    ("EAA", r"EAA(?<![\w+/]EAA)[A-Za-z0-9]{100,}+(?![+/=])"),
    ("JQQJ9", r"(?<![A-Za-z0-9])[A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{19,27}"),
    ("oy2", r"oy2(?<!\woy2)[a-z0-9]{43}\b"),
    ("pat", r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}"),
    ("at.", r"at\.(?<=\b[ps]at\.)[\w-]{22}\.\w{24}\.\w{20}"),
    ("AIza", r"AIza(?<![A-Za-z0-9+]{5}AIza)[\w-]{35,}"),
    ("dapi", r"dapi[a-f0-9]{32}\b"),
    ("eyJ", r"eyJ(?<![\w-]{4}eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    (".atlasv1.", r"\.atlasv1\.([\w=-]{40,})"),
    ("Q~", r"Q~(?<=\dQ~)[\w~.-]{31,}"),
    (":AA", r":(?<=\d{8}:)(AA[\w-]{33})\b"),
    ("hooks.slack.com/", r"hooks\.slack\.com/[a-z]+/([\w/]{20,})"),
    ("/api/webhooks/", r"/api/webhooks/\d+/([\w-]{40,})"),
    ("/IncomingWebhook/", r"/IncomingWebhook/([\w/-]{32,})"),
    ("PRIVATE KEY", f"{KEY_BEGINS}({_KEY_BODY})"),
)


class Secret(NamedTuple):
    """Offsets of a secret, after that of its label: the start of whatever shows that it is one."""

    label: int
    start: int
    end: int


def find_by_form(text: str) -> Iterator[Secret]:
    """Yield each token, key or webhook of a known form."""
    if len(text) <= _SHORTEST_TAIL:
        return
    # Looking for each prefix in the long words alone is several times as quick as in the whole text.
    words = text.encode("ascii", "replace").translate(_ONLY_WORDS).split()
    long_words = b" ".join({word for word in words if len(word) > _SHORTEST_TAIL}).decode()
    for prefixes, searched, tail in ((_PREFIXES, long_words, _TAIL), (_BASE64_PREFIXES, text, _BASE64_TAIL)):
        for prefix in prefixes:
            if prefix in searched:
                yield from _with_prefix(prefix, re.compile(tail, re.ASCII), text)
    for literal, pattern in _FORMS:
        if literal in text:
            for match in re.finditer(pattern, text):
                yield Secret(match.start(), *match.span(match.re.groups))


def occurrences(literal: str, text: str) -> Iterator[int]:
    """Yield the offset of each `literal` in `text`."""
    start = text.find(literal)
    while start >= 0:
        yield start
        start = text.find(literal, start + len(literal))


def _with_prefix(prefix: str, tail: re.Pattern[str], text: str) -> Iterator[Secret]:
    done = 0
    for start in occurrences(prefix, text):
        if start < done or not _starts_word(text, start):
            continue
        rest = tail.match(text, start + len(prefix))
        if rest:
            done = rest.end()
            if _ends_token(rest[0]):
                yield Secret(start, start, done)


def _ends_token(tail: str) -> bool:
    """Whether what follows a prefix is a token, and not the rest of a name such as npm_config_cache."""
    if len(tail) < _SHORTEST_TAIL or re.match(r"[a-z_]+=|[A-Z_]+=", tail):
        return False
    is_mixed = re.match(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)", tail)
    return bool(is_mixed or re.search("[A-Za-z0-9]{20}", tail)) or looks_generated(tail)


def _starts_word(text: str, index: int) -> bool:
    before = text[max(index - 6, 0) : index]
    if not before[-1:].isalnum() or not before[-1].isascii():
        return True
    # An escape ends in a letter or a digit: a line end in JSON, a space in a URL, a colour.
    return re.search(r"(?:\\[nrt]|\\u\w{4}|%\w\w|[\[;]\d*m)\Z", before) is not None
