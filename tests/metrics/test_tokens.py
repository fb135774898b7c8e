import json
import sys

import pytest
import tiktoken
import tiktoken.load
import tokenizers  # noqa: F401  # pytester forgets what a run imports, and an extension module loads only once.
import toktok  # noqa: F401

from pytest_output_economy import InputError, MeasureError
from pytest_output_economy.metrics.tokens import Tokenizer, load_tokenizer, report_tokenizer, tokenizer_for
from pytest_output_economy.settings import Settings

# Counted by gpt-tokenizer 4.1.2, an implementation in JavaScript that shares no code with either library.
TEXTS = [
    "hello world",
    '{"id":"ISS-7","title":"Café ✓ 日本語","tags":[],"next":null}',
    "a <|endoftext|> b",
    "  indented\n\n\tline 🙂\n",
    "550e8400-e29b-41d4-a716-446655440000",
]
REFERENCE = {"o200k_base": [2, 22, 9, 6, 18], "openai-community/gpt2": [2, 28, 9, 8, 22]}


def words(**changes):
    """A tokenizer.json in which each word, and each run of punctuation, is one token."""
    model = {"type": "WordLevel", "vocab": {"?": 0, "<end>": 1}, "unk_token": "?"}
    return json.dumps({"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": model} | changes).encode()


@pytest.fixture
def counting(project):
    project.write("words.json", words())
    project.settings('tokenizer = "words.json"')
    return project


@pytest.mark.parametrize("name", REFERENCE)
def test_counts_agree_with_another_implementation(name, tmp_path):
    try:
        tokenizer = load_tokenizer(name, tmp_path)
    except InputError as error:
        pytest.skip(str(error))
    assert [tokenizer.count(text) for text in TEXTS] == REFERENCE[name]


def test_reports_count_with_o200k_base_offline_where_caps_have_no_tokenizer(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    tokenizer = report_tokenizer(Settings(tmp_path))
    assert (tokenizer.name, [tokenizer.count(text) for text in TEXTS]) == ("o200k_base", REFERENCE["o200k_base"])
    assert tokenizer_for(Settings(tmp_path)) is None


def test_reports_count_with_the_setting_where_there_is_one(tmp_path):
    (tmp_path / "words.json").write_bytes(words())
    assert report_tokenizer(Settings(tmp_path, table={"tokenizer": "words.json"})).name == "words.json"


def test_a_tiktoken_encoding_counts_its_special_tokens_as_text(monkeypatch, tmp_path):
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"ab": 256}
    encoding = tiktoken.Encoding("tiny", pat_str=r".+", mergeable_ranks=ranks, special_tokens={"<end>": 257})
    monkeypatch.setitem(tiktoken.registry.ENCODINGS, "p50k_base", encoding)
    tokenizer = tokenizer_for(Settings(tmp_path, table={"tokenizer": "p50k_base"}))
    assert (tokenizer.name, tokenizer.count("ababé<end>")) == ("p50k_base", 2 + 2 + 5)


@pytest.mark.parametrize(
    "changes",
    [
        {"truncation": {"max_length": 2, "direction": "Right", "strategy": "LongestFirst", "stride": 0}},
        {"padding": {"strategy": {"Fixed": 64}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "?"}},
        {"post_processor": {"type": "BertProcessing", "sep": ["<end>", 1], "cls": ["<end>", 1]}},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_what_a_file_does_for_its_model_is_not_counted(changes, tmp_path):
    (tmp_path / "words.json").write_bytes(b"\xef\xbb\xbf" + words(**changes))
    assert load_tokenizer("words.json", tmp_path).count("one two three four") == 4


def test_a_failed_download_is_a_clear_error_and_is_tried_once(monkeypatch, tmp_path):
    attempts = []

    def offline(address):
        attempts.append(address)
        raise ConnectionError

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(tiktoken.load, "read_file", offline)
    for _ in range(2):
        with pytest.raises(InputError, match=r"'r50k_base'.*could not be downloaded.*TIKTOKEN_CACHE_DIR"):
            load_tokenizer("r50k_base", tmp_path)
    assert len(attempts) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("o200k", "Did you mean 'o200k_base'"),
        ("absent.json", "cannot be read"),
        ("other.json", "not a tokenizer.json"),
        ("not/a/model name", "could not be downloaded from Hugging Face"),
    ],
)
def test_a_name_that_gives_no_tokenizer_says_why(name, message, tmp_path):
    (tmp_path / "other.json").write_text("[1]")
    with pytest.raises(InputError, match=message):
        load_tokenizer(name, tmp_path)


def test_a_missing_library_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    monkeypatch.setitem(sys.modules, "toktok", None)
    assert report_tokenizer(Settings(tmp_path)) is None
    with pytest.raises(InputError, match=r"tiktoken is not installed.*\[tokens\]"):
        load_tokenizer("o200k_base", tmp_path)


def test_a_panic_in_the_library_fails_one_test_and_not_the_run():
    def panic(text):
        raise BaseException("stack overflow")

    with pytest.raises(MeasureError, match="tiny cannot count this text: stack overflow"):
        Tokenizer("tiny", panic).count(" ")


def test_a_token_cap_is_exact_and_names_the_tokenizer(counting):
    counting.surface("page", "one two three", max_tokens=3)
    counting.pytest().passes()
    counting.surface("page", "one two three", max_tokens=2)
    counting.pytest().fails("page: 3 words.json tokens is over the cap of 2 (max_tokens)")


def test_tokens_reach_the_results_and_stay_out_of_the_baseline(counting):
    counting.surface("page", "one two three")
    counting.update("--output-economy-results=results.json").passes()
    assert json.loads(counting.read("results.json"))["records"][0]["extras"] == {"tokens": 3, "tokenizer": "words.json"}
    counting.settings("")
    counting.check().passes()


def test_a_tokenizer_that_cannot_be_loaded_fails_the_test(project):
    project.settings('tokenizer = "absent.json"')
    project.surface("page", "text")
    project.pytest().fails("page: tokenizer 'absent.json'", "cannot be read")


def test_the_command_counts_with_the_setting_or_its_option(counting):
    counting.cli("measure", "-", stdin="one two").passes("2 words.json tokens")
    counting.write("docs/other.json", words())
    data = counting.at(counting.root / "docs").cli("measure", "-", "--tokenizer=other.json", "--json", stdin="a").json
    assert (data["tokens"], data["tokenizer"]) == (1, "other.json")
