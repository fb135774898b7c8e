"""Find the secrets that only their place gives away: after a name such as `password`, or in a URL or a header.

Source code has the same names before values that are no secret, so the value has a say too.
"""

import re
from collections.abc import Iterable, Iterator

from .forms import LONGEST, Secret
from .looks import looks_generated
from .names import is_password_name, is_secret_name, may_be_secret_key

# A quote has backslashes before it where JSON is quoted in JSON.
_QUOTE = r"\\{0,7}[\"']"
_NEXT_WORD = rf"(?:[ =]|{_QUOTE}, ?)(?:{_QUOTE})?"
_WORD = r"([^\s\"'\\]{1,256})"
_NO_PROSE = r"(?![a-z]{1,7}(?:[\s\"'\\,.)]|\Z))"

#: Each pattern is searched for in lower case, if the text has the literal before it. Its group is the secret.
_PLACES = (
    ("@", r"://[^\s/:@\"'<\[]{0,128}:([^\s/\"']{1,256})@"),
    ("@", r"://((?=[a-z]*\d)[a-z0-9]{20,256})(?::|:x-oauth-basic)?@"),
    ("bearer ", r"bearer ((?=[a-z._~+/-]{0,19}\d|[a-z]{20})[\w.~+/=-]{8,})"),
    (
        "authorization",
        rf"authorization(?:{_QUOTE})? ?[:=] ?b?(?:{_QUOTE})?(?:basic|bearer|token|apikey) {_NO_PROSE}{_WORD}",
    ),
    ("authorization", rf"authorization(?:{_QUOTE})?: ?(?:{_QUOTE})?[a-z-]{{2,20}} ((?=[a-z_-]*\d)[\w.+/=-]{{20,}})"),
    ("cookie", rf"cookie(?:{_QUOTE})?: ?(?:{_QUOTE})?([\w.-]{{1,64}}=[^\r\n\"'\\]+)"),
    ("_session=", r"_session=((?=[a-z]*\d)[\w%-]{24,})"),
    ("sig", r"sig(?:(?<=[?&]sig)|(?<=[?&-]sig)nature)=([\w%+/=-]{16,})"),
)

#: The same, for commands and .netrc, where case matters: -p is a password to mysql, and -P a port.
_COMMANDS = (
    ("curl", rf"curl\b[^\n]{{0,500}}?[ \"'](?:-u|--user)(?:{_NEXT_WORD})?[^\s:\"']{{0,128}}:{_WORD}"),
    ("mysql", rf"mysql(?:dump|admin)?[ \"'][^\n|;&]{{0,200}}?(?<=[ \"'])-p{_WORD}"),
    ("sshpass", rf"sshpass{_NEXT_WORD}-p(?:{_NEXT_WORD})?{_WORD}"),
    ("docker login", rf"docker login [^\n|;&]{{0,200}}?(?<= )-p{_NEXT_WORD}{_WORD}"),
    ("redis-cli", rf"redis-cli [^\n|;&]{{0,200}}?(?<= )-a{_NEXT_WORD}{_WORD}"),
    ("machine ", rf"machine \S{{1,256}}\s{{1,16}}login \S{{1,256}}\s{{1,16}}password {_WORD}"),
)

#: Every secret name has one of these in it.
_STEMS = ("pass", "pwd", "_pw", "secret", "token", "key", "cred", "auth", "_pat", "jwt", "bearer")
_LONGEST_NAME = 64
_NAME_END = r"[\w-]{0,24}+(?=[\\\"':=>\]\t ])"
_LINK = (
    rf"(?:{_QUOTE}\]?)?[ \t]{{0,24}}(?::=|=>|\?=|=(?!=)|:(?!:)(?: ?(?:str|string) =)?)[ \t]{{0,24}}"
    rf"|{_QUOTE} value=|(?P<tag>>)|(?P<flag> {{1,24}}|{_QUOTE}, ?)"
)
_QUOTED = rf"b?(?P<quote>{_QUOTE}|`)(?P<quoted>(?:(?!(?P=quote))\\{{0,16}}[^\r\n\\]){{0,{LONGEST}}})"
_NEXT_FIELD = r"[&;,][\w -]{1,40}=|[,;)\]}`]{1,8}(?![^\s\"'\\])|</"
_BARE = rf"(?P<bare>(?:(?!{_NEXT_FIELD})[^\s\"'\\]){{1,{LONGEST}}})"
_VALUE = rf"(?P<link>{_LINK})(?:{_QUOTED}|{_BARE})"

#: What stands where a secret would: a variable, a template's slot, a mask, a path, a URL, a version or a pattern.
_STAND_IN = (
    r"\$[{(]|\$[A-Za-z_]+\Z|\$[A-Z0-9_]+\Z|%[s(]|%\w+%|[{<\[(]|.*(?:\*\*\*|\\\*|\.\.\.|\{\w*\}|\$\{)|[xX*.]+\Z|--?[a-z][a-z-]*(?![\w-])"
    r"|(?:~|\.{0,2})/[\w.-]+/[a-z_./-]*\Z|[a-z]+://|[\^~<>=v]*\d+\.[\dx*]+(?:\.[\dx*]+|\Z)|\W+\Z|#[0-9a-fA-F]{6}\Z|[A-Z]+(?:_[A-Z]+)+\Z"
)
_CODE = r"[!&*@]?[A-Za-z_$][\w$]*(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_$#])"
#: A variable, a field's name or a prompt, such as `user_password` or `Enter a password`.
_ABOUT_SECRETS = r"(?i)[a-z_ -]*(?:pass|pwd|secret|token|key|auth|cred)[a-z_ -]*\W*"
_NO_SECRET = (
    r"(?i)(?:password|passwd|passphrase|secret|token|none|null|undefined|true|false|string|bytes|"
    r"boolean|number|object|optional|required|missing|invalid|expired|empty|cannot|expected|unknown|failed|"
    r"incorrect|redacted|hidden|default|value|example|options?|flags?|arguments?|requires)\W*"
)


def find_by_label(text: str) -> Iterator[Secret]:
    """Yield each secret that follows its name, or has a secret's place in a URL, a header or a command."""
    # Offsets must hold for both, and this is the one letter whose lower case is longer.
    lower = text.replace("\u0130", "i").lower()
    yield from _in_places(_PLACES, lower, text)
    yield from _in_places(_COMMANDS, text, text)
    for stem in _STEMS:
        if stem in lower:
            yield from _after_names(stem, text, lower)


def _in_places(places: Iterable[tuple[str, str]], searched: str, text: str) -> Iterator[Secret]:
    for literal, pattern in places:
        if literal in searched:
            for match in re.finditer(pattern, searched):
                if not _stands_in(text[match.start(1) : match.end(1)]):
                    yield Secret(match.start(), *match.span(1))


def _after_names(stem: str, text: str, lower: str) -> Iterator[Secret]:
    done = 0
    for rest in re.finditer(stem + _NAME_END, lower):
        index = rest.start()
        if index < done:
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
    # After a wider gap, a flag is in a page of help. PowerShell's and Go's flags have one dash.
    is_flag = (name.startswith("--") or (name.startswith("-") and lead == " ")) and "  " not in match["link"]
    if not value or _stands_in(value) or (match["tag"] and lead != "<"):
        return False
    if match["flag"] and not is_flag:
        # Only a generated value tells "token 9f2c..." from a sentence, and getenv("TOKEN", "9f2c...") from a list.
        is_whole = bool(match["quoted"]) or (is_secret_name(name) and value.isalnum())
        return is_whole and _is_generated(value, 20)
    if match["bare"] and _is_code(name, value):
        return False
    # In a shell, a URL or a connection string, a bare word is a value. Elsewhere it may be a variable or a type.
    is_setting = match["link"] == "=" and (name.isupper() or lead in ("?", "&", ";"))
    is_literal = bool(match["quoted"] or match["tag"]) or is_flag or is_setting
    if not is_secret_name(name) and not is_password_name(name):
        return _is_generated(value, 16)
    if is_password_name(name) or name.lower().endswith("secret"):
        return _is_password(value, is_literal, match)
    if match["link"] == "=" and (is_setting or is_flag) and len(value) >= 6:
        return _is_password(value, is_literal, match)
    return _is_generated(value, 6) or (is_literal and _is_made_up_token(name, value))


def _is_code(name: str, value: str) -> bool:
    """Whether a bare value is an expression or a type. A token may have dots in it too."""
    if re.match(r"[\w.]*[a-z](?:Key|Token|Secret)\W*\Z", value[:200]):
        return True
    if name.isupper() and not re.search(r"[(\[]", value) and _is_generated(value, 8):
        return False
    return re.match(_CODE, value) is not None and not _is_generated(re.split(r"[(\[]", value)[0], 20)


def _is_generated(value: str, shortest: int) -> bool:
    return len(value) >= shortest and " " not in value and looks_generated(value)


def _is_made_up_token(name: str, value: str) -> bool:
    """Whether a value that a person may have typed is a token. A lexer's, such as INT32, is not."""
    if not re.fullmatch(r"(?=.*[a-z])(?=.*\d)[\w.+/=-]+", value):
        return False
    shortest = 12 if name.lower() == "token" else 6
    return len(value) >= shortest or not value.islower()


def _is_prose(value: str, match: re.Match[str]) -> bool:
    """Whether a literal is a sentence, or a word of the help that follows a flag."""
    if " " in value:
        return re.match(r"[A-Z ,]|.*[.:?!] ?\Z", value[:200]) is not None
    if match["flag"] == " ":
        return value.isalpha() and (len(value) < 6 or value.isupper())
    return value.isalpha() and len(value) < 4


def _is_password(value: str, is_literal: bool, match: re.Match[str]) -> bool:
    if _is_generated(value, 6):
        return True
    if re.fullmatch(_NO_SECRET, value[:200]):
        return False
    if re.fullmatch(_ABOUT_SECRETS, value[:200]) and (not is_literal or re.search("[_ ]|[a-z][A-Z]", value)):
        return False
    if is_literal:
        return not _is_prose(value, match)
    if re.search(r"[0-9]|\w[!@#$%^&*]", value):
        return len(value) >= 3 and "_" not in value
    # A plain word counts where a settings file or a log would have it, and not in a list of arguments or a sentence.
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\r", "\n")
    is_word = len(value) >= 6 and value.islower() and value.replace("-", "").isalpha()
    return is_word and (ends_line or (match["link"] == "=" and match.string[match.end()] in " &"))
