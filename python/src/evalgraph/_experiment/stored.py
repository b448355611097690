"""Reads an experiment's outputs back, as evaluators see them."""

from collections.abc import Iterator
from typing import Literal

from .._json import Json, JsonObject
from .._operation import Operation, Page, Reply
from .._transport import Transport
from ..plugin import Result
from ..replies import NamedValue


class _Case(Reply):
    key: str
    input: Json
    expected_output: Json
    context: Json
    metadata: Json
    tags: list[str]
    eval_type: str | None


class StoredOutput(Reply):
    item: _Case
    trial: int
    answer: Json
    reasoning: str | None
    error: str | None
    latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    trace_id: str | None


class StoredSample(Reply):
    item: _Case
    trial: int
    status: str
    sample: JsonObject | None

    def fields(self) -> JsonObject:
        """For `Sample.from_json`. An output that failed has only its item's."""
        return self.sample or {**self.item.model_dump(), "trial": self.trial}


class _Answer(Reply):
    answer: Json


class _WholeSample(Reply):
    sample: JsonObject | None
    baseline_output: _Answer | None = None


class _Key(Reply):
    key: str


class StoredResult(Reply):
    item: _Key
    trial: int
    status: Literal["SCORED", "SKIPPED", "ERROR"]
    score: float | None
    passed: bool | None
    label: str | None
    explanation: str | None
    metrics: list[NamedValue]
    metadata: JsonObject | None

    def result(self) -> Result:
        return Result(
            status=self.status,
            score=self.score,
            passed=self.passed,
            label=self.label,
            explanation=self.explanation,
            metrics={metric.name: metric.value for metric in self.metrics},
            metadata=self.metadata or {},
        )


_OUTPUTS = """query ($id: ID!, $filter: OutputFilter, $first: Int, $after: String) {
  node(id: $id) { ... on Experiment { outputs(filter: $filter, first: $first, after: $after) {...} } }
}"""
OUTPUTS = Operation(Page[StoredOutput], "node.outputs", _OUTPUTS)
SAMPLES = Operation(Page[StoredSample], "node.outputs", _OUTPUTS)
WHOLE_SAMPLE = Operation(
    list[_WholeSample],
    "node.outputs.nodes",
    """query ($id: ID!, $filter: OutputFilter, $parts: [LargePart!], $baselineId: ID!, $pairwise: Boolean!) {
      node(id: $id) { ... on Experiment { outputs(filter: $filter, first: 1) { nodes {
        sample(parts: $parts)
        baselineOutput(baselineId: $baselineId) @include(if: $pairwise) { answer }
      } } } }
    }""",
)
RESULTS = Operation(
    Page[StoredResult],
    "node.results",
    """query ($id: ID!, $first: Int, $after: String) {
      node(id: $id) { ... on EvaluationRun { results(first: $first, after: $after) {...} } }
    }""",
)


def stored_outputs(api: Transport, experiment_id: str) -> Iterator[StoredOutput]:
    return api.pages(OUTPUTS, id=experiment_id)


def stored_samples(api: Transport, experiment_id: str, *statuses: str) -> Iterator[StoredSample]:
    """The server makes every sample, so a local evaluator sees what a plugin would: the answer without reasoning."""
    return api.pages(SAMPLES, id=experiment_id, filter={"status": statuses} if statuses else None)


def stored_sample(api: Transport, experiment_id: str, key: str, trial: int) -> Iterator[StoredSample]:
    """Nothing if its task failed."""
    return api.pages(SAMPLES, id=experiment_id, filter={"itemKey": key, "trial": trial, "status": ["OK", "ABANDONED"]})


def whole_sample(
    api: Transport, experiment_id: str, stored: StoredSample, parts: list[str], baseline_id: str | None
) -> JsonObject:
    """With its large parts and the baseline's answer. One at a time, since a part may be huge or unreadable."""
    slot = {"itemKey": stored.item.key, "trial": stored.trial}
    against = {"baselineId": baseline_id or experiment_id, "pairwise": baseline_id is not None}
    [whole] = api.get(WHOLE_SAMPLE, id=experiment_id, filter=slot, parts=parts, **against)
    return {**(whole.sample or {}), "baselineOutput": whole.baseline_output.answer if whole.baseline_output else None}


def results_by_slot(api: Transport, run_id: str) -> dict[tuple[str, int], Result]:
    """By item key and trial."""
    return {(each.item.key, each.trial): each.result() for each in api.pages(RESULTS, id=run_id)}
