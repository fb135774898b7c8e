import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import wording
from pytest_output_economy.levers.compaction.masking import mask_stream
from pytest_output_economy.secrets import (
    environment,
    has_secret,
    is_secret_name,
    mask,
    mask_name,
    treat_as_secret,
    with_env_placeholders,
)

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
    f"SECRET_KEY_BASE={BODY}",
    f"stripe_key = '{BODY}'",
    f"MAIL=SG.{BODY}.{BODY}",
    f"https://{BODY}@git.invalid/a",
    f"https://store.invalid/a?sv=1&sig={BODY}",
    f"Incorrect API key: {BODY}",
    f"Bad token {BODY}",
    "API_TOKEN=Zqplain",
    "DB_PASSWORD=Zqsecret",
    "curl -s -u admin:Zq9pw https://a.invalid",
    "mysql -u root -pZq9pw app",
    "<password>Zq9pw</password>",
    '<add key="Password" value="Zq9pw" />',
    "Server=x;User Id=sa;Pwd=Zq9pw;",
    "machine a.invalid login ada password Zq9pw",
    "env['DB_PASSWORD'] = 'Zq9pw'",
    "VAULT_CLIENT_TOKEN=Zq9Zq9",
    "API_KEY=-aZq9Zq9",
    "Connect-Server -User ada -Password Zq9pw",
    f"Authorization: SSWS {BODY}",
    f"Bearer: {BODY}",
    f"Access Token      {BODY}",
    f"getenv('STRIPE_KEY', '{BODY}')",
    f"got {BODY}{BODY[:16]}JQQJ9{BODY[:27]} back",
    "\u0130\u0130\u0130 password=Zq9",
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
        "assert {'token': 'IDENT'} == {'token': 'INT32'}",
        '"pbkdf2-password": "1.2.1", "registry-auth-token": "^5.0.2",',
        "self.password = password",
        "login(user=user, password=hashed)",
        "const password = await prompt();",
        "password: SecretStr",
        "private_key: Ed25519PrivateKey",
        "second_pass = result",
        ":param secret: Name of the secret",
        '"password": "Enter your password"',
        "--password TEXT  the password",
        "--password    Prompts for one",
        "-password changed",
        f"ClientToken={BODY}",
        "PASSWORD=$DB_PASSWORD TOKEN={env:TOKEN} api_key=<yours>",
        "PWD=/home/ada SSH_KEY=~/.ssh/id_rsa",
        f"page_token={BODY} cache_key={BODY}",
        "mysql --port 3306 -P3306",
        "npm_config_registry_timeout sk-learn-compatible-estimators",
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


def test_bytes_that_are_not_utf8_pass_through():
    assert b"".join(mask_stream([b"\xff\xc3", b"\xa9 password=Zq9\n\xc3"], {})) == b"\xff\xc3\xa9 password=***\n\xc3"


@pytest.mark.parametrize("leak", [leak for leak in LEAKS if "\x1b" not in leak], ids=lambda leak: LEAKS.index(leak))
def test_every_way_of_printing_masks(leak):
    assert has_secret(leak)
    assert "Zq" not in wording.escape_controls(leak)
    assert mask(mask(leak)) == mask(leak)
    document = wording.escape_json_controls(json.dumps({leak: [leak, 1]}))
    assert json.loads(document) == {mask(leak): [mask(leak), 1]}


@pytest.mark.parametrize("width", range(4, 60, 5))
def test_a_cut_through_a_secret_shows_none_of_it(monkeypatch, width):
    monkeypatch.setenv("API_TOKEN", BODY)
    text = f"got {BODY} and then {BODY} too"
    cuts = [wording.clip(text, width), wording.whole_words(text, width), wording.quote_ends(text, width)]
    assert not set("Zq9") & set("".join([*cuts, wording.around(text, width, 7, 7), wording.listing([text * 2])]))


def test_json_is_masked_by_its_keys_and_keeps_its_other_values():
    document = '{"api_key": "Zq9Zq9", "password": 12345678, "token": "IDENT", "a": "\\u00e9"}'
    assert wording.escape_json_controls(document) == document.replace("Zq9Zq9", "***")


@given(st.recursive(st.sampled_from([*LEAKS, "password", '\\"', "a://b:", "@"]), lambda inner: st.lists(inner)))
def test_masked_json_is_json(value):
    assert isinstance(json.loads(wording.escape_json_controls(json.dumps({"password": value}))), dict)


def test_a_page_is_masked_before_it_is_escaped(project):
    project.write("CLAUDE.md", "@password='Zq9&pw'.md\n")
    page = project.cli("context", "--format", "html").passes("password=&#39;***&#39;.md")
    assert "Zq9" not in page.text


@pytest.mark.parametrize(
    "name",
    ["api_key", "--token", "Authorization", "X-Api-Key", "SECRET_KEY_BASE", "PGPASSWORD", "accessToken", "GH_PAT"],
)
def test_a_secret_name(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    ["max_tokens", "page_token", "nextPageToken", "sort_key", "SORT_KEY", "key", "PWD", "--no-password", "author"],
)
def test_a_plain_name(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize("value", ["postgres", "password", "access_token", "true", "/home/ada/.ssh/id_rsa"])
def test_an_ordinary_value_of_a_secret_variable_is_left_alone(monkeypatch, value):
    monkeypatch.setenv("DB_SECRET", value)
    assert mask(f"no {value} here") == f"no {value} here"
    assert mask_name(value) == value


@pytest.mark.parametrize("value", [BODY, f"ghp_{BODY}", "correct-horse-battery"])
def test_a_name_is_masked_alike_whatever_the_secret(monkeypatch, value):
    monkeypatch.setenv("API_TOKEN", value)
    assert mask_name(value) == "***"


def test_a_secret_becomes_the_placeholder_of_its_variable(monkeypatch):
    monkeypatch.setenv("API_TOKEN", "a/b+Zq9 cdef")
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    assert with_env_placeholders("a/b+Zq9 cdef ?t=a%2Fb%2BZq9%20cdef") == "{env:API_TOKEN} ?t={env:API_TOKEN}"
    assert with_env_placeholders("postgres://postgres:postgres@db") == "postgres://postgres:{env:DB_PASSWORD}@db"


def test_a_variable_that_a_project_reads_is_secret_if_it_looks_generated(monkeypatch):
    monkeypatch.setattr(environment, "_declared", set())
    monkeypatch.setenv("TRACKER", BODY)
    monkeypatch.setenv("REGION", "eu-central-1")
    assert mask(BODY) == BODY
    treat_as_secret("TRACKER")
    treat_as_secret("REGION")
    assert mask(f"{BODY} in eu-central-1") == "*** in eu-central-1"


def test_machines_with_different_secrets_measure_alike(project):
    source = """
        import os

        def test_it(output_economy):
            token = os.environ["API_TOKEN"]
            output_economy.check("page", {"by_token": {token: 1}, "echo": token})
    """
    project.write("test_it.py", source)
    project.update(env={"API_TOKEN": BODY}).passes()
    assert project.baseline["page"]["bytes"] == len('{"by_token":{"":1},"echo":""}') + 2 * len(BODY)
    project.commit()
    project.check(env={"API_TOKEN": "Xw7" * 12}).passes()
