"""Runs scorers that were written for Agent Arena as evaluators, and stands in for the package that they import."""

import contextlib
import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import NoReturn, TypeVar, cast

from ._arena_functions import Record, case_record
from ._attempt import finish
from ._context import Context
from ._evaluator import Evaluator, Function
from ._faults import PluginError
from ._json import Json, JsonObject, NotJsonError, as_text, to_json
from ._sample import Sample
from ._verdict import Verdict

Declared = TypeVar("Declared")
# A cosine in half precision can pass 1 by about this much.
_ROUNDING = 0.001


@dataclass
class ScoreResult:
    score: float
    passed: bool | None = None
    reason: str = ""
    detail: dict[str, object] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)


class Scorer:
    """A subclass sets `name` and defines `score(output, reference, context)`."""

    name = ""
    description = ""
    requires_reference = True

    def __init__(self, **options: object) -> None:
        self.options = options


def scorer(name: str, requires_reference: bool = True) -> Callable[[Declared], Declared]:
    """Leaves the same marks on a function as Agent Arena does, so that one search finds the scorers of both."""

    def mark(function: Declared) -> Declared:
        vars(function).update(_arena_scorer_name=name, _arena_requires_reference=requires_reference)
        return function

    return mark


def extract_json(text: str) -> Json:
    """The text as JSON, or else the first object or list in it. None if it has neither."""
    with contextlib.suppress(ValueError):
        return cast(Json, json.loads(text))
    for opening in re.finditer(r"[{\[]", text):
        with contextlib.suppress(ValueError):
            return cast(Json, json.JSONDecoder().raw_decode(text, opening.start())[0])
    return None


def provide_package() -> None:
    if find_spec("agent_arena"):
        return
    names = {"Scorer": Scorer, "ScoreResult": ScoreResult, "ScoringContext": Record, "scorer": scorer}
    for name in ("agent_arena", "agent_arena.scorers", "agent_arena.scorers.base"):
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(names, extract_json=extract_json, __path__=[])
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)


def scorers_in(module: ModuleType) -> Iterator[Evaluator]:
    base = getattr(sys.modules.get("agent_arena.scorers"), "Scorer", Scorer)
    listed = vars(module).get("SCORERS")
    found: dict[str, object] = dict(listed) if isinstance(listed, dict) else {}
    for value in vars(module).values():
        if inspect.isclass(value) and value.__module__ == module.__name__ and issubclass(value, base):
            if getattr(value, "name", "") and hasattr(value, "score") and not inspect.isabstract(value):
                found[value.name] = value
        elif inspect.isfunction(value) and hasattr(value, "_arena_scorer_name"):
            found[value._arena_scorer_name] = value
    return (_evaluator_of(name, cast(Function, declared)) for name, declared in found.items())


def _no_judge(*_: object, **__: object) -> NoReturn:
    raise PluginError('called context.judge(), which only a function with @evaluator(uses=["judge"]) can do.')


def _evaluator_of(name: str, declared: Function) -> Evaluator:
    parameters = inspect.signature(declared).parameters

    def takes(option: str) -> bool:
        return option in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())

    @lru_cache(maxsize=100)
    def scoring_function(options: str) -> Function:
        if hasattr(declared, "_arena_scorer_name"):
            return declared
        made = declared(**json.loads(options))
        return cast(Function, getattr(made, "score", made))

    def evaluate(sample: Sample, context: Context[JsonObject]) -> object:
        case = case_record(
            {
                "id": sample.key,
                "input": sample.input,
                "reference": sample.expected_output,
                "context": sample.context,
                "eval_type": sample.eval_type,
                "tags": sample.tags,
                "metadata": sample.metadata,
            }
        )
        params = context.config
        # A case's own params are meant for the context, so a constructor gets one only if it can take it.
        options = {
            key: value for key, value in params.items() if takes(key) or key not in cast(JsonObject, case.params)
        }
        shown = Record(test_case=case, options=params, params=params, judge=_no_judge, project_root=Path(os.getcwd()))
        function = scoring_function(json.dumps(options))
        return _verdict_of(finish(function(as_text(sample.output), sample.expected_output, shown)))

    needs_reference = getattr(declared, "_arena_requires_reference", getattr(declared, "requires_reference", True))
    description = getattr(declared, "description", "") or (declared.__doc__ or "").strip().partition("\n")[0]
    return Evaluator(
        function=cast(Function, evaluate),
        kind=name,
        version="1",
        description=description or "A scorer of the arena.",
        config=dict,
        needs=["expected_output"] if needs_reference else [],
    )


def _verdict_of(returned: object) -> object:
    if not hasattr(returned, "score"):
        return _clamped(returned)
    result = cast(ScoreResult, returned)
    score = _clamped(result.score)
    if score is None:
        return {"score": None}
    return Verdict(
        score=float(score) if isinstance(score, bool) else cast(float, score),
        passed=None if result.passed is None else bool(result.passed),
        explanation=result.reason or None,
        metrics=result.metrics or None,
        metadata=result.detail or None,
    )


def _clamped(score: object) -> object:
    """Agent Arena's rule, for all but a score on another scale: 2 out of 10 must not become full marks.

    That, and what is no number, stays as it is and becomes an error.
    """
    try:
        value = to_json(score)
    except NotJsonError:
        return score
    if isinstance(value, bool) or not isinstance(value, int | float) or value > 1 + _ROUNDING:
        return value
    return min(1, max(0, value))
