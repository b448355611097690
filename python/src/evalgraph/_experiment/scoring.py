"""Starts a scoring on the server, and waits for it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from .._json import Json, given
from .._operation import Identified, Named, Operation, Reply, mutation
from .._progress import Progress, log
from .._session import Session
from ..errors import EvalgraphError
from ..options import Spending
from .calls import Runner

FIRST_POLL_SECONDS = 0.02
LONGEST_POLL_SECONDS = 0.5


class _Warned(Reply):
    name: str
    warnings: list[str]


class _Started(Identified):
    runs: list[_Warned]


class _Skippable(Reply):
    name: str
    skip_reason: str | None


class _Standing(Reply):
    status: str
    done: int
    total: int
    error: str | None
    runs: list[_Skippable]
    run_evaluations: list[_Skippable]


class _Planned(Reply):
    id: str | None
    name: str
    kind: str
    config: Json
    threshold: float | None


class ScoringPlan(Reply):
    names: list[str]
    evaluators: list[_Planned]
    metrics_set_id: str | None

    def as_input(self, spending: Spending, baseline: Mapping[str, object]) -> dict[str, object]:
        evaluators = [evaluator.model_dump() for evaluator in self.evaluators]
        return {**given(evaluators=evaluators, metrics_set_id=self.metrics_set_id, **spending_of(spending)), **baseline}


class _Problem(Reply):
    file: str
    message: str


PROBLEMS = Operation(list[_Problem], "pluginProblems", "query { pluginProblems {...} }")
PLAN = Operation(ScoringPlan, "planScoring", "query ($input: PlanScoringInput!) { planScoring(input: $input) {...} }")
START = mutation("scoreExperiment", _Started)
CANCEL = Operation(Identified, "cancelScoring", "mutation ($id: ID!) { cancelScoring(id: $id) {...} }")
FINISH = Operation(Identified, "finishScoring", "mutation ($id: ID!) { finishScoring(id: $id) {...} }", repeatable=True)
STANDING = Operation(_Standing, "node", "query ($id: ID!) { node(id: $id) { ... on Scoring {...} } }")


def spending_of(options: Spending) -> dict[str, object]:
    return {"max_cost_usd": options.get("max_cost_usd"), "bypass_cache": options.get("bypass_cache")}


def plan_scoring(
    session: Session, evaluators: Sequence[object], metrics_set: str | None, local_names: Sequence[str]
) -> ScoringPlan:
    """Checks every evaluator, and writes nothing yet."""
    for problem in session.api.get(PROBLEMS):
        log.warning("%s did not load: %s", problem.file, problem.message)
    fields = given(project_slug=session.slug, evaluators=evaluators, metrics_set=metrics_set, local_names=local_names)
    return session.api.get(PLAN, input=fields)


def wait_for(session: Session, runner: Runner, scoring_id: str, title: str) -> _Standing:
    """It asks now and then, because a thread that reads a subscription cannot be told to stop."""
    pause = FIRST_POLL_SECONDS
    with Progress(f"Scoring {title}", 0, session.quiet) as progress:
        while (standing := session.api.get(STANDING, id=scoring_id)).status in ("QUEUED", "RUNNING"):
            progress.set(standing.done, standing.total, "waiting for a worker" if standing.status == "QUEUED" else "")
            progress.draw()
            runner.sleep(pause)
            pause = min(pause * 1.5, LONGEST_POLL_SECONDS)
    return standing


@contextmanager
def _cancelled_on_failure(session: Session, scoring_id: str) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(EvalgraphError):
            session.api.get(CANCEL, id=scoring_id)
        raise


def wait_for_own(session: Session, runner: Runner, scoring_id: str, title: str) -> _Standing:
    """For a scoring that this program started, which Ctrl-C cancels."""
    with _cancelled_on_failure(session, scoring_id):
        standing = wait_for(session, runner, scoring_id, title)
    if standing.status == "CANCELLED":
        raise EvalgraphError("INTERRUPTED", f"The scoring of {title} was cancelled.")
    return standing


@contextmanager
def scoring(
    session: Session, runner: Runner, experiment: Named, fields: Mapping[str, object], *, follow: bool
) -> Iterator[None]:
    """The server scores while the block runs: with `follow`, each output as the block records it."""
    api = session.api
    started = api.get(START, input={**fields, "experimentId": experiment.id, "follow": follow})
    with _cancelled_on_failure(session, started.id):
        for run in started.runs:
            for warning in run.warnings:
                log.warning("%s: %s", run.name, warning)
        yield
        if follow:
            api.get(FINISH, id=started.id)
    standing = wait_for_own(session, runner, started.id, experiment.name)
    if standing.status == "FAILED":
        raise EvalgraphError("SCORING_FAILED", f"The scoring of {experiment.name} failed.\n{standing.error}")
    for part in [*standing.runs, *standing.run_evaluations]:
        if part.skip_reason:
            log.warning("%s did not run. %s", part.name, part.skip_reason)
