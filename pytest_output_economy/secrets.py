"""Find secrets: by their form, by the name that they are given, and by their value in the environment.

Every pattern starts with a literal, which lets the search skip ordinary text quickly.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

#: The longest secret that is sure to be masked whole.
LONGEST = 16_384
KEY_BEGINS = re.compile(rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----")

_KEY_GAP = rb"(?:(?!-----END)[\s\S]){0,120}?"
# A key's last line is short: it is told by the end mark after it, or in a key cut off, by following a full line.
_KEY_BODY = rb"(?:GAP[A-Za-z0-9+/]{40,})+(?:GAP(?=-----END)|(?:\\+[nr]|\s){1,4}[A-Za-z0-9+/]{12,})?"
_FORMS = [
    re.compile(pattern)
    for pattern in (
        rb"gh[pousr]_[A-Za-z0-9]{20,}",
        rb"github_pat_\w{20,}",
        rb"glpat-[\w-]{20,}",
        rb"sk-(?<![A-Za-z0-9]sk-)(?:(?:ant|proj)-[\w-]{20,}|[A-Za-z0-9]{20,})",
        rb"sk_(?:live|test)_[A-Za-z0-9]{16,}",
        rb"xox[a-z]-[\w-]{10,}",
        rb"A[KS]IA[A-Z0-9]{16}\b",
        rb"AIza[\w-]{35}",
        rb"npm_[A-Za-z0-9]{36}",
        rb"hf_[A-Za-z0-9]{30,}",
        rb"pypi-Ag[\w-]{40,}",
        rb"eyJ(?<![\w-]eyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        rb"hooks\.slack\.com/services/([\w/]{20,})",
        rb"://[^\s/:@\"']{0,128}:([^\s/\"']{1,256})@",
        KEY_BEGINS.pattern + b"(%b)" % _KEY_BODY.replace(b"GAP", _KEY_GAP),
    )
]

# These search the text in lower case. A quote has backslashes before it where JSON is quoted in JSON.
_QUOTE = rb"\\{0,7}[\"']"
_HEADERS = [
    re.compile(pattern.replace(b"QUOTE", _QUOTE))
    for pattern in (
        rb"bearer ((?=[a-z._~+/-]{0,19}\d|[a-z._~+/-]{20})[\w.~+/=-]{8,})",
        rb"authorization(?:QUOTE)? ?[:=] ?b?(?:QUOTE)?(?:(?:basic|bearer|token) |(?=[\w.~+/=-]{16}))([\w.~+/=-]+)",
        rb"cookie(?:QUOTE)?: ?(?:QUOTE)?([\w.-]{1,64}=[^\r\n\"'\\]+)",
    )
]
_LINK = rb"(?:%b)?[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:)(?: str =)?)[ \t]{0,8}|(?P<flag> |%b, ?)" % (_QUOTE, _QUOTE)
_QUOTED = rb"b?(?P<quote>%b)(?P<quoted>(?:(?!(?P=quote))\\{0,16}[^\r\n\\]){0,%d})" % (_QUOTE, LONGEST)
_CODE = rb"[a-z_][a-z_.]{0,80}[(\[]|(?:self|os|args|settings|config|process)\."
_NEXT_FIELD = rb"[&;,][\w-]{1,40}=|[,;)\]}]{1,8}(?!\S)"
_BARE = rb"(?!%b)(?P<bare>[^\s\"'\\({\[<$*-](?:(?!%b)[^\s\"'\\]){0,%d})" % (_CODE, _NEXT_FIELD, LONGEST)
_VALUE = re.compile(rb"(?P<link>%b)(?:%b|%b)" % (_LINK, _QUOTED, _BARE))
# A password can be any word, where a token or a key is never a short plain one.
_PASSWORDS = (b"pass(?:word|wd|phrase)", b"secret", b"_pwd", b"_pass")
_TOKENS = (b"token", b"key", b"credentials?", b"signature(?==)")
_LABELS = [(re.compile(name + rb"(?=[\\\"':= \t])"), name in _PASSWORDS) for name in (*_PASSWORDS, *_TOKENS)]
_IN_A_FLAG = re.compile(rb"--[\w-]*\Z")
_SECRET_KEY = re.compile(rb"(?:api|access|secret|private|signing|encryption|account|auth|master|license)[ _-]?\Z")
_OF_A_PARSER = re.compile(rb"(?:expected|invalid|illegal|unknown|unrecogni[sz]ed|bad|missing|next|last) \Z")
_WORD = re.compile(rb"[a-z_.-]{0,19}\W{0,2}|.{0,5}")
_NO_SECRET = re.compile(
    rb"(?:none|null|nil|undefined|true|false|str|string|bytes|int|bool|any|required|missing|invalid|expired|empty"
    rb"|too|must|is|not|no|the|an?|cannot|field|expected|error|failed|ok)\W?"
)
_SECRET_VARIABLE = re.compile(r"(?:TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)|APIKEY|_KEY|_PWD|_PASS|_PAT|CREDENTIALS?)$")
_SHORTEST_VALUE = 8


def is_secret_name(name: str) -> bool:
    """Whether an environment variable of this name holds a secret."""
    return bool(_SECRET_VARIABLE.search(name.upper()))


def secret_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that hold a secret. A short value, such as 1 or true, is too common to be one."""
    return {
        name: value for name, value in environment.items() if is_secret_name(name) and len(value) >= _SHORTEST_VALUE
    }


class Secret(NamedTuple):
    """Offsets of a secret, and of the start of whatever shows that it is one."""

    label: int
    start: int
    end: int


def secret_values(environment: Mapping[str, str]) -> list[re.Pattern[bytes]]:
    """Return a pattern for each way in which the value of a variable named as a secret may be printed."""
    forms = set()
    for name, value in environment.items():
        if is_secret_name(name):
            for line in value.encode(errors="replace").decode().splitlines():
                if len(line.strip()) >= _SHORTEST_VALUE and not line.startswith("-----"):
                    in_json = json.dumps(line)[1:-1]
                    forms |= {line, in_json, json.dumps(in_json)[1:-1], repr(line)[1:-1], quote(line, safe="")}
                    forms |= {json.dumps(line, ensure_ascii=False)[1:-1], in_json.replace("/", "\\/")}
    return [re.compile(re.escape(form.encode())) for form in forms]


def find_secrets(text: bytes, values: list[re.Pattern[bytes]]) -> list[Secret]:
    """Return the secrets in order of their labels. They may overlap."""
    lower = text.lower()
    found = list(_labelled(lower))
    for patterns, subject in ((_FORMS, text), (values, text), (_HEADERS, lower)):
        for pattern in patterns:
            found += [Secret(match.start(), *match.span(pattern.groups)) for match in pattern.finditer(subject)]
    return sorted(found)


def _labelled(lower: bytes) -> Iterator[Secret]:
    for label, is_password in _LABELS:
        done = 0
        for name in label.finditer(lower):
            before = lower[max(name.start() - 40, 0) : name.start()].rpartition(b"\n")[2]
            if name.start() < done or (name[0] == b"key" and not _SECRET_KEY.search(before)):
                continue
            value = _VALUE.match(lower, name.end())
            if value and _is_secret(before, value, is_password):
                start, done = value.span("bare" if value["bare"] else "quoted")
                yield Secret(name.start() - len(before), start, done)


def _is_secret(before: bytes, match: re.Match[bytes], is_password: bool) -> bool:
    """Whether a name and what follows it read as a secret, and not as prose."""
    value = match["bare"] or match["quoted"]
    if not value or _NO_SECRET.fullmatch(value) or (match["flag"] and not _IN_A_FLAG.search(before)):
        return False
    may_be_prose = _OF_A_PARSER.search(before) or (match["bare"] and match["link"] != b"=")
    return is_password or not (may_be_prose and _WORD.fullmatch(value))
