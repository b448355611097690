"""The steps of `run_experiment`, `score` and `check`."""

import asyncio
import dataclasses
import difflib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import cast

from .._frames import rows_file
from .._git import detect_git
from .._json import as_input, given
from .._operation import Named, Operation, mutation
from .._progress import log
from .._session import Session
from ..errors import EvalgraphError, bad_input
from ..options import ExperimentOptions, GateOptions, Pace, ScoringOptions
from ..results import ExperimentResult
from .calls import Runner, checked_concurrency
from .figures import RunLocal, log_figures, prepare_run_local
from .gate import check_gate, plan_gate
from .local import Local, prepare_local
from .local_runs import LocalRun, scoring_as_saved
from .scoring import ScoringPlan, plan_scoring, scoring
from .stop_early import Watch, stop_early_input
from .tasks import plan_tasks, run_tasks

RECORDED = (
    *("name", "dataset", "resume", "trials", "selection", "description", "metadata"),
    *("parameters", "version_label", "model_config", "app_config_alias"),
)


class _Started(Named):
    output_count: int
    missing_output_count: int
    failed_output_count: int
    item_warnings: list[str]


START = mutation("startExperiment", _Started)
UNDO = Operation(int, "undoCreation", "mutation ($ids: [ID!]!) { undoCreation(ids: $ids) }")


def runner_for(options: Mapping[str, object], allowed: type, loop: asyncio.AbstractEventLoop | None = None) -> Runner:
    """Also checks the options' names, since a misspelt `policy` would leave a run without its gate."""
    known = allowed.__annotations__
    for name in options.keys() - known.keys():
        hint = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, known, 1))
        raise TypeError(f"There is no option {name!r}.{hint}")
    pace = cast(Pace, options)
    concurrency = checked_concurrency(pace.get("concurrency", Runner.concurrency))
    runner = Runner(concurrency=concurrency, signal=pace.get("signal"))
    return dataclasses.replace(runner, loop=loop) if loop else runner


@dataclass(frozen=True)
class _Metrics:
    on_server: ScoringPlan
    locals: list[Local]
    run_locals: list[RunLocal]


def _listed(options: Mapping[str, object], name: str) -> Sequence[object]:
    choices = options.get(name) or []
    if isinstance(choices, str) or not isinstance(choices, Sequence):
        raise bad_input(f"{name} must be a list, as in {name}=[{choices!r}].")
    return choices


def _is_on_server(choice: object) -> bool:
    return isinstance(choice, str) or (isinstance(choice, Mapping) and "evaluate" not in choice)


def _plan_metrics(session: Session, options: ScoringOptions) -> _Metrics:
    evaluators = _listed(options, "evaluators")
    run_evaluators = _listed(options, "run_evaluators")
    locals_ = [prepare_local(choice) for choice in evaluators if not _is_on_server(choice)]
    run_locals = [prepare_run_local(choice) for choice in run_evaluators if not _is_on_server(choice)]
    names = [local.name for local in run_locals]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise bad_input(f'Two run evaluators are named "{twice}".')
    named = [
        as_input(choice) if isinstance(choice, Mapping) else {"spec": choice}
        for choice in [*evaluators, *run_evaluators]
        if _is_on_server(choice)
    ]
    plan = plan_scoring(session, named, options.get("metrics_set"), [local.name for local in locals_])
    return _Metrics(plan, locals_, run_locals)


def _start(session: Session, options: ExperimentOptions, baseline_id: str | None) -> _Started:
    data = options.get("data")
    fields = given(
        **{name: options.get(name) for name in RECORDED},
        project_slug=session.slug,
        baseline_id=baseline_id,
        git=detect_git() if options.get("git", True) else None,
        data=None if data is None else rows_file(data, "data"),
    )
    started = session.api.get(START, input=fields)
    for warning in started.item_warnings:
        log.warning("%s", warning)
    return started


def run_experiment(session: Session, runner: Runner, task: object, options: ExperimentOptions) -> ExperimentResult:
    """Everything that can be checked is, before the first task runs."""
    if "name" not in options:
        raise TypeError("run_experiment() needs a name.")
    tasks = plan_tasks(task, options)
    metrics = _plan_metrics(session, options)
    gate = None
    if any(options.get(name) is not None for name in ("policy", "baseline", "promote", "note")) or options.get(
        "record"
    ):
        names = [*metrics.on_server.names, *(local.name for local in metrics.locals)]
        gate = plan_gate(session, options, None if options.get("resume") else names)
    baseline = gate.baseline() if gate else {}
    stop_early = stop_early_input(options.get("stop_early"), gate, [local.name for local in metrics.locals])

    experiment = _start(session, options, gate.baseline_id if gate else None)
    try:
        tasks.check(session, experiment.id)
        runs = [LocalRun(session, experiment, local, baseline=baseline) for local in metrics.locals]
    except EvalgraphError:
        if experiment.output_count == 0:
            # Left in place, it would be the newest experiment of its name.
            with suppress(EvalgraphError):
                session.api.get(UNDO, ids=[experiment.id])
        raise

    saved = f"{experiment.name} was interrupted. Its outputs so far are saved: run it again with resume=True."
    watch = Watch(session.api, experiment.id) if stop_early else None
    try:
        with ExitStack() as meanwhile:
            if watch:
                meanwhile.enter_context(watch.finishing())
            if metrics.on_server.names:
                fields = {**metrics.on_server.as_input(options, baseline), "stopEarly": stop_early}
                meanwhile.enter_context(scoring(session, runner, experiment, fields, follow=True))
            elif watch and stop_early:
                watch.begin(stop_early)
            due = experiment.missing_output_count + experiment.failed_output_count
            if watch:
                with watch.until_settled(runner) as own, scoring_as_saved(session, own, experiment.id, runs) as score:
                    run_tasks(session, own, experiment, due, tasks, watch=watch, on_saved=score)
            else:
                run_tasks(session, runner, experiment, due, tasks)
            for run in [] if watch and watch.stopped else runs:
                run.fill(runner)
        # A run evaluator's figure is of every item.
        if metrics.run_locals and not (watch and watch.stopped):
            log_figures(session.api, runner, experiment.id, metrics.run_locals)
    except KeyboardInterrupt:
        log.warning("%s", saved)
        raise
    except EvalgraphError as error:
        if error.code == "INTERRUPTED":
            raise EvalgraphError("INTERRUPTED", saved) from None
        raise
    if gate is None:
        return ExperimentResult(session.api, experiment.id)
    return check_gate(session, runner, experiment, gate, options, metrics.locals, metrics.run_locals)


def score_stored(session: Session, runner: Runner, name: str, options: ScoringOptions) -> ExperimentResult:
    experiment = session.resolve("EXPERIMENT", name)
    metrics = _plan_metrics(session, options)
    against = options.get("baseline")
    baseline = {} if against is None else given(baseline_id=session.resolve("BASELINE", against).id)
    with ExitStack() as meanwhile:
        if metrics.on_server.names or not (metrics.locals or metrics.run_locals):
            fields = metrics.on_server.as_input(options, baseline)
            meanwhile.enter_context(scoring(session, runner, experiment, fields, follow=False))
        for local in metrics.locals:
            LocalRun(session, experiment, local, baseline=baseline).fill(runner)
    if metrics.run_locals:
        log_figures(session.api, runner, experiment.id, metrics.run_locals)
    return ExperimentResult(session.api, experiment.id)


def check_stored(session: Session, runner: Runner, name: str, options: GateOptions) -> ExperimentResult:
    gate = plan_gate(session, options)
    return check_gate(session, runner, session.resolve("EXPERIMENT", name), gate, options)
