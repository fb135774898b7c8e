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
_VALUE = (
    rb"(?P<link>(?:%b)?[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:)(?: str =)?)[ \t]{0,8}|(?P<flag> |%b, ?))"
    rb"(?:b?(?P<quote>%b)(?P<quoted>(?:(?!(?P=quote))\\{0,16}[^\r\n\\]){0,%d})"
    rb"|(?P<bare>[^\s\"'\\({\[<$*-][^\s\"'\\]{0,%d}))"
) % (_QUOTE, _QUOTE, _QUOTE, LONGEST, LONGEST)
# A password can be any word, where a token or a key is never a short plain one.
_PASSWORDS = (b"pass(?:word|wd|phrase)", b"secret", b"_pwd", b"_pass")
_TOKENS = (b"token", b"key", b"credentials?", b"signature")
_LABELS = [(re.compile(name + rb"(?=[\\\"':= \t])"), name in _PASSWORDS) for name in (*_PASSWORDS, *_TOKENS)]
_LABELLED = re.compile(_VALUE)
_NAME_BEFORE = re.compile(rb"[\w-]*\Z")
_SECRET_KEY = re.compile(rb"(?:api|access|secret|private|signing|encryption|account|auth|master|license)[ _-]?\Z")
_OF_A_PARSER = re.compile(rb"(?:expected|invalid|illegal|unknown|unrecogni[sz]ed|bad|missing|next|last) \Z")
_CODE = re.compile(rb"[a-z_][a-z_.]*[(\[]|(?:self|os|args|settings|config|process)\.")
_NEXT_FIELD = re.compile(rb"[&;,][\w-]{1,40}=|[,;)\]}]+\Z")
_WORD = re.compile(rb"[a-z_.-]{0,19}\W{0,2}|.{0,5}")
_NO_SECRET = re.compile(
    rb"(?:none|null|nil|undefined|true|false|str|string|bytes|int|bool|any|required|missing|invalid|expired|empty"
    rb"|too|must|is|not|no|the|an?|cannot|field|expected|error|failed|ok)\W?"
)
_SECRET_VARIABLE = re.compile(r"(?:TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)|APIKEY|_KEY|_PWD|_PASS|_PAT|CREDENTIALS?)$")
_SHORTEST_VALUE = 8


class Secret(NamedTuple):
    """Offsets of a secret, and of the start of whatever shows that it is one."""

    label: int
    start: int
    end: int


def secret_values(environment: Mapping[str, str]) -> list[re.Pattern[bytes]]:
    """Return a pattern for each way in which the value of a variable named as a secret may be printed."""
    forms = set()
    for name, value in environment.items():
        if _SECRET_VARIABLE.search(name.upper()):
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
            if name.start() >= done and (match := _LABELLED.match(lower, name.end())):
                before = lower[max(name.start() - 40, 0) : name.start()].rpartition(b"\n")[2]
                if span := _secret_span(before, name[0], match, is_password):
                    done = span[1]
                    yield Secret(name.start() - len(before), *span)


def _secret_span(before: bytes, name: bytes, match: re.Match[bytes], is_password: bool) -> tuple[int, int] | None:
    """Return the span of the value that follows a name, unless the two read as prose or as code."""
    if match["flag"] and not (b"--" in before and _NAME_BEFORE.findall(before)[0].startswith(b"--")):
        return None
    if name == b"key" and not _SECRET_KEY.search(before):
        return None
    if name == b"signature" and match["link"] != b"=":
        return None
    start, end = match.span("quoted" if match["quote"] else "bare")
    if match["bare"]:
        if _CODE.match(match["bare"]):
            return None
        if next_field := _NEXT_FIELD.search(match["bare"][:256]):
            end = start + next_field.start()
    value = match.string[start:end]
    if not value or _NO_SECRET.fullmatch(value):
        return None
    may_be_prose = _OF_A_PARSER.search(before) or (match["bare"] and match["link"] != b"=")
    if may_be_prose and not is_password and _WORD.fullmatch(value):
        return None
    return start, end
