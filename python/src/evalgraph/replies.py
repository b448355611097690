"""What calls give back. Each class has fields of the schema's type of that name, which describes them."""

from datetime import datetime

from ._json import Json
from ._operation import Named, Reply


class Interval(Reply):
    low: float
    high: float


class NamedValue(Reply):
    name: str
    value: float


class TrialRate(Reply):
    k: int
    pass_at_k: float
    pass_all_k: float


class RunSummary(Reply):
    """One metric of one experiment. `mean` is None if nothing was scored."""

    mean: float | None
    interval: Interval | None
    pass_rate: float | None
    coverage: float | None
    scored: int
    passed: int | None
    skipped: int
    errors: int
    missing: int
    flaky_items: int | None
    metrics: list[NamedValue]
    trial_rates: list[TrialRate]


class EarlyStop(Reply):
    """When an experiment stopped, and what that saved. Cost and time are estimates."""

    status: str
    summary: str | None
    seed: int
    items_counted: int
    item_count: int
    saved_tasks: int
    saved_results: int
    saved_cost_usd: float | None
    saved_seconds: float | None


class HeadToHead(Reply):
    wins: int
    ties: int
    losses: int


class MetricComparison(Reply):
    name: str
    status: str
    explanation: str
    pairs: int
    baseline_mean: float | None
    candidate_mean: float | None
    delta: float | None
    interval: Interval | None
    p_value: float | None
    adjusted_p_value: float | None
    better: int
    worse: int
    head_to_head: HeadToHead | None


class PolicyCheck(Reply):
    name: str
    status: str
    actual: float | None
    threshold: float | None
    reason: str


class ReleaseDecision(Reply):
    id: str
    promoted_alias: str | None


class Media(Reply):
    media_id: str
    content_type: str
    content_length: int
    reference_string: str
    url: str
    url_expiry: datetime


class MediaReference(Reply):
    field: str
    reference_string: str
    json_path: str
    media: Media | None


class DatasetItem(Reply):
    key: str
    input: Json
    expected_output: Json
    context: Json
    metadata: Json
    tags: list[str]
    weight: float
    eval_type: str | None
    source_trace_id: str | None
    source_span_id: str | None
    media_references: list[MediaReference]


class DatasetVersion(Reply):
    number: int
    item_count: int


class EmptiedField(Reply):
    field: str
    count: int


class DatasetChange(Reply):
    created: int
    updated: int
    unchanged: int
    archived: int
    forked: bool
    dry_run: bool
    recognized_as: str | None
    reused_settings: str | None
    emptied: list[EmptiedField]
    warnings: list[str]
    version: DatasetVersion


class ImportedExperiment(Named):
    item_count: int
    trials: int
    output_count: int
    failed_output_count: int


class OutputsImport(Reply):
    experiment: ImportedExperiment
    recognized_as: str | None
    warnings: list[str]


class Score(Reply):
    id: str
    name: str
    value: float | None
    label: str | None
    passed: bool | None
    explanation: str | None


class LiveResult(Reply):
    name: str
    status: str
    explanation: str | None


class LiveInteraction(Reply):
    id: str
    external_id: str | None
    subject: str
    trace_id: str | None
    span_id: str | None
    session_id: str | None
    question: str
    answer: str
    judge_status: str
    why_not_scored: str | None
    scores: list[Score]
    results: list[LiveResult]


class SubmittedInteraction(Reply):
    """All that a key with only the ingest scope may read."""

    id: str
    external_id: str | None
    judge_status: str
