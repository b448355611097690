import pytest

from evalgraph import EvalgraphError

ITEMS = [{"key": f"q{at}", "input": at, "expected_output": "yes"} for at in range(200)]


def same(sample):
    return sample.output == sample.expected_output


@pytest.mark.parametrize("evaluators", [["exact_match"], [same], ["exact_match", same]])
def test_a_large_drop_stops_the_tasks_and_a_resume_finishes_them(run, client, caplog, evaluators):
    shared = {"data": ITEMS, "evaluators": evaluators}
    run(**shared, name="before", task=lambda item: "yes")
    asked = []

    def task(item):
        asked.append(item.input)
        return "no" if item.input % 5 else "yes"

    stopped = run(**shared, name="after", task=task, baseline="before", stop_early={"seed": 1}, concurrency=2)

    assert stopped.passed is False
    assert stopped.early_stop.items_counted <= len(asked) < 100
    assert max(asked[:20]) > 100
    assert stopped.outputs.missing == 0
    assert {metric.scored for metric in stopped.metrics.values()} == {stopped.early_stop.items_counted}
    assert "stopped early" in repr(stopped)
    b"".join(client.export("outputs", "after", format="JSONL", order_by="LATENCY_DESC"))
    assert "This file is partial" in caplog.text

    finished = run(**shared, name="after", task=task, baseline="before", resume=True)

    assert finished.early_stop is None
    assert {(metric.scored, metric.mean) for metric in finished.metrics.values()} == {(200, 0.2)}


def test_an_open_verdict_runs_every_item(run):
    shared = {"data": ITEMS[:60], "evaluators": ["exact_match", same], "task": lambda item: "yes"}
    run(**shared, name="before")

    result = run(**shared, name="after", baseline="before", stop_early=True)

    assert (result.passed, result.early_stop) == (True, None)
    assert {metric.scored for metric in result.metrics.values()} == {60}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop_early": True}, "needs a verdict"),
        ({"stop_early": "yes", "policy": {"regression": {}}}, "must be True, False"),
        ({"stop_early": {"seed": -1}, "policy": {"regression": {}}}, "whole number"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_before_any_task(run, options, message):
    with pytest.raises(EvalgraphError, match=message):
        run(evaluators=["exact_match"], task=lambda item: pytest.fail("It ran."), **options)
