"""Runs an evaluator in the test's own process, with no server."""

import copy
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from ._attempt import Attempt, Setup, split_batch
from ._evaluator import Evaluator
from ._faults import fault_of
from ._json import Json, JsonObject, to_json
from ._sample import Sample
from ._schema import json_schema
from ._verdict import Result, error_result, read_verdict

__all__ = ["Outcome", "Question", "run_evaluator"]


@dataclass(frozen=True)
class Question:
    instructions: str
    data: JsonObject


@dataclass(frozen=True, kw_only=True)
class Outcome(Result):
    """A result, with the questions that the judge was asked."""

    questions: list[Question] = field(default_factory=list)


def run_evaluator(
    evaluator: Evaluator,
    sample: Sample | Mapping[str, object],
    *,
    config: Mapping[str, object] | None = None,
    judge: Sequence[object] | Callable[[Question], object] = (),
    embed: Callable[[str], Sequence[float]] | None = None,
    secrets: Mapping[str, str] | None = None,
) -> Outcome:
    """What the server would store for one sample. Raises if the config is wrong or the script runs out.

    Args:
        judge: A reply for each question in turn, or a function that gives one. One that does not fit is an ERROR.
        embed: Gives the vector of a text.
    """
    sample = copy.deepcopy(sample if isinstance(sample, Sample) else Sample.from_json(sample))
    setup = _setup(evaluator, cast(JsonObject, to_json(config or {})), secrets or {})
    asked: list[Question] = []

    def reply_to(question: JsonObject) -> Json:
        if question["type"] == "embed":
            if embed is None:
                raise ValueError("The evaluator called embed(). Give the test an `embed` argument.")
            return to_json([embed(text) for text in cast(list[str], question["texts"])])
        asked.append(Question(cast(str, question["instructions"]), cast(JsonObject, question["data"])))
        if not callable(judge) and len(asked) > len(judge):
            raise ValueError(f"The script has no reply for the judge's question number {len(asked)}.")
        return to_json(judge(asked[-1]) if callable(judge) else judge[len(asked) - 1])

    result = evaluator.skip_for(sample) or _run(setup, sample, reply_to)
    return Outcome(**{each.name: getattr(result, each.name) for each in dataclasses.fields(Result)}, questions=asked)


def _setup(evaluator: Evaluator, given: JsonObject, secrets: Mapping[str, str]) -> Setup:
    schema = {} if evaluator.config is None else json_schema(evaluator.config)
    unknown = given.keys() - cast(JsonObject, schema.get("properties", {})).keys()
    if unknown and schema.get("additionalProperties", False) is False:
        raise ValueError(f"{evaluator.kind} has no setting named {', '.join(sorted(unknown))}.")
    if missing := set(evaluator.secrets) - secrets.keys():
        raise ValueError(f"{evaluator.kind} declares {', '.join(sorted(missing))}. Give the test a `secrets` argument.")
    config = evaluator.parse_config(given)
    return Setup(evaluator, config, evaluator.uses_with(config), {name: secrets[name] for name in evaluator.secrets})


def _run(setup: Setup, sample: Sample, reply_to: Callable[[JsonObject], Json]) -> Result:
    batched = setup.evaluator.batch_size is not None
    attempt = Attempt(setup)
    try:
        questions = attempt.start([sample] if batched else sample)
        while not attempt.ended:
            for question in questions:
                if question["type"] == "repair":
                    return Result(status="ERROR", explanation=f"The judge's reply cannot be used: {question['fault']}")
            questions = attempt.resume([(each["id"], reply_to(each)) for each in questions if each["type"] != "accept"])
    finally:
        attempt.drop()
    if attempt.fault:
        return error_result(attempt.fault)
    try:
        return read_verdict(split_batch(attempt.returned, 1)[0] if batched else attempt.returned)
    except Exception as error:
        return error_result(fault_of(error))
