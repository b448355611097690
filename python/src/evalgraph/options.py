"""The keyword arguments of `run_experiment`, `score` and `check`. docs/python.md has an example of each kind."""

import os
import threading
from collections.abc import Mapping, Sequence

from typing_extensions import Required, TypedDict

from ._frames import Rows
from .evaluators import EvaluatorChoice, RunEvaluatorChoice
from .inputs import ItemSelectionInput


class Spending(TypedDict, total=False):
    max_cost_usd: float | None
    """No call to a judge starts once this much is spent."""
    bypass_cache: bool


class Pace(TypedDict, total=False):
    concurrency: int
    """Calls at once, of the task and of each async local evaluator. 8 unless given."""
    signal: threading.Event | None
    """Set it from another thread to interrupt the run."""


class ScoringOptions(Spending, Pace, total=False):
    evaluators: Sequence[EvaluatorChoice]
    run_evaluators: Sequence[RunEvaluatorChoice]
    metrics_set: str | None
    """A saved set, as NAME or NAME@VERSION."""
    baseline: str | None
    """An alias or an experiment. Pairwise evaluators score against it."""


class GateOptions(Spending, total=False):
    policy: "str | os.PathLike[str] | Mapping[str, object] | None"
    """Its rules, its YAML, a file, or a saved policy's name. `{"regression": {}}` unless given."""
    baseline: str | None
    """An alias or an experiment."""
    require_baseline: bool
    """Fails while the alias is not set, instead of leaving out the rules that need it."""
    promote: str | None
    """An alias to move to the candidate if it passes."""
    record: bool
    """Keeps the decision, with its evidence."""
    note: str | None
    rescore_judges: bool
    """Scores a mismatched baseline again even with evaluators that call a model."""


class StopEarlyOptions(TypedDict, total=False):
    seed: int
    """Repeats the order of an earlier run."""


class ExperimentOptions(ScoringOptions, GateOptions, total=False):
    name: Required[str]
    dataset: str | None
    """NAME or NAME@VERSION. With `data`, the dataset that is made to mirror it: `local-data` unless given."""
    data: "Rows | None"
    selection: ItemSelectionInput | None
    trials: int
    """How often each item is run. 1 unless given."""
    timeout_ms: float
    """For one call of the task. Five minutes unless given."""
    retries: int
    """How often a task that raises or runs out of time is called again. 0 unless given."""
    resume: bool
    """Takes up the newest experiment of this name, if there is one, and runs only what is missing or failed."""
    stop_early: bool | StopEarlyOptions
    """Runs the items in a shuffled order, and stops once the gate's verdict on all of them is settled."""
    tracing: bool | None
    """Gives each item a trace. On if the `tracing` extra is installed."""
    git: bool
    """False records no commit."""
    description: str | None
    metadata: Mapping[str, object] | None
    parameters: Mapping[str, object] | None
    version_label: str | None
    model_config: Mapping[str, object] | None
    app_config_alias: str | None
