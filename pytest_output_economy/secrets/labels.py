"""Find the secrets that only their place gives away: after a name such as `password`, or in a URL or a header.

Source code has the same names before values that are no secret, so the value has a say too.
"""

import re
from collections.abc import Iterator

from .forms import LONGEST, Secret, occurrences
from .looks import looks_generated
from .names import is_password_name, is_secret_name, may_be_secret_key

# A quote has backslashes before it where JSON is quoted in JSON.
_QUOTE = r"\\{0,7}[\"']"
_NEXT_WORD = rf"(?:[ =]|{_QUOTE}, ?)(?:{_QUOTE})?"
_WORD = r"([^\s\"'\\]{1,256})"

#: Each pattern is searched for in lower case, if the text has the literal before it. Its group is the secret.
_PLACES = (
    ("://", r"://[^\s/:@\"']{0,128}:([^\s/\"']{1,256})@"),
    ("://", r"://((?=[a-z]*\d)[a-z0-9]{20,256})(?::|:x-oauth-basic)?@"),
    ("bearer ", r"bearer ((?=[a-z._~+/-]{0,19}\d|[a-z]{20})[\w.~+/=-]{8,})"),
    ("authorization", rf"authorization(?:{_QUOTE})? ?[:=] ?b?(?:{_QUOTE})?(?:basic|bearer|token|apikey) {_WORD}"),
    ("cookie", rf"cookie(?:{_QUOTE})?: ?(?:{_QUOTE})?([\w.-]{{1,64}}=[^\r\n\"'\\]+)"),
    ("curl", rf"curl\b[^\n]{{0,500}}?[ \"'](?:-u|--user)(?:{_NEXT_WORD})?[^\s:\"']{{0,128}}:{_WORD}"),
    ("mysql", rf"mysql(?:dump|admin)?[ \"'][^\n|;&]{{0,200}}?(?<=[ \"'])-p{_WORD}"),
    ("sshpass", rf"sshpass{_NEXT_WORD}-p(?:{_NEXT_WORD})?{_WORD}"),
    ("docker login", rf"docker login [^\n|;&]{{0,200}}?(?<= )-p{_NEXT_WORD}{_WORD}"),
    ("redis-cli", rf"redis-cli [^\n|;&]{{0,200}}?(?<= )-a{_NEXT_WORD}{_WORD}"),
    ("machine ", rf"machine \S{{1,256}} login \S{{1,256}} password {_WORD}"),
    ("sig", r"sig(?:(?<=[?&]sig)|(?<=[?&-]sig)nature)=([\w%+/=-]{16,})"),
)

#: Every secret name has one of these in it.
_STEMS = ("pass", "pwd", "_pw", "secret", "token", "key", "cred", "auth", "_pat", "jwt")
_LONGEST_NAME = 64
_NAME_END = r"[\w-]{0,24}+(?=[\\\"':=>\]\t ])"
_LINK = (
    rf"(?:{_QUOTE}\]?)?[ \t]{{0,24}}(?::=|=>|\?=|=(?!=)|:(?!:)(?: ?(?:str|string) =)?)[ \t]{{0,24}}"
    rf"|{_QUOTE} value=|(?P<tag>>)|(?P<flag> |{_QUOTE}, ?)"
)
_QUOTED = rf"b?(?P<quote>{_QUOTE}|`)(?P<quoted>(?:(?!(?P=quote))\\{{0,16}}[^\r\n\\]){{0,{LONGEST}}})"
_NEXT_FIELD = r"[&;,][\w -]{1,40}=|[,;)\]}`]{1,8}(?![^\s\"'\\])|</"
_BARE = rf"(?P<bare>(?:(?!{_NEXT_FIELD})[^\s\"'\\]){{1,{LONGEST}}})"
_VALUE = rf"(?P<link>{_LINK})(?:{_QUOTED}|{_BARE})"

#: What stands where a secret would: a variable, a template's slot, a mask, a path, a URL, a version or a pattern.
_STAND_IN = (
    r"\$[{(]|\$[A-Za-z_]+\Z|\$[A-Z0-9_]+\Z|%[s(]|%\w+%|[{<\[(]|.*(?:\*\*\*|\.\.\.|\{\w*\}|\$\{)|[xX*.]+\Z|--?[a-z]"
    r"|(?:~|\.{0,2})/[\w.-]+/[a-z_./-]*\Z|[a-z]+://|[\^~<>=v]*\d+\.[\dx*]+(?:\.[\dx*]+|\Z)|\W+\Z"
)
_CODE = r"[!&*@]?[A-Za-z_$][\w$]*(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_$#])"
_NO_SECRET = (
    r"(?i).*(?:pass|pwd|secret|token|key|auth|cred)[a-z_ -]*\W*|(?:none|null|undefined|true|false|string|bytes|"
    r"boolean|number|object|optional|required|missing|invalid|expired|empty|cannot|expected|unknown|failed|"
    r"incorrect|redacted|hidden|default|value|example)\W*"
)


def find_by_label(text: str) -> Iterator[Secret]:
    """Yield each secret that follows its name, or has a secret's place in a URL, a header or a command."""
    # Offsets must hold for both, and this is the one letter whose lower case is longer.
    lower = text.replace("\u0130", "i").lower()
    for literal, pattern in _PLACES:
        if literal in lower and (literal != "://" or "@" in lower):
            for match in re.finditer(pattern, lower):
                if not _stands_in(text[match.start(1) : match.end(1)]):
                    yield Secret(match.start(), *match.span(1))
    for stem in _STEMS:
        if stem in lower:
            yield from _after_names(stem, text, lower)


def _after_names(stem: str, text: str, lower: str) -> Iterator[Secret]:
    done = 0
    for index in occurrences(stem, lower):
        rest = re.compile(_NAME_END).match(text, index + len(stem))
        if index < done or not rest:
            continue
        before = text[max(index - _LONGEST_NAME, 0) : index]
        start = index - len(before) + _name_start(before)
        name = text[start : rest.end()]
        if name in ("key", "Key") and lower.endswith(("api ", "access ", "secret "), 0, start):
            name = "api key"
        if not (is_secret_name(name) or may_be_secret_key(name) or name.lower() in ("pwd", "pass")):
            continue
        value = re.compile(_VALUE).match(text, rest.end())
        if value:
            done = value.end()
            if _is_secret(name, text[start - 1 : start], value):
                yield Secret(start, *value.span("bare" if value["bare"] else "quoted"))
            elif len(value[0]) < 4 * _LONGEST_NAME:
                done = index  # What is no secret may have one in it, and is short enough to read again.


def _name_start(before: str) -> int:
    """Return where the name that `before` ends with begins."""
    start = len(before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"))
    if before[start - 1 : start + 1] in ("\\n", "\\r", "\\t"):
        return start + 1
    return start


def _stands_in(value: str) -> bool:
    return re.match(_STAND_IN, value[:200]) is not None


def _is_secret(name: str, lead: str, match: re.Match[str]) -> bool:
    """Whether the value in `match` is a secret. `lead` is the character before its `name`."""
    value = match["bare"] or match["quoted"]
    is_flag = name.startswith("--")
    if not value or _stands_in(value) or (match["tag"] and lead != "<"):
        return False
    if match["flag"] and not is_flag:
        # Only a generated value tells "token 9f2c..." from a sentence.
        return match["link"] == " " and is_secret_name(name) and _is_generated(value, 20) and value.isalnum()
    if match["bare"] and re.match(_CODE, value) and not _is_generated(re.split(r"[(\[]", value)[0], 20):
        return False
    # In a shell, a URL or a connection string, a bare word is a value. Elsewhere it may be a variable or a type.
    is_setting = match["link"] == "=" and (name.isupper() or lead in ("?", "&", ";"))
    is_literal = bool(match["quoted"] or match["tag"]) or is_flag or is_setting
    if is_password_name(name) or (is_secret_name(name) and name.lower().endswith("secret")):
        return _is_password(value, is_literal, match)
    if not is_secret_name(name):
        return _is_generated(value, 16)
    return _is_generated(value, 6) or (is_literal and _is_made_up_token(name, value))


def _is_generated(value: str, shortest: int) -> bool:
    return len(value) >= shortest and " " not in value and looks_generated(value)


def _is_made_up_token(name: str, value: str) -> bool:
    """Whether a value that a person may have typed is a token. A lexer's, such as INT32, is not."""
    if not re.fullmatch(r"(?=.*[a-z])(?=.*\d)[\w.+/=-]+", value):
        return False
    return name.lower() != "token" or len(value) >= 12 or not value.islower()


def _is_password(value: str, is_literal: bool, match: re.Match[str]) -> bool:
    if _is_generated(value, 6):
        return True
    if re.fullmatch(_NO_SECRET, value[:200]):
        return False
    if is_literal:
        is_sentence = " " in value and re.match(r"[A-Z][a-z]* |.*[.:?!] ?\Z", value[:200])
        is_in_sentence = match["flag"] == " " and value.isalpha() and (len(value) < 6 or value.isupper())
        return not (is_sentence or is_in_sentence) and (len(value) >= 4 or not value.isalpha())
    if re.search(r"[0-9]|\w[!@#$%^&*]", value):
        return len(value) >= 3 and "_" not in value
    # A plain word counts where a settings file or a log would have it, and not in a list of arguments or a sentence.
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\r", "\n")
    is_word = len(value) >= 6 and value.islower() and value.replace("-", "").isalpha()
    return is_word and (ends_line or (match["link"] == "=" and match.string[match.end()] in " &"))
