"""Asks the server for a release check, and does what the server needs of this program for one."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from .._json import given, to_json
from .._operation import Identified, Named, Operation, Reply, mutation, selection
from .._session import Session
from ..errors import EvalgraphError, bad_input
from ..options import GateOptions
from ..replies import PolicyCheck, ReleaseDecision
from ..results import Check, Comparison, ComparisonFields, ExperimentResult, Report
from . import scoring
from .calls import Runner
from .figures import RunLocal, record_baseline_figures
from .local import Local
from .local_runs import LocalRun


class Gate(Reply):
    policy: str
    policy_id: str | None
    baseline_id: str | None
    baseline_alias: str | None
    without_baseline: str
    promote: str | None

    def baseline(self) -> dict[str, object]:
        return given(baseline_id=self.baseline_id, baseline_alias=self.baseline_alias)


class _Scoring(Identified):
    experiment: Named


class _Rescored(Reply):
    metric: str


class _Step(Reply):
    cursor: str | None
    baseline: Named | None
    score_locally: list[str]
    started: list[_Scoring]
    awaited: list[_Scoring]
    summarise_runs: list[Named] | None
    failure: str | None
    rescored: list[_Rescored]
    notes: list[str]


class _Verdict(Reply):
    passed: bool
    headline: str
    notes: list[str]
    checks: list[PolicyCheck]
    comparison: ComparisonFields | None


class _CheckReport(Report):
    junit: str | None


class _Checked(_Verdict):
    experiment_report: _CheckReport


class _Decided(Reply):
    check: _Checked
    decision: ReleaseDecision


_CHECKED = f"""{{
  ... {selection(_Verdict)}
  experimentReport(client: PYTHON, notes: $notes, promote: $promote) {selection(_CheckReport)}
}}"""

PLAN = Operation(Gate, "planGate", "query ($input: PlanGateInput!) { planGate(input: $input) {...} }")
PREPARE = mutation("prepareCheck", _Step, repeatable=True)
CHECK = Operation(
    _Checked,
    "node.releaseCheck",
    f"""query ($id: ID!, $policy: String!, $baselineId: ID, $baselineAlias: String, $without: WithoutBaseline,
               $notes: [String!], $promote: String) {{
      node(id: $id) {{ ... on Experiment {{
        releaseCheck(policy: $policy, baselineId: $baselineId, baselineAlias: $baselineAlias, withoutBaseline: $without)
        {_CHECKED}
      }} }}
    }}""",
)
DECIDE = Operation(
    _Decided,
    "recordReleaseDecision",
    f"""mutation ($input: RecordReleaseDecisionInput!, $notes: [String!], $promote: String) {{
      recordReleaseDecision(input: $input) {{ decision {selection(ReleaseDecision)} check {_CHECKED} }}
    }}""",
)


def _policy_of(reference: str | os.PathLike[str] | Mapping[str, object] | None) -> dict[str, object]:
    """A policy is a block of rules, its YAML, the path of a file, or the name of a saved one."""
    if reference is None:
        return {}
    if isinstance(reference, Mapping):
        return {"policy": json.dumps(to_json(reference), indent=1)}
    if isinstance(reference, str) and not os.path.exists(reference):
        if re.search(r":\s", reference):
            return {"policy": reference}
        if not re.search(r"[\\/]|\.(ya?ml|json)$", reference, re.IGNORECASE):
            return {"policyName": reference}
    try:
        return {"policy": Path(reference).read_text("utf-8-sig"), "policyFile": os.fspath(reference)}
    except (OSError, UnicodeDecodeError) as error:
        raise bad_input(f"Cannot read the policy {os.fspath(reference)}: {error}") from None


def plan_gate(session: Session, options: GateOptions, metrics: Sequence[str] | None = None) -> Gate:
    """Checks all that can be checked before any work is done. `metrics` are those that will be scored, if known."""
    for need in ("baseline", "promote"):
        if options.get(need) is not None:
            session.require_stored_data(need)
    fields = given(
        project_slug=session.slug,
        baseline=options.get("baseline"),
        promote=options.get("promote"),
        require_baseline=options.get("require_baseline"),
        metrics=metrics,
    )
    return session.api.get(PLAN, input={**fields, **_policy_of(options.get("policy"))})


def _carry_out(
    session: Session,
    runner: Runner,
    candidate: Named,
    step: _Step,
    locals_: Sequence[Local],
    run_locals: Sequence[RunLocal],
) -> None:
    if step.failure:
        raise EvalgraphError("SCORING_FAILED", step.failure)
    if step.baseline is None:
        return
    for local in locals_:
        if local.name not in step.score_locally:
            continue
        if local.pairwise:
            LocalRun(session, candidate, local, baseline={"baselineId": step.baseline.id}).fill(runner)
        else:
            LocalRun(session, step.baseline, local, for_comparison=True).fill(runner)
    if step.summarise_runs is not None and run_locals:
        record_baseline_figures(session.api, runner, step.baseline.id, step.summarise_runs, run_locals)
    # The server says at the end whether a scoring's failure matters.
    for started in step.started:
        scoring.wait_for_own(session, runner, started.id, started.experiment.name)
    for awaited in step.awaited:
        scoring.wait_for(session, runner, awaited.id, awaited.experiment.name)


def check_gate(
    session: Session,
    runner: Runner,
    candidate: Named,
    gate: Gate,
    options: GateOptions,
    locals_: Sequence[Local] = (),
    run_locals: Sequence[RunLocal] = (),
) -> ExperimentResult:
    """Makes the two sides comparable where it may, then checks the candidate."""
    api = session.api
    sides = {"experimentId": candidate.id, **gate.baseline()}
    may_do = given(
        judges=options.get("rescore_judges"),
        local_metrics=[local.name for local in locals_],
        **scoring.spending_of(options),
    )
    cursor = None
    while True:
        step = api.get(PREPARE, input={**sides, **may_do, "cursor": cursor})
        _carry_out(session, runner, candidate, step, locals_, run_locals)
        if (cursor := step.cursor) is None:
            break

    # A run that was told to stop must not go on to move an alias.
    runner.raise_if_stopped()
    shown = {"notes": step.notes, "promote": gate.promote}
    decision = None
    if gate.promote is not None or options.get("record") or options.get("note") is not None:
        policy = {"policyId": gate.policy_id} if gate.policy_id else {"policy": gate.policy}
        fields = given(without_baseline=gate.without_baseline, promote=gate.promote, note=options.get("note"))
        decided = api.get(DECIDE, input={**sides, **policy, **fields}, **shown)
        checked = decided.check
        decision = decided.decision
    else:
        checked = api.get(
            CHECK, id=candidate.id, policy=gate.policy, without=gate.without_baseline, **gate.baseline(), **shown
        )
    check = Check(
        passed=checked.passed,
        headline=checked.headline,
        checks=checked.checks,
        notes=[*step.notes, *checked.notes],
        rescored=list(dict.fromkeys(each.metric for each in step.rescored)),
        decision=decision,
        comparison=Comparison(checked.comparison) if checked.comparison else None,
        junit=checked.experiment_report.junit,
    )
    return ExperimentResult(api, candidate.id, (check, checked.experiment_report))
