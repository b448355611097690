"""Python's side of the line protocol, which docs/python-plugins.md describes."""

import contextlib
import faulthandler
import io
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import TypedDict, cast

from . import _arena_functions, _arena_scorers
from ._attempt import Attempt, Setup, check_order, split_batch
from ._evaluator import Evaluator
from ._faults import PluginError, fault_of
from ._json import Json, JsonObject, to_json
from ._modules import LocalModules, Module
from ._sample import Sample
from ._schema import InvalidError, with_defaults
from ._verdict import verdict_json

_CONFIGS_KEPT = 100
Reply = dict[str, object]


class _Numbered(TypedDict):
    id: int
    sample: JsonObject
    reply: Json


class _Request(TypedDict):
    """Each type of request has some of these keys."""

    type: str
    id: int
    file: str
    modules: list[Module]
    functions: bool
    kind: str
    config: JsonObject
    secrets: dict[str, str]
    samples: list[_Numbered]
    replies: list[_Numbered]
    name: str
    role: str
    args: list[Json]


class _Plugin:
    _module: ModuleType
    _modules: LocalModules

    def __init__(self, send: Callable[[Reply], None]) -> None:
        self._send = send
        self._evaluators: dict[str, Evaluator] = {}
        self._waiting: dict[int, Attempt] = {}

    def handle(self, request: _Request) -> None:
        match request["type"]:
            case "load":
                self._answer([request["id"]], lambda: [self._load(request)])
            case "configure":
                self._answer([request["id"]], lambda: [self._configure(request)])
            case "evaluate":
                self._evaluate(request)
            case "resume":
                self._answer([request["id"]], lambda: [self._resume(request)])
            case "drop" if request["id"] in self._waiting:
                self._waiting.pop(request["id"]).drop()
            case "call":
                self._answer([request["id"]], lambda: [self._call(request)])

    def _answer(self, numbers: list[int], work: Callable[[], list[Reply]]) -> None:
        _reopen_closed_streams()
        started = time.perf_counter()
        try:
            replies = work()
        except BaseException as error:
            replies = [{"error": fault_of(error)}] * len(numbers)
        duration_ms = (time.perf_counter() - started) * 1000 / len(numbers)
        for number, reply in zip(numbers, replies, strict=True):
            self._send({"id": number, **reply, "durationMs": duration_ms})

    def _load(self, request: _Request) -> Reply:
        modules = self._modules = LocalModules(request.get("modules", []))
        if request.get("functions"):
            sys.path.insert(0, os.getcwd())
        _arena_scorers.provide_package()
        self._module = modules.import_file(Path(request["file"]))
        noted: list[Module] = [] if "modules" in request else modules.all_reachable()
        if request.get("functions"):
            names = [name for name, value in vars(self._module).items() if callable(value)]
            return {"functions": names, "modules": noted}
        evaluators = [*_evaluators_in(self._module), *_arena_scorers.scorers_in(self._module)]
        if not evaluators:
            raise PluginError(
                'declares no evaluator. Put @evaluator(…) on a function, or start the name of a helper file with "_".'
            )
        # Of two of one kind the first keeps it, here as in the server.
        self._evaluators = {each.kind: each for each in reversed(evaluators)}
        return {"evaluators": [to_json(each.declaration()) for each in evaluators], "modules": noted}

    def _configure(self, request: _Request) -> Reply:
        evaluator = self._evaluators[request["kind"]]
        try:
            config = evaluator.parse_config(request["config"])
        except InvalidError as error:
            return {"problems": [{"path": place, "message": message} for place, message in error.problems]}
        return {
            "config": with_defaults(evaluator.config or dict, request["config"]),
            "uses": to_json(evaluator.uses_with(config)),
            "reads": evaluator.reads_with(config),
            "warnings": to_json(evaluator.config_warnings(config)) if evaluator.config_warnings else [],
        }

    def _evaluate(self, request: _Request) -> None:
        numbers = [each["id"] for each in request["samples"]]
        try:
            evaluator = self._evaluators[request["kind"]]
            config = _parsed_config(evaluator, json.dumps(request["config"]))
            setup = Setup(evaluator, config, evaluator.uses_with(config), request["secrets"])
        except BaseException as error:
            for number in numbers:
                self._send({"id": number, "error": f"could not read its config: it {fault_of(error)}"})
            return
        samples = [each["sample"] for each in request["samples"]]
        if evaluator.batch_size is not None:
            self._answer(numbers, lambda: self._run_batch(setup, samples))
            return
        for number, sample in zip(numbers, samples, strict=True):
            self._start(number, Attempt(setup), sample)

    def _start(self, number: int, attempt: Attempt, sample: JsonObject) -> None:
        self._answer([number], lambda: [self._report(number, attempt, attempt.start(Sample.from_json(sample)))])

    def _resume(self, request: _Request) -> Reply:
        attempt = self._waiting.pop(request["id"])
        questions = attempt.resume((each["id"], each["reply"]) for each in request["replies"])
        return self._report(request["id"], attempt, questions)

    def _report(self, number: int, attempt: Attempt, questions: list[JsonObject]) -> Reply:
        if not attempt.ended:
            self._waiting[number] = attempt
            return {"questions": questions}
        attempt.drop()
        outcome: Reply = {"error": attempt.fault} if attempt.fault else self._verdict_reply(attempt.returned)
        return {**outcome, "questions": questions} if questions else outcome

    def _run_batch(self, setup: Setup, samples: list[JsonObject]) -> list[Reply]:
        attempt = Attempt(setup)
        parsed = [Sample.from_json(sample) for sample in samples]
        shown = parsed.copy()
        attempt.start(shown)
        if attempt.fault:
            raise PluginError(attempt.fault)
        verdicts = split_batch(attempt.returned, len(samples))
        check_order(shown, parsed)
        return [self._verdict_reply(returned) for returned in verdicts]

    def _verdict_reply(self, returned: object) -> Reply:
        # Refusing the import itself would let a plugin catch that, and score without the module.
        if self._modules.unhashed and not any(each.files for each in self._evaluators.values()):
            return {
                "error": f"imported {self._modules.unhashed} as it ran, so an edit there would not change its source "
                "hash. Import it at the top of the file, or list it in files=[…]."
            }
        try:
            return {"verdict": verdict_json(returned)}
        except Exception as error:
            return {"error": fault_of(error)}

    def _call(self, request: _Request) -> Reply:
        return {
            "value": _arena_functions.call(request["role"], getattr(self._module, request["name"]), request["args"])
        }


@lru_cache(maxsize=_CONFIGS_KEPT)
def _parsed_config(evaluator: Evaluator, text: str) -> object:
    return evaluator.parse_config(json.loads(text))


def _evaluators_in(module: ModuleType) -> Iterable[Evaluator]:
    """Those among the file's names, and in its lists. One that it takes from another plugin is still that plugin's."""
    values = [each for value in vars(module).values() for each in (value if type(value) in (list, tuple) else [value])]
    for each in dict.fromkeys(value for value in values if type(value) is Evaluator):
        if each.__module__ == module.__name__ or not each.__module__.endswith("_evaluator"):
            yield each


def _take_standard_streams() -> tuple[int, int]:
    """Moves the protocol to descriptors of its own. Plugin code, C too, then reads nothing and prints to the log."""
    requests = os.dup(0)
    replies = os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)

    def disconnect() -> None:
        os.dup2(nothing, requests, inheritable=False)
        os.dup2(nothing, replies, inheritable=False)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=disconnect)
    return requests, replies


def _reopen_closed_streams() -> None:
    """A sample that closes one, as `with sys.stdout` does, would make every later print raise."""
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        with contextlib.suppress(AttributeError, ValueError, OSError):
            if getattr(sys, name).closed:
                unbuffered = io.FileIO(descriptor, "w", closefd=False)
                setattr(sys, name, io.TextIOWrapper(unbuffered, errors="backslashreplace", write_through=True))


def _outlast_shutdown() -> None:
    """A service manager signals every process at once, and Evalgraph finishes its samples before it ends this one."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, lambda *_: None) for number in numbers}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    # multiprocessing ends its workers with SIGTERM.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=restore)


def serve() -> None:
    _outlast_shutdown()
    requests, replies = _take_standard_streams()
    # After a crash in C, the log then shows the line of Python that led to it.
    faulthandler.enable()
    with open(requests, "rb") as reader, open(replies, "wb") as writer:

        def send(reply: Reply) -> None:
            writer.write(json.dumps(reply).encode() + b"\n")
            writer.flush()

        # Ends any line that the interpreter printed while it started.
        writer.write(b"\n")
        plugin = _Plugin(send)
        for line in reader:
            plugin.handle(cast(_Request, json.loads(line)))
