import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy.levers.compaction.masking import mask_stream

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq9" * 12
KEY = "-----BEGIN RSA PRIV" + "ATE KEY-----\n" + f"{BODY * 2}\n" * 3 + "Zq9==\n-----END RSA PRIVATE KEY-----"
LEAKS = [
    *(f"got {prefix}{BODY} back" for prefix in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-", "xoxb-", "npm_")),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    "DB_PASSWORD=Zq9",
    "password: Zq9",
    "password = 'two Zq9 words'",
    'client_secret: "a\\"Zq9"',
    "{'api_key': 'Zq9', 'user': 'ada'}",
    '{"accessToken":"Zq9"}',
    '{"token": "Zq9"}',
    "token: Zq9Zq9",
    f"Invalid token: {BODY}",
    "X-Api-Key: Zq9Zq9",
    "AWS_SECRET_ACCESS_KEY=a/Zq9+b",
    "GET /a?token=Zq9&page=2",
    "mysql --password Zq9",
    "['deploy', '--api-key', 'Zq9Zq9']",
    "Authorization: Basic Zq9=",
    "curl -H 'authorization: Bearer Zq9'",
    "Cookie: theme=dark; sid=Zq9",
    "postgres://ada:p@Zq9@db/shop",
    "password=\x1b[1mZq\x1b[0m9",
    KEY,
    KEY.replace("\n", "\nE    "),
    KEY[:200],
]


def masked(*chunks, **environment):
    return b"".join(mask_stream([chunk.encode() for chunk in chunks], environment)).decode()


@pytest.mark.parametrize("leak", LEAKS, ids=range(len(LEAKS)))
def test_a_secret_is_masked_wherever_a_read_splits_it(leak):
    text = f"before\n{leak}\nafter\n"
    whole = masked(text)
    assert "Zq" not in whole
    assert whole.startswith("before\n")
    assert whole.endswith("after\n")
    assert masked(*text) == whole


@pytest.mark.parametrize("leak", [leak for leak in LEAKS if "\x1b" not in leak], ids=lambda leak: LEAKS.index(leak))
def test_a_secret_is_masked_when_quoted_in_json(leak):
    once = json.dumps({"log": leak})
    assert "Zq" not in masked(once)
    assert "Zq" not in masked(json.dumps({"body": once}))


def test_only_the_secret_goes():
    assert masked('{"password": "a b c", "user": "ada"}') == '{"password": "***", "user": "ada"}'
    assert masked("GET /a?token=abcdef&page=2") == "GET /a?token=***&page=2"
    assert masked("key AKIA" + "A7" * 8 + " denied") == "key *** denied"


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: x",
        "Unexpected token: someIdentifier",
        "Unexpected token: '}'",
        "InvalidToken: Signature has expired",
        "invalid password: too short",
        "def login(password: str, token: bytes) -> None:",
        "token = get_token(user)",
        "assert token == 'abc'",
        "password=None",
        "max_tokens=4096 key=value sort_key: name",
        "KeyError: 'api_key'",
        "test auth::token::parses ... FAILED",
        "--- FAIL: TestToken (0.00s)",
        "tests/test_token.py:12: AssertionError",
        "the password is wrong",
        "Bearer authentication failed",
        "http://localhost:8000/@ada",
        "task-0123456789abcdefghijklmn",
        "-----BEGIN PRIVATE KEY----- was expected\nerror: bad file\n",
    ],
)
def test_what_is_no_secret_is_left_alone(text):
    assert masked(text) == text


def test_the_environments_secrets_are_masked_in_any_quoting():
    secret = 'é/"correct\\horse'
    text = f"{secret} {json.dumps(secret)} {secret!r} %C3%A9%2F%22correct%5Chorse /home/ada"
    assert masked(text, DEPLOY_TOKEN=secret, HOME="/home/ada") == "*** \"***\" '***' *** /home/ada"


def test_secrets_are_masked_all_along_an_endless_line():
    line = f"{'.' * 61} password={BODY} " * 6_000
    chunks = [line[start : start + 65_521] for start in range(0, len(line), 65_521)]
    pieces = list(mask_stream(map(str.encode, chunks), {}))
    assert len(pieces) > 2
    assert b"".join(pieces).decode() == line.replace(BODY, "***")


@given(st.lists(st.sampled_from([*"\"'\\ =:\n\r&", "a", "token", "password", "\x1b[1m", "://", "@", BODY, KEY])))
def test_masking_never_adds_bytes_or_depends_on_the_reads(parts):
    text = "".join(parts)
    assert len(masked(text)) <= len(text)
    assert masked(*parts) == masked(text)
