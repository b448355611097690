"""Evaluators that are functions of the user's program."""

import copy
import dataclasses
import functools
import hashlib
import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from .._json import JsonObject, to_json
from ..errors import EvalgraphError, bad_input
from ..evaluators import LocalEvaluator
from ..plugin import AsyncContext, Context, Evaluator, Result, Sample, read_verdict
from ..plugin._attempt import Attempt, Setup, check_order, split_batch
from ..plugin._evaluator import Function
from ..plugin._faults import fault_of
from ..plugin._verdict import error_result
from .calls import CallTimeoutError, Runner, checked_concurrency
from .fingerprint import fingerprint

TIMEOUT_MS = 30_000
LARGE_PARTS = {"spans", "transcript"}
# Other libraries pass these by name. Compared with a whole sample, they would score 0 without a word.
FIELD_NAMES = {"output", "outputs", "input", "inputs", "answer", "response", "prediction", "expected", "text"}


@dataclass(frozen=True)
class Local:
    name: str
    setup: Setup
    threshold: float | None
    config: JsonObject
    source_hash: str
    parts: list[str]
    """The large parts of a sample that it reads, as the schema names them."""
    concurrency: int | None
    """None for the run's own."""

    @property
    def pairwise(self) -> bool:
        return "baseline_output" in self.setup.evaluator.needs


def name_of(function: object) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    name: str = getattr(function, "__name__", type(function).__name__)
    return "" if name == "<lambda>" else name


def _declared(function: object, name: str) -> Evaluator:
    if isinstance(function, Evaluator):
        return function
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"it must be a function of a sample, but is {function!r}.")
    evaluator = Evaluator(function=cast(Function, function), kind=name, version="1", description=name)
    first, *others = inspect.signature(function).parameters.values()
    wants_a_field = first.name in FIELD_NAMES and "Sample" not in str(first.annotation)
    if wants_a_field or (evaluator.takes_context and others[0].name != "context"):
        raise TypeError(f"it is given one sample. Write it as def {name}(sample), and read sample.output.")
    return evaluator


def _hash_of_files(evaluator: Evaluator) -> str:
    """Each of `files` is a file, a folder or a pattern, relative to the evaluator's own file."""
    digest = hashlib.sha256()
    for pattern in evaluator.files:
        folder = Path(inspect.getfile(inspect.unwrap(evaluator.function))).parent
        named = folder / pattern
        found = [named] if named.is_file() else named.rglob("*") if named.is_dir() else folder.glob(pattern)
        files = sorted(file for file in found if file.is_file() and "__pycache__" not in file.parts)
        if not files:
            raise ValueError(f"it declares the file {named}, which does not exist.")
        for file in files:
            with file.open("rb") as opened:
                for block in iter(functools.partial(opened.read, 1 << 20), b""):
                    digest.update(block)
    return digest.hexdigest()


def _concurrency(settings: LocalEvaluator, evaluator: Evaluator) -> int | None:
    if "concurrency" in settings:
        return checked_concurrency(settings["concurrency"])
    # Many metric objects keep their last score on themselves, so on threads one sample would get another's.
    # A batch is for a model, which one call already keeps busy.
    return None if evaluator.is_async and not evaluator.batch_size else 1


def _prepare(name: str, settings: LocalEvaluator) -> Local:
    if unknown := settings.keys() - LocalEvaluator.__annotations__.keys():
        raise TypeError(f"it has no setting {min(unknown)!r}. There are: {', '.join(LocalEvaluator.__annotations__)}.")
    declared = _declared(settings["evaluate"], name)
    evaluator = dataclasses.replace(
        declared,
        kind=name,
        version=str(settings.get("version", declared.version)),
        needs=settings.get("needs", declared.needs),
        reads=settings.get("reads", declared.reads),
        better_when=settings.get("better_when", declared.better_when),
        timeout_ms=settings.get("timeout_ms", declared.timeout_ms),
    )
    if strange := set(evaluator.needs) - {field.name for field in dataclasses.fields(Sample)}:
        raise ValueError(f"it needs {min(strange)!r}, which no sample has.")
    written = cast(JsonObject, to_json(settings.get("config", {})))
    if written and evaluator.config is None:
        raise ValueError("it takes no config.")
    config = evaluator.parse_config(written)
    if on_server := evaluator.uses_with(config):
        raise ValueError(
            f"it uses {on_server[0]}, which only the server provides. Start that with --plugins, and name the kind."
        )
    if missing := [secret for secret in evaluator.secrets if not os.environ.get(secret)]:
        raise ValueError(f"it declares the secret {missing[0]}, which is not in this program's environment.")
    setup = Setup(evaluator, config, (), {secret: os.environ[secret] for secret in evaluator.secrets})
    parts = sorted(part.upper() for part in LARGE_PARTS & {*evaluator.needs, *evaluator.reads_with(config)})
    source_hash = fingerprint([evaluator.function, sorted(evaluator.needs), parts, config, _hash_of_files(evaluator)])
    return Local(name, setup, settings.get("threshold"), written, source_hash, parts, _concurrency(settings, evaluator))


def prepare_local(choice: object) -> Local:
    """Takes a function, an `@evaluator`, or a dict with either under `evaluate`."""
    settings = cast(LocalEvaluator, choice if isinstance(choice, Mapping) else {"evaluate": choice})
    function = settings["evaluate"]
    name = settings.get("name") or (function.kind if isinstance(function, Evaluator) else name_of(function))
    if not name:
        raise bad_input('A lambda has no name for its metric. Write {"name": "short", "evaluate": lambda sample: ...}.')
    try:
        return _prepare(name, settings)
    except (TypeError, ValueError, OSError, EvalgraphError) as error:
        raise bad_input(f"The evaluator {name}: {error}") from None


def _call(runner: Runner, local: Local, samples: list[Sample]) -> list[Result]:
    """One call: of one sample, or of a batch."""
    setup = local.setup
    evaluator = setup.evaluator
    attempt = Attempt(setup)
    shown = samples.copy()
    arguments: list[object] = [shown if evaluator.batch_size else samples[0]]
    if evaluator.takes_context:
        arguments.append((AsyncContext if evaluator.is_async else Context)(setup.config, setup.secrets, attempt))
    timeout_ms = evaluator.timeout_ms or TIMEOUT_MS
    outcome = runner.call(lambda: evaluator.function(*arguments), timeout_ms)
    if isinstance(outcome.error, CallTimeoutError):
        fault: str | None = f"timed out after {timeout_ms} ms."
    else:
        fault = attempt.fault or (None if outcome.error is None else fault_of(outcome.error))
    if fault is None:
        try:
            verdicts = split_batch(outcome.value, len(samples)) if evaluator.batch_size else [outcome.value]
            check_order(shown, samples)
            return [read_verdict(verdict) for verdict in verdicts]
        except Exception as error:
            fault = fault_of(error)
    return [error_result(fault)] * len(samples)


def evaluate(runner: Runner, local: Local, samples: Sequence[JsonObject]) -> list[Result]:
    """A result for each sample. There is one sample, unless the evaluator has a batch size."""

    def call(places: list[int]) -> list[Result]:
        # The evaluator gets copies, so that a second try sees what the first did.
        return _call(runner, local, [Sample.from_json(copy.deepcopy(samples[at])) for at in places])

    skips = [local.setup.evaluator.skip_for(Sample.from_json(sample)) for sample in samples]
    wanted = [at for at, skip in enumerate(skips) if skip is None]
    results = call(wanted) if wanted else []
    if len(wanted) > 1 and all(result.status == "ERROR" for result in results):
        # One bad sample must cost only its own result.
        results = [call([at])[0] for at in wanted]
    scored = iter(results)
    return [skip or next(scored) for skip in skips]
