"""Transcripts, simulated users and pairwise evaluators."""

import json

import pytest
from opentelemetry import trace

from evalgraph import EvalgraphError, TaskResult, simulate_user

CALL = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": '{"order": 7}'}}
REFUNDING = [
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "ok"},
    {"role": "assistant", "content": "Refunded."},
]
EXPECTED = {"expected_tool_calls": [{"name": "refund", "arguments": {"order": 7}}]}


def test_a_transcript_gives_the_answer_the_tool_calls_and_a_measure(run):
    def steps(sample):
        return {"passed": sample.output == "Refunded.", "metrics": {"messages": len(sample.transcript)}}

    metrics = run(
        data=[{"input": "Refund order 7", "metadata": EXPECTED}],
        task=lambda item: {"transcript": [{"role": "user", "content": item.input}, *REFUNDING]},
        evaluators=["tool_calls", {"evaluate": steps, "needs": ["transcript"], "better_when": {"messages": "lower"}}],
    ).metrics

    assert (metrics["tool_calls"].mean, metrics["steps"].mean) == (1, 1)
    assert [(each.name, each.value) for each in metrics["steps"].metrics] == [("messages", 4)]


def test_an_answer_with_a_transcript_of_its_own_stays_whole(run):
    answer = {"transcript": [{"text": "Hello", "start": 0}]}

    assert run(task=lambda item: answer).to_pandas()["output"][0] == answer


def test_tool_calls_come_from_the_trace_of_the_try_that_succeeded(run):
    tracer = trace.get_tracer("application")
    tries = []

    def task(item):
        tries.append(item)
        name = "delete_account" if len(tries) == 1 else "refund"
        attributes = {"openinference.span.kind": "TOOL", "tool.name": name, "input.value": json.dumps({"order": 7})}
        with tracer.start_as_current_span(name, attributes=attributes):
            return 1 / 0 if len(tries) == 1 else "Refunded."

    def only_refunds(sample):
        return [call.name for call in sample.tool_calls] == ["refund"] and len(sample.spans) == 2

    evaluators = ["tool_calls:extra_calls=forbid", {"evaluate": only_refunds, "reads": ["spans"]}]

    result = run(data=[{"input": "?", "metadata": EXPECTED}], task=task, evaluators=evaluators, tracing=True, retries=1)

    assert [summary.mean for summary in result.metrics.values()] == [1, 1]


def test_a_scripted_user_talks_until_its_script_a_condition_or_a_failure_ends_it(run, outputs):
    seen = {}

    async def respond(turn):
        turn.state["turns"] = turn.state.get("turns", 0) + 1
        seen[turn.key] = (turn.turn, turn.state["turns"], [message.role for message in turn.messages])
        if turn.message == "Crash":
            raise ValueError("no")
        usage = {"input_tokens": 10, "output_tokens": 1}
        return (
            TaskResult(transcript=REFUNDING, usage=usage) if "7" in turn.message else {"output": "Hm.", "usage": usage}
        )

    scripts = {"whole": ["Order 7", "Thanks"], "stopped": ["Bye", "Unsaid"], "failed": ["Hi", "Crash", "Unsaid"]}
    data = [{"key": key, "input": script} for key, script in scripts.items()]

    result = run(data=data, task=simulate_user(respond, stop_when=lambda turn: turn.message == "Bye"))

    stored = outputs(result, "output error inputTokens toolCalls { name } simulation { endedBy turns }")
    assert stored["whole"] == {
        "output": "Hm.",
        "error": None,
        "inputTokens": 20,
        "toolCalls": [{"name": "refund"}],
        "simulation": {"endedBy": "SCRIPT_ENDED", "turns": 2},
    }
    assert seen["whole"] == (2, 2, ["user", "assistant", "tool", "assistant", "user"])
    assert stored["stopped"]["simulation"] == {"endedBy": "STOP_CONDITION", "turns": 1}
    assert (stored["failed"]["error"], stored["failed"]["simulation"]["endedBy"]) == (
        "ValueError: no",
        "APPLICATION_FAILED",
    )


def test_a_failure_of_the_simulation_is_an_error_and_no_score(run):
    task = simulate_user(lambda turn: "Hello", stop_when=lambda turn: 1 / 0)

    evaluators = [{"name": "any", "evaluate": lambda sample: True}]

    result = run(data=[{"input": ["Hi"]}], task=task, evaluators=evaluators, run_evaluators=[len])

    assert (result.metrics["any"].scored, result.metrics["any"].errors) == (0, 1)


def test_a_scenario_that_cannot_be_played_is_refused_and_leaves_no_experiment(client, run):
    called = []

    with pytest.raises(EvalgraphError, match="model"):
        run(data=[{"input": {"goal": "Get a refund."}}], task=simulate_user(called.append))

    assert called == []
    with pytest.raises(EvalgraphError, match="no experiment"):
        client.experiment("shouting")


def shorter(sample):
    ours = len(sample.output)
    theirs = len(sample.baseline_output)
    return 0.5 if ours == theirs else float(ours < theirs)


def test_a_pairwise_evaluator_scores_against_the_baseline(client, run):
    pairwise = {"evaluate": shorter, "needs": ["baseline_output"]}
    first = run(name="base", task=lambda item: None if item.key == "d" else "xx", evaluators=[pairwise])
    answers = {"a": "x", "b": "xx", "c": "xxx", "d": "xxxx"}

    def readable(items):
        return len(items[0].results)

    options = {"evaluators": [pairwise], "run_evaluators": [readable], "baseline": "base"}
    result = run(name="new", task=lambda item: answers[item.key], **options)

    assert result.experiment_metrics == {"readable": 0}
    assert first.metrics["shorter"].scored == 0
    assert list(result.to_pandas()["shorter"]) == [1, 0.5, 0, 1]
    record = result.comparison.metrics["shorter"].head_to_head
    assert (record.wins, record.ties, record.losses) == (2, 1, 1)
    assert client.score("base", evaluators=[pairwise], baseline="new").metrics["shorter"].mean == 0.375
