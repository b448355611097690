"""What an evaluator returns, and the result that it stands for."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Literal, NoReturn, cast

from ._faults import PluginError
from ._json import Json, JsonObject, NotJsonError, to_json


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Give `score`, `passed` or both, or else `skip`. A dict with the same keys works too."""

    score: float | None = None
    """From 0 to 1, and higher is better. `passed` alone scores 1 or 0."""
    passed: bool | None = None
    label: str | None = None
    explanation: str | None = None
    metrics: Mapping[str, float] | None = None
    """Other figures, on any scale."""
    metadata: Mapping[str, object] | None = None
    skip: str | None = None
    """Why the evaluator does not apply to this sample."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """What an evaluator made of one sample."""

    status: Literal["SCORED", "SKIPPED", "ERROR"]
    score: float | None = None
    passed: bool | None = None
    label: str | None = None
    explanation: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    metadata: JsonObject = field(default_factory=dict)


_FIELDS = [each.name for each in fields(Verdict)]
_TYPES: dict[str, type] = {"passed": bool, "label": str, "explanation": str, "metrics": dict, "metadata": dict}
_ADVICE = "Return True, False, a number from 0 to 1, or a Verdict"


def verdict_json(returned: object) -> Json:
    """What an evaluator returned, as the line protocol carries it. The server decides whether it is a verdict."""
    if isinstance(returned, Verdict):
        returned = {name: value for name in _FIELDS if (value := getattr(returned, name)) is not None}
    try:
        verdict = to_json(returned)
    except NotJsonError as error:
        _refuse(str(error))
    if verdict is None:
        _refuse(f"None. {_ADVICE}")
    if not isinstance(verdict, dict):
        return verdict
    # A score of None is a computation that failed, so it stays and is refused.
    return {key: value for key, value in verdict.items() if value is not None or key == "score"}


def read_verdict(returned: object) -> Result:
    """The result for what an evaluator returned where no server runs it. Anything that is no verdict is an ERROR."""
    try:
        return _result_of(verdict_json(returned))
    except PluginError as error:
        return error_result(str(error))


def error_result(fault: str) -> Result:
    return Result(status="ERROR", explanation=f"The evaluator {fault}")


def _refuse(what: str) -> NoReturn:
    raise PluginError(f"returned {what}.")


def _is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _result_of(verdict: Json) -> Result:
    if isinstance(verdict, int | float):
        verdict = {"passed" if isinstance(verdict, bool) else "score": verdict}
    if not isinstance(verdict, dict):
        _refuse(f"{reprlib.repr(verdict)}. {_ADVICE}")
    for key, value in verdict.items():
        if key not in _FIELDS:
            _refuse(f'the unknown field "{key}". A verdict has: {", ".join(_FIELDS)}')
        if key in _TYPES and not isinstance(value, _TYPES[key]):
            _refuse(f"{reprlib.repr(value)} as {key}, which must be a {_TYPES[key].__name__}")
    scored = "score" in verdict or "passed" in verdict
    if "skip" in verdict:
        reason = verdict["skip"]
        if not isinstance(reason, str) or not reason:
            _refuse(f"{reprlib.repr(reason)} as skip, which must give the reason as text")
        if scored:
            _refuse("both skip and a score. Return one or the other")
        return Result(status="SKIPPED", explanation=reason)
    if not scored:
        _refuse("a verdict with no score, passed or skip")
    score = verdict.get("score", 1 if verdict.get("passed") else 0)
    if not _is_number(score) or not 0 <= cast(float, score) <= 1:
        _refuse(f"the score {reprlib.repr(score)}. A score is a number from 0 to 1")
    metrics = cast(JsonObject, verdict.get("metrics", {}))
    for name, figure in metrics.items():
        if not _is_number(figure):
            _refuse(f"{reprlib.repr(figure)} as metrics.{name}, not a finite number")
    return Result(
        status="SCORED",
        score=cast(float, score),
        passed=cast("bool | None", verdict.get("passed")),
        label=cast("str | None", verdict.get("label")),
        explanation=cast("str | None", verdict.get("explanation")),
        metrics=cast(dict[str, float], metrics),
        metadata=cast(JsonObject, verdict.get("metadata", {})),
    )
