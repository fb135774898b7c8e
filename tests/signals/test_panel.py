"""Real commands, and a real endpoint on loopback."""

import json
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_output_economy.settings import Settings
from pytest_output_economy.signals.panel import Panel
from pytest_output_economy.signals.quiz import Quiz

QUIZ = Quiz("pay", "@e3 Pay", "Pay.", expect=("press @e3",))
KEY = "test-key-0123456789"


def python(code):
    return {"command": [sys.executable, "-Sc", code]}


def completion(text):
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}


@pytest.fixture
def score(tmp_path):
    def score(model, quiz=QUIZ, processes=1, **signals):
        settings = Settings(tmp_path, table={"models": {"m": model}, "signals": signals})
        (result,) = Panel(settings, processes).answer([quiz])
        return result.scores[0]

    return score


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.model = {"url": f"http://127.0.0.1:{self.server_port}/v1", "model": "small"}
        self.requests = []
        self.respond = lambda: (200, completion("press @e3"))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, request))
        status, body = self.server.respond()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_command_gets_the_prompt_and_each_repeat_is_scored(score):
    model = python(
        "import os, sys; assert '@e3 Pay' in sys.stdin.read()\n"
        "print(['press @e3', 'snapshot', 'press @e4', 'press @e3', ''][int(os.environ['OUTPUT_ECONOMY_REPEAT'])])"
    )
    got = score(model, repeats=5)
    assert (got.passed, got.observed, got.wrong, got.unavailable) == (2, 1, 1, 1)
    assert (got.miss, got.why) == ("snapshot", "its reply was empty")


@pytest.mark.parametrize(
    ("model", "signals", "why"),
    [
        (python("import sys; print('press @e3'); sys.exit('out of memory')"), {}, "exit code 1: out of memory"),
        (python("import time; time.sleep(60)"), {"timeout": 0.1}, "did not finish in 0.1 s"),
        ({"command": ["no-such-model"]}, {}, "it is not on PATH"),
    ],
)
def test_a_command_that_cannot_answer_is_unavailable(score, model, signals, why):
    got = score(model, **signals)
    assert (got.answered, got.unavailable) == (0, 1)
    assert why in got.why


def test_the_total_timeout_covers_every_quiz_of_a_run(tmp_path):
    table = {"models": {"m": python("import time; time.sleep(60)")}, "signals": {"total-timeout": 0.1}}
    panel = Panel(Settings(tmp_path, table=table))
    panel.answer([QUIZ])
    assert panel.answer([QUIZ])[0].scores[0].why == "not asked: the total-timeout of 0.1 s has passed"


def test_an_endpoint_gets_the_prompt_the_options_and_its_own_key(score, endpoint, monkeypatch):
    monkeypatch.setenv("SMALL", KEY + "\n")
    assert score(endpoint.model | {"key_env": "SMALL", "options": {"temperature": 0}}).passed == 1
    ((path, headers, request),) = endpoint.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert request == {"model": "small", "messages": [{"role": "user", "content": QUIZ.prompt}], "temperature": 0}


def test_an_endpoint_gets_nothing_that_was_set_for_another(score, endpoint, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: {KEY}")
    assert score(endpoint.model).passed == 1
    assert KEY not in str(endpoint.requests[0][1])


@pytest.mark.parametrize(
    ("status", "body", "why"),
    [
        (401, {"error": {"message": f"Bad key {KEY[:12]}..."}}, "HTTP 401: the key was refused"),
        (404, {"error": f"No model for {KEY}"}, "HTTP 404: No model for <key>"),
        (200, {"choices": []}, "no chat completion came back (IndexError)"),
        (200, completion(None), "its reply was empty"),
    ],
)
def test_an_endpoint_that_cannot_answer_is_unavailable(score, endpoint, monkeypatch, status, body, why):
    monkeypatch.setenv("SMALL", KEY)
    endpoint.respond = lambda: (status, body)
    got = score(endpoint.model | {"key_env": "SMALL"})
    assert (got.answered, got.why) == (0, why)


def test_an_endpoint_is_not_called_without_its_key(score, endpoint):
    assert "key_env names is not set" in score(endpoint.model | {"key_env": "UNSET_FOR_THIS_TEST"}).why
    assert endpoint.requests == []


def test_an_endpoint_that_hangs_is_given_up(score, endpoint):
    released = threading.Event()
    endpoint.respond = lambda: released.wait() and (200, {})
    try:
        assert score(endpoint.model, timeout=0.2).why == "no reply in 0.2 s"
    finally:
        released.set()


def test_a_key_in_a_reply_is_neither_reported_nor_stored(score, tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR_API_KEY", KEY)
    assert score(python("import os; print('using', os.environ['VENDOR_API_KEY'])")).miss == "using <key>"
    assert [path.read_text().strip() for path in tmp_path.rglob("*.txt")] == ["using <key>"]


def test_replies_are_cached_by_model_and_prompt(score, tmp_path):
    model = python("open('calls', 'a').write('.'); print('press @e3')")

    def calls(*arguments, **options):
        assert score(*arguments, **options).passed == options.get("repeats", 1)
        return len((tmp_path / "calls").read_text())

    assert [calls(model), calls(model), calls(model, repeats=2), calls(model, cache=False)] == [1, 1, 2, 3]
    assert calls(model, Quiz("pay", "@e3 Pay now", "Pay.", QUIZ.expect)) == 4
    assert calls({"command": [*model["command"], "--larger"]}) == 5


def test_a_command_whose_script_was_edited_is_asked_again(score, tmp_path):
    for reply, passed in (("snapshot", 0), ("press @e3", 1)):
        (tmp_path / "model.py").write_text(f"print({reply!r})")
        assert score({"command": [sys.executable, "-S", "model.py"]}).passed == passed


def test_a_failure_is_not_cached(score, tmp_path):
    model = python("print(open('reply').read())")
    assert score(model).unavailable == 1
    (tmp_path / "reply").write_text("press @e3")
    assert score(model).passed == 1


def test_processes_share_the_limit_on_calls_at_once(score, endpoint):
    pair, slots, crowded = threading.Barrier(2, timeout=30), threading.Semaphore(2), []

    def respond():
        crowded.append(not slots.acquire(blocking=False))
        pair.wait()
        threading.Event().wait(0.1)
        slots.release()
        return 200, completion("press @e3")

    endpoint.respond = respond
    assert score(endpoint.model, processes=2, concurrency=4, repeats=4).passed == 4
    assert not any(crowded)
