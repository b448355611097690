"""Scores an experiment's stored outputs with a local evaluator, and records the results."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import cast

from .._json import JsonObject, given
from .._operation import Identified, Named, Operation, Reply, mutation
from .._progress import Progress, log
from .._session import Session
from ..errors import EvalgraphError
from ..plugin import Result
from .calls import Runner
from .local import Local, evaluate
from .outbox import Outbox
from .outputs import is_refusal
from .stored import StoredSample, stored_sample, stored_samples, whole_sample


class _Run(Reply):
    skip_reason: str | None
    baseline: Identified | None


class _Counts(Reply):
    output_count: int
    failed_output_count: int


RECORD = mutation("recordResults", _Run, repeatable=True)
COUNTS = Operation(_Counts, "node", "query ($id: ID!) { node(id: $id) { ... on Experiment {...} } }")


def _result_input(stored: StoredSample, result: Result) -> dict[str, object]:
    slot = {"itemKey": stored.item.key, "trial": stored.trial}
    if result.status != "SCORED":
        return {**slot, "error" if result.status == "ERROR" else "skip": result.explanation}
    metrics = [{"name": name, "value": value} for name, value in result.metrics.items()]
    details = given(label=result.label, explanation=result.explanation, metadata=result.metadata or None)
    return {**slot, "score": result.score, "passed": result.passed, "metrics": metrics, **details}


class LocalRun:
    """Making one opens the run, so that a name or a threshold which the server refuses costs no task."""

    def __init__(
        self,
        session: Session,
        experiment: Named,
        local: Local,
        *,
        baseline: Mapping[str, object] | None = None,
        for_comparison: bool = False,
    ) -> None:
        self._session = session
        self._experiment = experiment
        self._local = local
        evaluator = local.setup.evaluator
        directions = (evaluator.better_when or {}).items()
        self._settings = given(
            experiment_id=experiment.id,
            name=local.name,
            version=evaluator.version,
            config={**local.config, "source_hash": local.source_hash},
            threshold=local.threshold,
            better_when=[{"name": name, "direction": direction.upper()} for name, direction in directions],
            for_comparison=for_comparison,
            pairwise=local.pairwise,
            reasoning_split=True,
        )
        against = baseline if local.pairwise and baseline else {}
        opening = {**self._settings, **against, "newRun": not for_comparison, "results": []}
        opened = session.api.get(RECORD, input=opening)
        self._skip_reason = opened.skip_reason
        self._scored: set[tuple[str, int]] = set()
        # An alias may move while the run is being filled.
        self._baseline_id = opened.baseline.id if opened.baseline else None
        self._settings |= given(baseline_id=self._baseline_id)

    def fill(self, runner: Runner) -> None:
        """Scores every stored output that has not failed. The server gives the others their 0."""
        local = self._local
        api = self._session.api
        if self._skip_reason:
            log.warning("%s did not run. %s", local.name, self._skip_reason)
            return
        counts = api.get(COUNTS, id=self._experiment.id)
        count = counts.output_count - counts.failed_output_count
        left = count - len(self._scored)
        with Progress(f"Scoring {self._experiment.name} on {local.name}", left, self._session.quiet) as progress:
            self.score(runner, stored_samples(api, self._experiment.id, "OK", "ABANDONED"), left, progress)
        # This call gives failed outputs their 0 even if there was nothing else to send.
        self._save([])

    def score(self, runner: Runner, outputs: Iterable[StoredSample], count: int, progress: Progress) -> None:
        """Leaves out those that it has scored before."""
        local = self._local
        if self._skip_reason:
            return
        outbox: Outbox[dict[str, object]] = Outbox(self._save)

        def add(stored: StoredSample, result: Result) -> None:
            self._scored.add((stored.item.key, stored.trial))
            entry = _result_input(stored, result)
            outbox.add(entry, len(json.dumps(entry)))
            progress.advance()

        def score(batch: list[StoredSample]) -> None:
            outbox.ready()
            readable: list[tuple[StoredSample, JsonObject]] = []
            for stored in batch:
                if stored.status == "ABANDONED":
                    # The server adds why.
                    add(stored, Result(status="ERROR", explanation="The simulated user failed."))
                    continue
                try:
                    readable.append((stored, self._sample_of(stored)))
                except EvalgraphError as error:
                    if error.code not in ("CONFLICT", "LIMIT_EXCEEDED") or error.busy:
                        raise
                    add(stored, Result(status="ERROR", explanation=error.message))
            results = evaluate(runner, local, [sample for _, sample in readable])
            for (stored, _), result in zip(readable, results, strict=True):
                add(stored, result)

        samples = (stored for stored in outputs if (stored.item.key, stored.trial) not in self._scored)
        batch_size = local.setup.evaluator.batch_size
        batches = iter(lambda: list(islice(samples, batch_size or 1)), [])
        paced = dataclasses.replace(runner, concurrency=local.concurrency or runner.concurrency)
        try:
            paced.each(batches, count, score, progress)
        finally:
            outbox.flush()

    def _sample_of(self, stored: StoredSample) -> JsonObject:
        if self._local.parts or self._baseline_id:
            return whole_sample(self._session.api, self._experiment.id, stored, self._local.parts, self._baseline_id)
        return stored.fields()

    def _save(self, results: Sequence[dict[str, object]]) -> None:
        """A result that the server refuses becomes an error that says why, and the others are still saved."""
        api = self._session.api
        try:
            api.get(RECORD, input={**self._settings, "results": results})
        except EvalgraphError as error:
            if not results or not is_refusal(error):
                raise
            if half := len(results) // 2:
                self._save(results[:half])
                self._save(results[half:])
                return
            refused = {key: results[0][key] for key in ("itemKey", "trial")}
            refused["error"] = f"The result could not be stored. {error.message[-500:]}"
            api.get(RECORD, input={**self._settings, "results": [refused]})


@contextmanager
def scoring_as_saved(
    session: Session, runner: Runner, experiment_id: str, runs: Sequence[LocalRun]
) -> Iterator[Callable[[list[JsonObject]], None]]:
    """Scores the outputs that are stored already, and gives a function to call with each batch that is saved after."""
    api = session.api
    unseen = Progress("", 0, quiet=True)

    def score(slots: list[tuple[str, int]]) -> None:
        try:
            samples = [sample for slot in slots for sample in stored_sample(api, experiment_id, *slot)]
            for run in runs:
                run.score(runner, samples, len(samples), unseen)
        except BaseException:
            # The tasks would otherwise wait for ever for the server to allow more.
            runner.stopped.set()
            raise

    waiting: Outbox[tuple[str, int]] = Outbox(score)

    def saved(outputs: list[JsonObject]) -> None:
        for output in outputs if runs else []:
            waiting.add((str(output["itemKey"]), cast(int, output["trial"])), 1)

    for run in runs:
        run.score(runner, stored_samples(api, experiment_id, "OK"), runner.concurrency, unseen)
    try:
        yield saved
    except BaseException:
        runner.stopped.set()
        try:
            waiting.flush()
        except EvalgraphError as error:
            # Whatever ended the tasks has interrupted the evaluators too, and is the error to report.
            if error.code != "INTERRUPTED":
                raise
        raise
    waiting.flush()
