"""Runs the user's task wherever an experiment's output is missing or failed."""

import copy
import inspect
import itertools
import json
import random
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import TYPE_CHECKING

from .._json import Json, JsonObject
from .._operation import Named, Operation, Page, Reply
from .._progress import Progress, log
from .._session import Session
from ..errors import bad_input
from ..options import ExperimentOptions
from ..replies import MediaReference
from ..simulation import Conversation
from ..task import TaskItem
from .attempts import Attempts
from .calls import Runner
from .conversations import Conversations
from .outbox import Outbox
from .outputs import save_outputs
from .stop_early import Watch

if TYPE_CHECKING:
    from .tracing import ItemTracer

TIMEOUT_MS = 300_000
FRESH_FOR = timedelta(minutes=30)
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30
# A function with such a parameter expects the input itself, and would put the whole item in its prompt.
FIELD_NAMES = {"input", "inputs", "question", "query", "prompt", "text", "message"}


class _Case(Reply):
    key: str
    input: Json
    context: Json
    metadata: JsonObject | None
    tags: list[str]
    media_references: list[MediaReference]


class _Slot(Reply):
    trial: int
    item: _Case


SLOTS = Operation(
    Page[_Slot],
    "node.outputs",
    """query ($id: ID!, $filter: OutputFilter, $shuffled: Boolean, $first: Int, $after: String) {
      node(id: $id) { ... on Experiment {
        outputs(filter: $filter, shuffled: $shuffled, first: $first, after: $after) {...}
      } }
    }""",
)


@dataclass(frozen=True)
class TaskPlan:
    task: Callable[[TaskItem], object] | Conversation
    timeout_ms: float
    retries: int
    tracer: "type[ItemTracer] | None"
    max_cost_usd: float | None

    def check(self, session: Session, experiment_id: str) -> None:
        """Raises if the task cannot be run on this experiment's items."""
        if isinstance(self.task, Conversation):
            Conversations(session.api, experiment_id, self.task, self.max_cost_usd).check()


def _check_signature(task: Callable[[TaskItem], object]) -> None:
    advice = "It is given one item. Write it as def task(item), and read item.input."
    try:
        # A decorator may supply arguments of its own, so only the outermost function says what the call needs.
        inspect.signature(task, follow_wrapped=False).bind(None)
        first = next(iter(inspect.signature(task).parameters.values()), None)
    except ValueError:
        # Some built-in functions have no signature.
        return
    except TypeError:
        raise bad_input(f"The task cannot be called with one argument. {advice}") from None
    if first and first.name in FIELD_NAMES and "TaskItem" not in str(first.annotation):
        raise bad_input(f'The task\'s parameter is named "{first.name}". {advice}')


def plan_tasks(task: object, options: ExperimentOptions) -> TaskPlan:
    timeout_ms = options.get("timeout_ms", TIMEOUT_MS)
    retries = options.get("retries", 0)
    if not (isinstance(task, Conversation) or callable(task)):
        raise bad_input("task must be a function from an item to its output.")
    if callable(task):
        _check_signature(task)
    if not (isinstance(timeout_ms, int | float) and timeout_ms > 0):
        raise bad_input(f"timeout_ms is {timeout_ms!r}. It must be more than 0.")
    if not (isinstance(retries, int) and retries >= 0):
        raise bad_input(f"retries is {retries!r}. It must be a whole number, and at least 0.")
    return TaskPlan(task, timeout_ms, retries, _tracer_for(options.get("tracing")), options.get("max_cost_usd"))


def _tracer_for(tracing: bool | None) -> "type[ItemTracer] | None":
    """None asks for traces if the extra is installed."""
    if tracing is False:
        return None
    try:
        from .tracing import ItemTracer
    except ImportError:
        if tracing:
            packages = "opentelemetry-sdk opentelemetry-exporter-otlp-proto-common"
            raise bad_input(f"Tracing needs the `tracing` extra. Install it with `pip install {packages}`.") from None
        return None
    return ItemTracer


def _with_fresh_links(session: Session, experiment_id: str, case: _Case) -> _Case:
    """Items are fetched long before a slow run reaches them, and the links to their media last an hour."""
    soon = datetime.now(timezone.utc) + FRESH_FOR
    if all(not reference.media or reference.media.url_expiry > soon for reference in case.media_references):
        return case
    return next(session.api.pages(SLOTS, id=experiment_id, filter={"itemKey": case.key})).item


def _item_of(url: str, case: _Case, trial: int) -> TaskItem:
    """A copy, so that a task which changes its item and then fails is tried again on the real one."""
    references = [
        reference.model_copy(update={"media": reference.media.model_copy(update={"url": url + reference.media.url})})
        if reference.media
        else reference
        for reference in case.media_references
        if reference.field != "EXPECTED_OUTPUT"
    ]
    return TaskItem(
        key=case.key,
        trial=trial,
        input=copy.deepcopy(case.input),
        context=copy.deepcopy(case.context),
        metadata=copy.deepcopy(case.metadata or {}),
        tags=list(case.tags),
        media_references=references,
    )


def run_tasks(
    session: Session,
    runner: Runner,
    experiment: Named,
    due: int,
    plan: TaskPlan,
    *,
    watch: Watch | None = None,
    on_saved: Callable[[list[JsonObject]], None] | None = None,
) -> None:
    """Outputs are saved as they come, so an interruption loses only the tasks under way."""
    api = session.api

    def save(outputs: list[JsonObject]) -> None:
        try:
            save_outputs(api, experiment.id, outputs)
        except BaseException:
            if watch:
                # The server would never allow more tasks, so none would come to learn of the failure.
                runner.stopped.set()
            raise
        if on_saved:
            on_saved(outputs)

    outbox: Outbox[JsonObject] = Outbox(save)
    tracer = None if plan.tracer is None else plan.tracer(api, session.slug, experiment.name)
    attempts = Attempts(runner, plan.timeout_ms)
    progress = Progress(f"Running {experiment.name}", due, session.quiet)
    failed: list[str] = []
    if isinstance(plan.task, Conversation):
        perform = partial(Conversations(api, experiment.id, plan.task, plan.max_cost_usd).hold, attempts)
    else:
        perform = partial(attempts.make, plan.task)

    def run(slot: _Slot) -> None:
        outbox.ready()
        for tries in itertools.count(1):
            case = _with_fresh_links(session, experiment.id, slot.item)
            attempt = partial(perform, _item_of(api.url, case, slot.trial))
            # Each try has a trace of its own, or the tool calls of one that failed would count as the output's.
            output = tracer.trace(case.key, case.input, attempt) if tracer else attempt()
            if "error" not in output or tries > plan.retries:
                break
            runner.sleep(min(FIRST_PAUSE_SECONDS * 2 ** (tries - 1), LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1))
        if plan.retries:
            output["attempts"] = tries
        outbox.add({**output, "itemKey": case.key, "trial": slot.trial}, len(json.dumps(output)))
        if "error" in output:
            failed.append(case.key)
        progress.advance(f"{len(failed)} failed" if failed else "")

    lacking = {"status": ["MISSING", "FAILED", "ABANDONED"]}
    slots = api.pages(SLOTS, id=experiment.id, filter=lacking, shuffled=watch is not None)
    with ExitStack() as afterwards:
        if tracer:
            afterwards.callback(tracer.close)
        afterwards.callback(outbox.flush)
        with progress:
            runner.each(watch.pace(slots, runner) if watch else slots, runner.concurrency, run, progress)
    if attempts.stray_key is not None:
        log.warning(
            'The task returned a dict with "output" and "%s", so the whole dict is its answer. To score "output" '
            "alone, return only the fields of a TaskResult. If you mean the whole, return TaskResult(output=...).",
            attempts.stray_key,
        )
    if failed and attempts.first_raised is not None:
        # A stored error has no traceback, and the first one usually explains the rest.
        log.warning("The task failed on %d of %d. It first raised:", len(failed), due, exc_info=attempts.first_raised)
