"""Put quizzes to every model that the settings name, within the limits on calls at once and on time."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import monotonic

import msgspec

from ..errors import InputError
from ..files import STATE_FOLDER, read_text, state_folder, write_atomically
from ..settings import Settings
from .models import Model, Unavailable, ask
from .quiz import Quiz
from .results import QuizResult, Score

_CACHE = "replies-v1"
_EXCERPT = 200


class Panel:
    """`processes` is the number that run tests: they share the limit on calls at once."""

    def __init__(self, settings: Settings, processes: int = 1) -> None:
        options = settings.section("signals")
        self._root = settings.root
        self._models = settings.section("models")
        self._repeats = int(options.get("repeats", 1))
        self._concurrency = max(int(options.get("concurrency", 4)) // processes, 1)
        self._timeout: float = options.get("timeout", 60)
        self._total_timeout: float = options.get("total-timeout", 900)
        self._caches: bool = options.get("cache", True)
        self._spent = 0.0

    def answer(self, quizzes: Sequence[Quiz]) -> list[QuizResult]:
        start = monotonic()
        deadline = start + self._total_timeout - self._spent
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            replies = [self._ask_all(pool, quiz, deadline) for quiz in quizzes]
            return list(map(_result, quizzes, replies))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            self._spent += monotonic() - start

    def _ask_all(self, pool: ThreadPoolExecutor, quiz: Quiz, deadline: float) -> dict[str, list[Future[str]]]:
        replies = {}
        for name, model in self._models.items():
            replies[name] = [pool.submit(self._reply, model, quiz, repeat, deadline) for repeat in range(self._repeats)]
        return replies

    def _reply(self, model: Model, quiz: Quiz, repeat: int, deadline: float) -> str:
        path = self._cache_path(model, quiz.prompt, repeat)
        if self._caches:
            with suppress(InputError):
                return read_text(path)
        if (left := deadline - monotonic()) <= 0:
            raise Unavailable(f"not asked: the total-timeout of {self._total_timeout:g} s has passed")
        reply = ask(model, quiz.prompt, repeat, min(self._timeout, left), self._root)
        if self._caches:
            with suppress(InputError):  # A read-only checkout still gets its scores.
                state_folder(self._root)
                write_atomically(path, reply.encode())
        return reply

    def _cache_path(self, model: Model, prompt: str, repeat: int) -> Path:
        # A command whose script or weights have changed is another model.
        stamps = [_stamp(self._root / word) for word in model.get("command", ())]
        digest = sha256(msgspec.json.encode([model, stamps, prompt, repeat], order="sorted")).hexdigest()
        return self._root / STATE_FOLDER / _CACHE / f"{digest}.txt"


def rehearse(quiz: Quiz) -> QuizResult:
    """Return what a dry run reports."""
    return QuizResult(quiz.name, len(quiz.shown.encode()), why="a dry run", prompt=quiz.prompt)


def _stamp(path: Path) -> tuple[int, int] | None:
    """Return the size and the time of a file, or None for a word that names none."""
    with suppress(OSError, ValueError):
        if path.is_file():
            return path.stat().st_size, path.stat().st_mtime_ns
    return None


def _result(quiz: Quiz, replies: dict[str, list[Future[str]]]) -> QuizResult:
    scores = tuple(_score(quiz, model, futures) for model, futures in replies.items())
    why = "" if scores else "no model is named in the `models` setting"
    return QuizResult(quiz.name, len(quiz.shown.encode()), scores, why)


def _score(quiz: Quiz, model: str, replies: list[Future[str]]) -> Score:
    marks: Counter[str] = Counter()
    why = miss = ""
    for future in replies:
        try:
            reply = future.result()
        except Unavailable as error:
            marks["unavailable"] += 1
            why = why or str(error)
            continue
        mark = quiz.mark(reply)
        marks[mark] += 1
        if mark != "passed":
            miss = miss or reply.strip()
    return Score(model, **marks, why=why[:_EXCERPT], miss=miss[:_EXCERPT])
