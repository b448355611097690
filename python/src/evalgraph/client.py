"""`connect`, and the client that it gives."""

import asyncio
import base64
import hashlib
import os
import re
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from types import TracebackType
from typing import Literal, cast

from typing_extensions import Self, Unpack

from . import _live
from ._experiment import run
from ._experiment.calls import in_thread
from ._json import JsonObject, as_input, given
from ._operation import Operation, Reply
from ._progress import log
from ._session import Session
from ._settings import Address, blank_name, no_server, published_address, setting
from ._transport import OUTAGE_MS, Transport, Upload
from .datasets import Dataset
from .errors import EvalgraphError, bad_input
from .inputs import FileFormat, LiveInteractionFilter, LiveInteractionInput, ScoreInput, SpanIdInput
from .options import ExperimentOptions, GateOptions, ScoringOptions
from .replies import LiveInteraction, Media, SubmittedInteraction
from .results import Comparison, ComparisonFields, ExperimentResult
from .simulation import Conversation
from .task import Input, TaskItem

LIVE_POLL_SECONDS = 0.25


class _Viewer(Reply):
    project_slug: str | None


VIEWER = Operation(_Viewer, "viewer", "query { viewer {...} }")
COMPARE = Operation(
    ComparisonFields,
    "node.comparison",
    """query ($id: ID!, $baselineId: ID!, $clusterBy: String) {
      node(id: $id) { ... on Experiment { comparison(baselineId: $baselineId, clusterBy: $clusterBy) {...} } }
    }""",
)


def connect(
    url: str | None = None,
    *,
    project: str | None = None,
    api_key: str | None = None,
    data_dir: str | os.PathLike[str] | None = None,
    quiet: bool = False,
    outage_ms: float = OUTAGE_MS,
) -> "Client":
    """Connects to a running server. A wrong address or key fails here.

    Args:
        url: Or else EVALGRAPH_URL. With neither, the server that `evalgraph serve` runs on `data_dir`.
        project: Its slug, or else EVALGRAPH_PROJECT, the key's own project, or `default`. It is made when first
            written to.
        api_key: Or else EVALGRAPH_API_KEY.
        data_dir: Or else EVALGRAPH_DATA, or `.evalgraph`.
        quiet: Shows no progress.
        outage_ms: How long to keep trying when the server has gone.
    """
    named = setting(url, "EVALGRAPH_URL")
    folder = Path(setting(None if data_dir is None else os.fspath(data_dir), "EVALGRAPH_DATA") or ".evalgraph")
    address = Address(named, setting(api_key, "EVALGRAPH_API_KEY")) if named else published_address(folder)
    api = Transport(address.url, address.api_key, outage_ms)
    try:
        own_project = api.get(VIEWER).project_slug
    except BaseException as error:
        api.close()
        # A server that was killed has left its address behind.
        if not named and isinstance(error, EvalgraphError) and error.code in ("UNREACHABLE", "UNAUTHENTICATED"):
            raise no_server(folder) from None
        raise
    blank = blank_name("url", url, "EVALGRAPH_URL")
    # A key that is limited to one project leaves no doubt about which is meant.
    blank = blank or (None if own_project else blank_name("project", project, "EVALGRAPH_PROJECT"))
    return Client(Session(api, setting(project, "EVALGRAPH_PROJECT") or own_project or "default", quiet, blank))


class Client:
    """One project on one server. Experiments are named by name, alias or id. Threads may share a client."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._api = session.api
        self.url = session.api.url
        self.project = session.slug

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Client for {self.project!r} at {self.url}>"

    def close(self) -> None:
        self._api.close()

    def request(self, operation: str, variables: Mapping[str, object] | None = None) -> JsonObject:
        """Sends any operation, and gives its `data`. A query is tried again through a brief outage."""
        repeatable = not re.search(r"\bmutation\b", operation)
        return self._api.request(operation, variables or {}, repeatable=repeatable)

    def subscribe(
        self, operation: str, variables: Mapping[str, object] | None = None
    ) -> Generator[JsonObject, None, None]:
        """The events of any subscription. It subscribes again after a lost connection."""
        return self._api.subscribe(operation, variables or {})

    def project_id(self) -> str:
        return self._session.project_id()

    def dataset(
        self,
        name: str,
        *,
        create: bool = False,
        description: str | None = None,
        task_type: str | None = None,
        metadata: Mapping[str, object] | None = None,
    ) -> Dataset:
        """With `create`, it is made with these details if it does not exist."""
        details = given(description=description, task_type=task_type, metadata=metadata)
        found = self._session.dataset(name, details if create or details else None)
        return Dataset(self._api, found.id, found.name)

    def run_experiment(
        self, *, task: Callable[[TaskItem[Input]], object] | Conversation, **options: Unpack[ExperimentOptions]
    ) -> ExperimentResult:
        """Calls `task` on each item, scores its outputs and, with a policy or a baseline, checks the gate.

        The task may be plain or async, and this works inside a running event loop, as in a notebook.
        """
        runner = run.runner_for(options, ExperimentOptions)
        return run.run_experiment(self._session, runner, task, options)

    async def run_experiment_async(
        self, *, task: Callable[[TaskItem[Input]], object] | Conversation, **options: Unpack[ExperimentOptions]
    ) -> ExperimentResult:
        """`run_experiment` without blocking. Async tasks run on the caller's loop, with what is bound to it."""
        runner = run.runner_for(options, ExperimentOptions, asyncio.get_running_loop())
        running = asyncio.wrap_future(in_thread(lambda: run.run_experiment(self._session, runner, task, options)))
        try:
            outcome = await asyncio.shield(running)
        except asyncio.CancelledError:
            runner.stopped.set()
            # What is done is saved first.
            await running
            raise
        if outcome.error is not None:
            raise outcome.error
        return cast(ExperimentResult, outcome.value)

    def experiment(self, experiment: str) -> ExperimentResult:
        """An experiment as it stands."""
        return ExperimentResult(self._api, self._session.resolve("EXPERIMENT", experiment).id)

    def score(self, experiment: str, **options: Unpack[ScoringOptions]) -> ExperimentResult:
        """Scores stored outputs, and waits. With no evaluator named, the default metrics set scores them."""
        return run.score_stored(self._session, run.runner_for(options, ScoringOptions), experiment, options)

    def check(self, candidate: str, **options: Unpack[GateOptions]) -> ExperimentResult:
        """Checks a stored experiment against a release policy."""
        return run.check_stored(self._session, run.runner_for(options, GateOptions), candidate, options)

    def compare(self, candidate: str, baseline: str, *, cluster_by: str | None = None) -> Comparison:
        self._session.require_stored_data("compare")
        candidate_id = self._session.resolve("EXPERIMENT", candidate).id
        baseline_id = self._session.resolve("BASELINE", baseline).id
        return Comparison(self._api.get(COMPARE, id=candidate_id, baselineId=baseline_id, clusterBy=cluster_by))

    def export(
        self,
        what: Literal["dataset", "outputs", "results"],
        name: str,
        *,
        format: FileFormat,  # noqa: A002 - the schema's word
        dataset_version: int | None = None,
        filter: Mapping[str, object] | None = None,  # noqa: A002 - the schema's word
        metric: str | None = None,
        order_by: Literal[
            "ITEM",
            "SCORE_ASC",
            "SCORE_DESC",
            "LATENCY_ASC",
            "LATENCY_DESC",
            "COST_ASC",
            "COST_DESC",
            "LENGTH_ASC",
            "LENGTH_DESC",
        ] = "ITEM",
    ) -> Iterator[bytes]:
        """A dataset, or an experiment's outputs or results, as a file's bytes. Pass them to a file's `writelines`.

        `filter` is that of the list in the schema. For results, it and `order_by` look at the run named by `metric`.
        If the file is partial, as after an early stop, a warning is logged.
        """
        view = {"format": format, "filter": None if filter is None else as_input(filter)}
        if what == "dataset":
            link = self._api.find(_live.ITEMS_LINK, id=self.dataset(name).id, number=dataset_version, **view)
            if link is None:
                raise EvalgraphError("NOT_FOUND", f"The dataset has no version {dataset_version}.")
        elif what == "outputs":
            # Outputs have no score, so they keep the dataset's order when one is asked for.
            order = "ITEM" if order_by.startswith("SCORE") else order_by
            experiment = self._session.resolve("EXPERIMENT", name)
            link = self._api.get(_live.OUTPUTS_LINK, id=experiment.id, order=order, **view)
        elif what == "results":
            experiment = self._session.resolve("EXPERIMENT", name)
            link = self._api.get(_live.RESULTS_LINK, id=experiment.id, metric=metric, order=order_by, **view)
        else:
            raise bad_input(f'There is no export of {what!r}. Ask for "dataset", "outputs" or "results".')
        for warning in link.warnings:
            log.warning("%s", warning)
        return self._api.download(link.url)

    def submit_live_interactions(self, interactions: Sequence[LiveInteractionInput]) -> list[SubmittedInteraction]:
        """Up to 5,000 turns from production. A key with the ingest scope is enough."""
        listed = [as_input(interaction) for interaction in interactions]
        variables = {"input": {"projectSlug": self.project, "interactions": listed}}
        repeatable = all(interaction.get("externalId") for interaction in listed)
        return _live.SUBMIT.read(self._api.request(_live.SUBMIT.text, variables, repeatable=repeatable)) or []

    def record_scores(self, scores: Sequence[ScoreInput]) -> None:
        """Feedback, or your own judge's scores, on traces, spans, sessions and interactions."""
        listed = [as_input(score) for score in scores]
        self._api.get(_live.RECORD_SCORES, input={"projectSlug": self.project, "scores": listed})

    def score_live(
        self,
        *,
        trace_ids: Sequence[str] | None = None,
        spans: Sequence[SpanIdInput] = (),
        session_ids: Sequence[str] | None = None,
        interaction_ids: Sequence[str] | None = None,
        metrics_set: str | None = None,
        bypass_cache: bool = False,
    ) -> list[LiveInteraction]:
        """Scores production traffic with a metrics set, and waits for the results."""
        fields = given(
            project_id=self.project_id(),
            trace_ids=trace_ids,
            spans=[as_input(span) for span in spans] or None,
            session_ids=session_ids,
            interaction_ids=interaction_ids,
            metrics_set_id=None if metrics_set is None else self._session.resolve("METRICS_SET", metrics_set).id,
            bypass_cache=bypass_cache,
        )

        def when_scored(interaction_id: str) -> LiveInteraction:
            while (found := self._api.get(_live.INTERACTION, id=interaction_id)).judge_status not in (
                "SCORED",
                "ERROR",
            ):
                time.sleep(LIVE_POLL_SECONDS)
            return found

        return [when_scored(queued.id) for queued in self._api.get(_live.SCORE_LIVE, input=fields)]

    def live_updates(self, where: LiveInteractionFilter | None = None) -> Generator[LiveInteraction, None, None]:
        """Each live interaction, when it arrives or its status changes, from the first `next` on."""
        variables = {"projectId": self.project_id(), "filter": where and as_input(where)}
        with closing(self._api.subscribe(_live.UPDATES.text, variables)) as events:
            yield from filter(None, map(_live.UPDATES.read, events))

    def audit(self, experiment: str, metric: str, *, size: int | None = None) -> str:
        """Draws a random sample of an experiment's results on one metric. Gives the page where people review it."""
        runs = self._api.get(_live.RUNS, id=self._session.resolve("EXPERIMENT", experiment).id)
        run_id = next((each.id for each in runs if each.name == metric), None)
        if run_id is None:
            raise EvalgraphError("NOT_FOUND", f'The experiment "{experiment}" has not been scored on "{metric}".')
        audit = self._api.get(_live.CREATE_AUDIT, input=given(project_id=self.project_id(), run_id=run_id, size=size))
        return f"{self.url}/p/{self.project}/live/audits/{audit.id}"

    def upload_media(self, content: bytes, content_type: str) -> Media:
        """Bytes that the project already has are not sent again. Put the `reference_string` in an item."""
        media_id = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode()[:22]
        media = self._api.find(_live.FIND_MEDIA, slug=self.project, id=media_id) or self._api.get(
            _live.UPLOAD_MEDIA,
            input=given(project_id=self.project_id(), file=Upload("media", content), content_type=content_type),
        )
        return media.model_copy(update={"url": self.url + media.url})
