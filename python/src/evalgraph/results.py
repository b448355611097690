"""What an experiment came to. Each result prints as the server's report, in a terminal and in a notebook."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._experiment.stored import results_by_slot, stored_outputs
from ._frames import frame_of
from ._operation import Named, Operation, Reply
from ._transport import Transport
from .errors import GateFailedError
from .replies import EarlyStop, MetricComparison, NamedValue, PolicyCheck, ReleaseDecision, RunSummary

if TYPE_CHECKING:
    from pandas import DataFrame

CASE_COLUMNS = ["key", "trial", "input", "expected_output", "tags", "metadata", "output", "reasoning", "error"]
USAGE_COLUMNS = ["latency_ms", "input_tokens", "output_tokens", "cost_usd"]


class Report(Reply):
    text: str
    markdown: str
    html: str


class ExperimentMetricChange(Reply):
    name: str
    baseline: float | None
    candidate: float | None
    delta: float | None


class ComparisonFields(Reply):
    headline: str
    baseline: Named
    shared_items: int
    metrics: list[MetricComparison]
    experiment_metrics: list[ExperimentMetricChange]
    report: Report


class _Run(Named):
    summary: RunSummary


class _Project(Reply):
    slug: str


class _Stored(Named):
    project: _Project
    output_count: int
    failed_output_count: int
    missing_output_count: int
    experiment_metrics: list[NamedValue]
    runs: list[_Run]
    early_stop: EarlyStop | None


STORED = Operation(_Stored, "node", "query ($id: ID!) { node(id: $id) { ... on Experiment {...} } }")
REPORT = Operation(
    Report, "node.report", "query ($id: ID!) { node(id: $id) { ... on Experiment { report(client: PYTHON) {...} } } }"
)


class _Printed:
    def __init__(self, report: Report) -> None:
        self._report = report

    def __repr__(self) -> str:
        return self._report.text

    def _repr_html_(self) -> str:
        return self._report.html

    def to_markdown(self) -> str:
        """For a pull request."""
        return self._report.markdown


class Comparison(_Printed):
    """A candidate against its baseline, item by item."""

    def __init__(self, fields: ComparisonFields) -> None:
        super().__init__(fields.report)
        self.headline = fields.headline
        self.baseline = fields.baseline.name
        self.shared_items = fields.shared_items
        self.metrics = {metric.name: metric for metric in fields.metrics}
        self.experiment_metrics = {metric.name: metric for metric in fields.experiment_metrics}


@dataclass(frozen=True)
class Check:
    """The release check of a candidate."""

    passed: bool
    headline: str
    checks: list[PolicyCheck]
    notes: list[str]
    """What was not gated, and why."""
    rescored: list[str]
    """The metrics that were scored again so that the two sides could be compared."""
    decision: ReleaseDecision | None
    """Only if it was recorded, as it is for `promote`."""
    comparison: Comparison | None
    junit: str | None
    """JUnit XML, with a test case for each check."""


@dataclass(frozen=True)
class OutputCounts:
    recorded: int
    failed: int
    missing: int


class ExperimentResult(_Printed):
    def __init__(self, api: Transport, experiment_id: str, checked: tuple[Check, Report] | None = None) -> None:
        stored = api.get(STORED, id=experiment_id)
        super().__init__(checked[1] if checked else api.get(REPORT, id=experiment_id))
        self._api = api
        self._runs = stored.runs
        self.id = stored.id
        self.name = stored.name
        self.url = f"{api.url}/p/{stored.project.slug}/experiments/{stored.id}"
        """Its page in the dashboard."""
        self.metrics = {run.name: run.summary for run in stored.runs}
        """Each metric's summary, by name."""
        self.experiment_metrics = {metric.name: metric.value for metric in stored.experiment_metrics}
        """What run evaluators computed, and whatever else was logged."""
        self.early_stop = stored.early_stop if stored.early_stop and stored.early_stop.status == "STOPPED" else None
        """When it stopped, and what that saved. None unless it stopped early."""
        missing = stored.missing_output_count - (self.early_stop.saved_tasks if self.early_stop else 0)
        self.outputs = OutputCounts(stored.output_count, stored.failed_output_count, missing)
        self.check = checked[0] if checked else None
        self.passed = self.check.passed if self.check else None
        """Whether the gate passed. None when there was neither a policy nor a baseline."""
        self.comparison = self.check.comparison if self.check else None

    def __bool__(self) -> bool:
        """Otherwise `assert result` would pass a failed gate."""
        return bool(self.passed)

    def assert_passed(self) -> None:
        """Raises, with the report as its message, unless there was a gate and it passed."""
        # pytest then shows the test's own line, and not this one.
        __tracebackhide__ = True
        if not self.passed:
            reason = repr(self) if self.check else "Nothing was checked. Give a policy or a baseline."
            raise GateFailedError("GATE_FAILED", reason)

    def to_pandas(self) -> "DataFrame":
        """A row for each item and trial.

        Each metric has its score under its name, and `NAME.passed`, `NAME.status`, `NAME.label` and `NAME.explanation`.
        The score of an error or a skip is NaN. A metric that is named like another column has `NAME.score`.
        """
        columns = [*CASE_COLUMNS, *USAGE_COLUMNS, "trace_id"]
        scores = {run.name: f"{run.name}.score" if run.name in columns else run.name for run in self._runs}
        details = ("passed", "status", "label", "explanation")
        # A notebook often asks after the cell with the `with` block has ended.
        with self._api.reopened() as api:
            rows = {
                (output.item.key, output.trial): {**vars(output), **vars(output.item), "output": output.answer}
                for output in stored_outputs(api, self.id)
            }
            for run in self._runs:
                columns += [scores[run.name], *(f"{run.name}.{detail}" for detail in details)]
                for slot, result in results_by_slot(api, run.id).items():
                    rows[slot][scores[run.name]] = result.score
                    rows[slot] |= {f"{run.name}.{detail}": getattr(result, detail) for detail in details}
        frame = frame_of(rows.values(), columns, ["trial", *USAGE_COLUMNS, *scores.values()])
        # On a column of objects, `~` would turn True into -2.
        return frame.astype({f"{run.name}.passed": "boolean" for run in self._runs})
