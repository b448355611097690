import asyncio
import os
import signal
import subprocess
import sys
import threading
import time

import pydantic
import pytest
from opentelemetry import trace

from evalgraph import EvalgraphError, TaskResult


def wrong_on_d(item):
    return "?" if item.input == "d" else item.input.upper()


def test_a_failed_gate_is_a_failed_assertion_with_the_report(run):
    result = run(task=wrong_on_d, evaluators=["exact_match"], policy={"exact_match": {"min": 0.9}})

    assert (result.metrics["exact_match"].mean, result.passed) == (0.75, False)
    assert [(check.status, check.actual) for check in result.check.checks if check.threshold == 0.9] == [
        ("FAILED", 0.75)
    ]
    with pytest.raises(AssertionError, match=r"(?s)^Gate failed.*exact_match") as failure:
        result.assert_passed()
    assert failure.value.code == "GATE_FAILED"
    assert repr(result) == str(result) == str(failure.value)
    assert "<table" in result._repr_html_()
    assert not result


def test_a_run_with_no_gate_never_passes(run):
    result = run(evaluators=[{"kind": "exact_match", "name": "same"}])

    assert (result.metrics["same"].mean, result.passed) == (1, None)
    with pytest.raises(AssertionError, match="Nothing was checked"):
        result.assert_passed()


def test_a_promoted_baseline_catches_a_regression(client, run):
    data = [{"input": f"word {at}", "expected_output": f"WORD {at}"} for at in range(12)]
    gate = {"data": data, "evaluators": ["exact_match"], "baseline": "main", "promote": "main"}
    policy = {"regression": {}, "exact_match": {"min": 0}}

    first = run(name="first", policy=policy, **gate)
    second = run(name="second", task=lambda item: "?", policy=policy, **gate)

    first.assert_passed()
    assert (first.check.decision.promoted_alias, second.check.decision.promoted_alias) == ("main", None)
    assert second.passed is False
    change = second.comparison.metrics["exact_match"]
    assert (change.status, change.delta, change.pairs) == ("REGRESSION", -1, 12)
    assert client.experiment("main").id == first.id
    assert client.compare("second", "main").metrics["exact_match"] == change
    assert client.check("second", baseline="first").passed is False


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"evaluators": ["exact_mach"]}, "exact_match"),
        ({"evaluators": "exact_match"}, "must be a list"),
        ({"evaluators": ["exact_match", "exact_match"]}, "Two evaluators"),
        ({"evaluators": [{"kind": "exact_match", "treshold": 1}]}, "treshold"),
        ({"evaluators": ["exact_match"], "policy": {"exact": {"min": 1}}}, "exact"),
        ({"evaluators": ["exact_match"], "policy": "missing.yaml"}, "missing.yaml"),
        ({"baseline": "mian"}, "There is no project"),
        ({"baseline": ""}, "baseline is empty"),
        ({"concurrency": 0}, "concurrency"),
        ({"timeout_ms": 0}, "timeout_ms"),
        ({"task": lambda *, item: item}, "cannot be called with one argument"),
        ({"task": lambda question: f"Answer {question}"}, 'parameter is named "question"'),
        ({"task": "upper"}, "task must be"),
        ({"data": None}, "name of a dataset"),
        ({"data": [{"expected_output": "A"}]}, "input"),
    ],
)
def test_a_mistake_is_refused_before_any_task_runs(run, options, cause):
    called = []

    with pytest.raises(EvalgraphError, match=cause):
        run(**{"task": called.append, **options})

    assert called == []


def test_a_dict_that_is_nearly_a_result_is_scored_whole_with_a_warning(run, caplog):
    result = run(task=lambda item: {"output": item.input.upper(), "sources": []}, evaluators=["exact_match"])

    assert result.metrics["exact_match"].mean == 0
    assert caplog.text.count('a dict with "output" and "sources"') == 1


def test_a_misspelt_option_does_not_leave_a_run_without_its_gate(run):
    with pytest.raises(TypeError, match="polcy"):
        run(polcy={})


def test_each_way_that_a_task_fails_scores_zero_and_says_why(run, outputs):
    hung = threading.Event()

    def task(item):
        if item.key == "timeout":
            item.signal.wait(30)
            hung.set()
        if item.key == "exit":
            sys.exit(3)
        if item.key == "raise":
            raise KeyError("city")
        refused = TaskResult(output="x", usage={"input_tokens": "many"})
        return {"nothing": None, "nan": float("nan"), "object": object(), "refused": refused}.get(item.key, "x")

    keys = ["fine", "timeout", "exit", "raise", "nothing", "nan", "object", "refused"]
    data = [{"key": key, "input": key, "expected_output": "x"} for key in keys]

    result = run(data=data, task=task, evaluators=["exact_match"], timeout_ms=1000)

    assert (result.metrics["exact_match"].mean, result.outputs.failed) == (1 / 8, 7)
    errors = {key: output["error"] for key, output in outputs(result, "error").items()}
    assert errors["timeout"] == "TimeoutError: The task did not finish within 1000 ms."
    assert (errors["exit"], errors["raise"]) == ("SystemExit: 3", "KeyError: 'city'")
    assert "JSON cannot hold" in errors["object"]
    assert "could not be stored" in errors["refused"]
    assert hung.wait(5)


def test_a_task_is_tried_again_on_an_untouched_item(run, outputs):
    seen = []

    def task(item):
        seen.append(item.input.pop())
        if len(seen) == 1:
            raise ConnectionError
        return "ok"

    result = run(data=[{"key": "a", "input": ["x"]}], task=task, retries=2)

    assert seen == ["x", "x"]
    assert outputs(result, "output attempts") == {"a": {"output": "ok", "attempts": 2}}


def test_trials_run_as_many_at_once_as_asked(run):
    together = threading.Barrier(4, timeout=20)
    running = []
    most = []

    def task(item):
        running.append(item)
        most.append(len(running))
        together.wait()
        running.remove(item)
        return item.input.upper() if item.trial == 1 else "?"

    summary = run(task=task, trials=2, concurrency=4, evaluators=["exact_match"]).metrics["exact_match"]

    assert (summary.mean, summary.scored, summary.flaky_items, max(most)) == (0.5, 8, 4, 4)


def test_async_tasks_run_inside_a_running_loop_and_share_one_across_runs(run):
    loops = set()
    cancelled = threading.Event()

    async def task(item):
        loops.add(asyncio.get_running_loop())
        try:
            await asyncio.sleep(30 if item.input == "d" else 0)
        except asyncio.CancelledError:
            cancelled.set()
            raise
        return item.input.upper()

    async def notebook_cell():
        return run(task=lambda item: task(item), evaluators=["exact_match"], timeout_ms=500)

    assert asyncio.run(notebook_cell()).metrics["exact_match"].mean == 0.75
    run(task=task, selection={"keys": ["a"]})
    assert len(loops) == 1
    assert cancelled.wait(5)


def test_the_async_form_runs_tasks_on_the_callers_loop(client, words):
    async def main():
        loop = asyncio.get_running_loop()

        async def task(item):
            return asyncio.get_running_loop() is loop

        def same_loop(sample):
            return sample.output

        return await client.run_experiment_async(name="async", data=words, task=task, evaluators=[same_loop])

    assert asyncio.run(main()).metrics["same_loop"].mean == 1


def test_cancelling_the_async_form_stops_its_tasks(client, words):
    started = []

    async def main():
        begun = asyncio.Event()

        async def task(item):
            started.append(item.key)
            begun.set()
            await asyncio.sleep(30)

        running = asyncio.ensure_future(client.run_experiment_async(name="cut", data=words, task=task, concurrency=1))
        await begun.wait()
        running.cancel()
        await asyncio.wait([running])
        return running.cancelled()

    assert asyncio.run(main())
    assert (started, client.experiment("cut").outputs.missing) == (["a"], 4)


def test_a_result_carries_structured_output_documents_and_usage(run, outputs):
    class City(pydantic.BaseModel):
        name: str

    def task(item):
        return TaskResult(output=City(name="Paris"), documents=[{"id": 1}], usage={"input_tokens": 3, "cost_usd": 0.5})

    result = run(data=[{"key": "a", "input": "?"}], task=task, parameters={"top_k": 3})

    assert outputs(result, "output documents { id } inputTokens costUsd")["a"] == {
        "output": {"name": "Paris"},
        "documents": [{"id": "1"}],
        "inputTokens": 3,
        "costUsd": 0.5,
    }


def test_resume_runs_only_what_is_missing_or_failed(run):
    stop = threading.Event()
    called = []

    def interrupted(item):
        if item.key == "c":
            stop.set()
            item.signal.wait(30)
        return None if item.key == "b" else item.input.upper()

    def task(item):
        called.append(item.key)
        return item.input.upper()

    def loud(sample):
        return sample.output.isupper()

    options = {"evaluators": ["exact_match", loud], "concurrency": 1}
    with pytest.raises(EvalgraphError, match="resume=True") as interruption:
        run(task=interrupted, signal=stop, **options)
    with pytest.raises(EvalgraphError, match="parameters"):
        run(task=task, resume=True, parameters={"model": "other"}, **options)
    with pytest.raises(EvalgraphError, match="data"):
        run(task=task, resume=True, data=[{"input": "z"}], **options)
    result = run(task=task, resume=True, **options)

    assert interruption.value.code == "INTERRUPTED"
    assert called == ["b", "c", "d"]
    assert {name: (each.mean, each.scored) for name, each in result.metrics.items()} == {
        "exact_match": (1, 4),
        "loud": (1, 4),
    }


def test_ctrl_c_saves_what_is_done_and_does_not_wait_for_a_hung_task(client):
    program = """
import time, evalgraph
def task(item):
    if item.input == 2:
        print("hung", flush=True)
        time.sleep(600)
    return "done"
with evalgraph.connect() as client:
    data = [{"input": at} for at in range(5)]
    client.run_experiment(name="long", data=data, task=task, concurrency=1, evaluators=["exact_match"], tracing=False)
"""
    env = {**os.environ, "EVALGRAPH_URL": client.url, "EVALGRAPH_PROJECT": client.project}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", handler + program], env=env, **pipes) as process:
        assert process.stdout.readline() == "hung\n"
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=30)

    assert "Running long" in errors
    assert "resume=True" in errors
    assert errors.endswith("KeyboardInterrupt\n")
    stored = client.experiment("long").outputs
    assert (stored.recorded, stored.missing) == (2, 3)


def test_each_item_has_a_trace_that_holds_the_tasks_spans(run, outputs):
    tracer = trace.get_tracer("application")

    def plain(item):
        with tracer.start_as_current_span(f"look up {item.key}"):
            time.sleep(0.01)
            return "found"

    async def asynchronous(item):
        with tracer.start_as_current_span(f"look up {item.key}"):
            await asyncio.sleep(0.01)
            return "found"

    for task in (plain, asynchronous):
        traces = outputs(run(task=task, tracing=None), "trace { input output spans { nodes { name } } }")

        assert traces == {
            key: {"trace": {"input": key, "output": "found", "spans": {"nodes": [{"name": name} for name in names]}}}
            for key, names in ((key, ["shouting", f"look up {key}"]) for key in "abcd")
        }


def test_local_data_never_replaces_a_datasets_own_cases(client, run):
    client.dataset("golden", create=True).upsert([{"input": "kept"}])

    with pytest.raises(EvalgraphError, match="cases of its own"):
        run(dataset="golden")

    assert [item.input for item in client.dataset("golden").items()] == ["kept"]


def test_an_experiment_records_its_commit_and_no_token(client, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "EVALGRAPH_DISABLE_GIT"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CI_COMMIT_SHA", "abc1234")
    monkeypatch.setenv("CI_COMMIT_BRANCH", "fix")
    monkeypatch.setenv("CI_PROJECT_URL", "https://user:to/ken@git.example.com/team/app")
    query = "query ($id: ID!) { node(id: $id) { ... on Experiment { git { commit branch remoteUrl } } } }"

    git = client.request(query, {"id": run(git=True).id})["node"]["git"]

    assert git == {"commit": "abc1234", "branch": "fix", "remoteUrl": "https://git.example.com/team/app"}
