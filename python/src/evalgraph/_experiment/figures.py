"""Run evaluators of the user's program: functions from all items to figures of the whole experiment."""

import copy
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .._json import Json, to_json
from .._operation import Identified, Named, Operation, Reply, mutation
from .._transport import Transport
from ..errors import EvalgraphError, bad_input
from ..evaluators import RunItem
from ..plugin import Evaluator, Result, Sample
from ..plugin._faults import fault_of
from ..replies import NamedValue
from .calls import Runner
from .fingerprint import fingerprint
from .local import name_of
from .stored import results_by_slot, stored_samples

TIMEOUT_MS = 300_000


class _Run(Named):
    pairwise: bool


class _Standing(Reply):
    runs: list[_Run]
    experiment_metrics: list[NamedValue]


STANDING = Operation(_Standing, "node", "query ($id: ID!) { node(id: $id) { ... on Experiment {...} } }")
LOG = mutation("logExperimentMetrics", Identified, repeatable=True)
RECORD_FOR_BASELINE = mutation("recordBaselineMetrics", Identified, repeatable=True)


@dataclass(frozen=True)
class RunLocal:
    name: str
    function: Callable[[list[RunItem]], object]
    source_hash: str


def prepare_run_local(function: object) -> RunLocal:
    if not callable(function) or isinstance(function, Evaluator) or not name_of(function):
        raise bad_input(f"A run evaluator is a name, or a named function of all items. {function!r} is neither.")
    return RunLocal(name_of(function), function, fingerprint(function))


class _WatchedResults(Mapping[str, Result]):
    """Notes which metrics are read, so that a gate can tell whether a figure rests on errors."""

    def __init__(self, results: dict[str, Result], read: set[str]) -> None:
        self._results = results
        self._read = read

    def __getitem__(self, metric: str) -> Result:
        self._read.add(metric)
        return self._results[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)


def _figures_in(name: str, verdict: Json) -> dict[str, float]:
    if isinstance(verdict, dict) and verdict.keys() == {"skip"}:
        return {}
    parts = verdict if isinstance(verdict, dict) else {"value": verdict}
    metrics = parts.get("metrics", {})
    figures = {name: parts["value"]} if "value" in parts else {}
    figures |= {f"{name}.{key}": value for key, value in metrics.items()} if isinstance(metrics, dict) else {name: None}
    numbers = {key: value for key, value in figures.items() if isinstance(value, int | float)}
    if not figures or len(numbers) < len(figures) or parts.keys() - {"value", "metrics"}:
        raise ValueError
    return {key: float(value) for key, value in numbers.items()}


def _compute(
    api: Transport, runner: Runner, experiment_id: str, runs: Sequence[Named], locals_: Sequence[RunLocal]
) -> Iterator[tuple[dict[str, float], dict[str, object]]]:
    """Each evaluator's figures, with their origin: its version, and the metrics that it read."""
    outputs = list(stored_samples(api, experiment_id))
    results = {run.name: results_by_slot(api, run.id) for run in runs}

    def source(metric: str) -> dict[str, object]:
        statuses = [result.status for result in results.get(metric, {}).values()]
        scored = statuses.count("SCORED")
        return {"metric": metric, "scored": scored, "unscored": len(outputs) - scored - statuses.count("SKIPPED")}

    for local in locals_:
        read: set[str] = set()
        items = []
        for output in outputs:
            slot = (output.item.key, output.trial)
            own = {metric: found[slot] for metric, found in results.items() if slot in found}
            items.append(
                RunItem(**vars(Sample.from_json(copy.deepcopy(output.fields()))), results=_WatchedResults(own, read))
            )
        outcome = runner.call(functools.partial(local.function, items), TIMEOUT_MS)
        if outcome.error is not None:
            fault = fault_of(outcome.error)
            raise EvalgraphError("SCORING_FAILED", f"{local.name}: The evaluator {fault}") from outcome.error
        try:
            figures = _figures_in(local.name, to_json(outcome.value))
        except (TypeError, ValueError):
            advice = 'Return a finite number, {"value": ..., "metrics": {...}} of them, or {"skip": reason}.'
            message = f"{local.name}: The evaluator returned {outcome.value!r:.200}. {advice}"
            raise EvalgraphError("SCORING_FAILED", message) from None
        yield figures, {"version": local.source_hash, "sources": [source(metric) for metric in sorted(read)]}


def log_figures(api: Transport, runner: Runner, experiment_id: str, locals_: Sequence[RunLocal]) -> None:
    # As on the server, run evaluators do not read win rates, which hold against one baseline only.
    runs = [run for run in api.get(STANDING, id=experiment_id).runs if not run.pairwise]
    for figures, origin in _compute(api, runner, experiment_id, runs, locals_):
        if metrics := [{"name": name, "value": value} for name, value in figures.items()]:
            api.get(LOG, input={"experimentId": experiment_id, "metrics": metrics, **origin})


def record_baseline_figures(
    api: Transport, runner: Runner, baseline_id: str, runs: Sequence[Named], locals_: Sequence[RunLocal]
) -> None:
    """Computes again those figures that the baseline has, from the runs that a comparison would use."""
    logged = [metric.name for metric in api.get(STANDING, id=baseline_id).experiment_metrics]
    old = {local: [name for name in logged if f"{name}.".startswith(f"{local.name}.")] for local in locals_}
    known = [local for local in locals_ if old[local]]
    if not known:
        return
    # A figure that the new results do not give is recorded as absent, so that the old one is not compared.
    metrics: dict[str, object] = {name: {"name": name} for local in known for name in old[local]}
    for figures, origin in _compute(api, runner, baseline_id, runs, known):
        metrics |= {name: {"name": name, "value": value, **origin} for name, value in figures.items()}
    run_ids = [run.id for run in runs]
    api.get(RECORD_FOR_BASELINE, input={"experimentId": baseline_id, "runIds": run_ids, "metrics": [*metrics.values()]})
