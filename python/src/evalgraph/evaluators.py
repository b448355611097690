"""The ways to name an evaluator in `run_experiment`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from typing_extensions import Required, TypedDict

from .plugin import Evaluator, Result, Sample


class ServerEvaluator(TypedDict, total=False):
    kind: Required[str]
    name: str
    config: Mapping[str, object]
    threshold: float


class LocalEvaluator(TypedDict, total=False):
    """A function of this program, with settings."""

    evaluate: Required[Callable[[Sample], object] | Evaluator]
    name: str
    """The metric's. The function's own unless given."""
    version: str
    """Raise it when scores change for a reason outside the code, such as a file that the function reads."""
    threshold: float
    timeout_ms: int
    concurrency: int
    """Its calls at once. Unless given, 1 for a plain function, and the run's for an async one."""
    needs: Sequence[str]
    """Fields of `Sample`. A sample that lacks one is skipped. With `baseline_output`, the evaluator is pairwise."""
    reads: Sequence[Literal["spans", "transcript"]]
    """Large parts to load where they exist. Unless it needs or reads them, they are None."""
    better_when: Mapping[str, Literal["higher", "lower"]]
    """Which way each of its `metrics` improves."""
    config: Mapping[str, object]
    """For an `@evaluator` that declares one."""


@dataclass(kw_only=True)
class RunItem(Sample):
    """One item in one trial, as a run evaluator sees it."""

    results: Mapping[str, Result] = field(default_factory=dict)
    """By metric."""


EvaluatorChoice: TypeAlias = str | ServerEvaluator | LocalEvaluator | Evaluator | Callable[[Sample], object]
"""Text is a saved evaluator's name, or `[name=]kind[:config][@threshold]`. A function's name is its metric's."""

RunEvaluatorChoice: TypeAlias = str | ServerEvaluator | Callable[[list[RunItem]], object]
"""A function returns a number, `{"value": ..., "metrics": {...}}` or `{"skip": reason}`."""
