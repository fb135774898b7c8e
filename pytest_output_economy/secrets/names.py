"""Which names of variables, flags, headers and keys say that their value is secret."""

import re
from functools import lru_cache

_PASSWORDS = ("password", "passwd", "passphrase")
_SECRETS = ("secret", "apikey", "accesskey", "secretkey", "privatekey", "credential", "credentials")
_SECRET_WORDS = frozenset({"authorization", "auth", "bearer", "cookie", "creds", "jwt"})
#: Secret only after another word: PWD is the working directory, and MYSQL_PWD is not.
_ABBREVIATIONS = frozenset({"pwd", "pass", "pw", "pat"})
#: These may follow the word that matters, as in SECRET_KEY_BASE.
_ENDINGS = frozenset({"base", "value", "b64", "base64", "hex", "prod", "production", "staging", "dev"})


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SECRET_KEYS = _words(
    "access account admin api app application auth client consumer deploy encryption hmac license master private "
    "secret service shared signing subscription"
)
_PLAIN_KEYS = _words(
    "cache column dedup foreign gpg group hash host idempotency index issue lookup map meta object order parent "
    "partition primary project pub public publishable range registry routing row s3 shard site sort storage unique"
)
_PLAIN_TOKENS = _words(
    "after before bos cancel cancellation change continuation current cursor end eos first idempotency last "
    "marker max next pad page pagination paging per prev previous progress resume start stop sync unk"
)
_PLAIN_PASSES = _words("all compiler first last multi must next one render second should single test tests third two")
#: A name that starts so holds a switch, as in --no-password or use_auth.
_SWITCHES = _words("allow ask disable enable has hide include is needs no prompt require requires show skip use with")


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a variable, flag, header or key of this name holds a secret: `api_key` does, and `sort_key` does not."""
    before, last = _last_words(name)
    if last == "key":
        # Most variables that end so are a service's key, and most arguments are not.
        return before in _SECRET_KEYS or (name.isupper() and may_be_secret_key(name))
    if last.endswith("token"):
        if before == "client":
            return name.isupper()  # AWS's ClientToken only tells one request from another.
        return before not in _PLAIN_TOKENS and last.removesuffix("token") not in _PLAIN_TOKENS
    if last in _ABBREVIATIONS:
        return bool(before) and before not in _PLAIN_PASSES
    return last in _SECRET_WORDS or last.endswith(_PASSWORDS + _SECRETS)


def may_be_secret_key(name: str) -> bool:
    """Whether `name` is like `stripe_key`, which only its value can tell from `issue_key`."""
    before, last = _last_words(name)
    return last == "key" and bool(before) and before not in _PLAIN_KEYS


def is_password_name(name: str) -> bool:
    """Whether a person may have chosen the value of `name`, so that it can be any word."""
    last = _last_words(name)[1]
    if last in ("pass", "pw", "pwd"):
        return is_secret_name(name) or name == "Pwd"  # As connection strings spell it.
    return last.endswith(_PASSWORDS)


@lru_cache(maxsize=4096)
def _last_words(name: str) -> tuple[str, str]:
    """Return the word that says what `name` holds, after the word before it. Either may be empty."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]", " ", name)
    words = spaced.lower().split()
    while words and (words[-1] in _ENDINGS or words[-1].isdigit()):
        words.pop()
    if not words or words[0] in _SWITCHES:
        return "", ""
    before, last = ["", *words][-2:]
    return before, last.rstrip("0123456789")
