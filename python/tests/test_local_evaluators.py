import asyncio
import dataclasses
import sys
import threading
import time
import types

import numpy
import pytest

from evalgraph import EvalgraphError
from evalgraph.plugin import Verdict, evaluator


def test_a_fault_is_an_error_and_never_a_score(run):
    def moody(sample):
        if sample.key == "raise":
            raise ValueError("no")
        if sample.key == "exit":
            sys.exit()
        if sample.key == "hang":
            time.sleep(3)
        return {"nan": float("nan"), "none": None, "large": 5, "text": "yes"}.get(sample.key, numpy.bool_(True))

    keys = ["fine", "raise", "exit", "hang", "nan", "none", "large", "text"]
    data = [{"key": key, "input": key} for key in keys]

    result = run(data=data, evaluators=[{"evaluate": moody, "timeout_ms": 500}], policy={"moody": {"min": 0.5}})

    summary = result.metrics["moody"]
    assert (summary.scored, summary.errors, summary.mean, result.passed) == (1, 7, 1, False)
    explanations = result.to_pandas().set_index("key")["moody.explanation"]
    assert explanations["raise"].startswith("The evaluator raised ValueError: no")
    assert explanations["hang"] == "The evaluator timed out after 500 ms."


def test_an_evaluator_sees_the_answer_without_its_reasoning_and_no_failed_output(run):
    seen = {}

    def task(item):
        return None if item.key == "d" else {"output": f"<think>Hm.</think>{item.input.upper()}", "documents": ["x"]}

    async def exact(sample):
        await asyncio.sleep(0)
        seen[sample.key] = sample
        return Verdict(passed=sample.output == sample.expected_output, metrics={"length": len(sample.output)})

    summary = run(task=task, evaluators=[exact]).metrics["exact"]

    assert (summary.mean, summary.missing, sorted(seen)) == (0.75, 1, ["a", "b", "c"])
    assert [(each.name, each.value) for each in summary.metrics] == [("length", 1)]
    assert (seen["a"].reasoning, seen["a"].raw_output) == ("Hm.", "<think>Hm.</think>A")
    assert seen["a"].documents[0].text == "x"


def test_a_plain_evaluator_takes_one_sample_at_a_time_unless_it_asks_for_more(run):
    metric = types.SimpleNamespace()
    all_four = threading.Barrier(4, timeout=20)

    def stateful(sample):
        metric.score = sample.key == "a"
        time.sleep(0.05)
        return metric.score

    def together(sample):
        return all_four.wait() >= 0

    frame = run(evaluators=[stateful, {"evaluate": together, "concurrency": 4}], concurrency=2).to_pandas()

    assert (list(frame["stateful"]), list(frame["together"])) == ([1, 0, 0, 0], [1, 1, 1, 1])


def test_a_task_that_always_fails_still_scores_zero(run):
    summary = run(task=lambda item: 1 / 0, evaluators=[{"name": "any", "evaluate": lambda sample: True}]).metrics["any"]

    assert (summary.mean, summary.missing) == (0, 4)


def test_a_plugins_evaluators_run_locally_with_their_config_needs_and_batches(run, words):
    @dataclasses.dataclass
    class Wanted:
        letter: str = "A"

    @evaluator(
        kind="is_letter", version="2", description="Is it that letter?", config=Wanted, needs=["expected_output"]
    )
    def is_letter(sample, context):
        return sample.output == context.config.letter

    sizes = []

    @evaluator(kind="batched", version="1", description="Scores several at once.", batch_size=3)
    def batched(samples):
        sizes.append(len(samples))
        return numpy.array([0.5 / (sample.key != "b") for sample in samples])

    as_e = {"evaluate": is_letter, "name": "is_e", "config": {"letter": "E"}}

    metrics = run(data=[*words, {"input": "e"}], evaluators=[is_letter, as_e, batched]).metrics

    assert (metrics["is_letter"].mean, metrics["is_letter"].skipped, metrics["is_e"].mean) == (0.25, 1, 0)
    assert (metrics["batched"].scored, metrics["batched"].errors, sizes) == (4, 1, [3, 1, 1, 1, 2])


def test_a_batch_that_is_sorted_in_place_keeps_each_verdict_with_its_sample(run, words):
    batches = []

    @evaluator(kind="sorts", version="1", description="Turns its list round.", batch_size=4)
    def sorts(samples):
        samples.reverse()
        batches.append(len(samples))
        return [sample.key == "a" for sample in samples]

    assert run(data=words, evaluators=[sorts]).metrics["sorts"].mean == 0.25
    assert batches == [4, 1, 1, 1, 1]


@evaluator(kind="judged", version="1", description="Asks a model.", uses=["judge"])
def judged(sample, context):
    return True


def in_another_librarys_style(output, expected):
    return output == expected


def of_the_output(output):
    return output == "A"


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        (lambda sample: True, "A lambda has no name"),
        (in_another_librarys_style, "it is given one sample"),
        (of_the_output, "it is given one sample"),
        (judged, "only the server provides"),
        ({"name": "x", "evaluate": lambda sample: True, "treshold": 1}, "no setting 'treshold'"),
        ({"name": "x", "evaluate": lambda sample: True, "threshold": 2}, "threshold"),
        ({"name": "x", "evaluate": lambda sample: True, "needs": ["outptu"]}, "no sample has"),
        ({"name": "x", "evaluate": lambda sample: True, "concurrency": 0}, "The evaluator x: concurrency is 0"),
        ({"name": "exact_match", "evaluate": lambda sample: True}, "Two evaluators"),
    ],
)
def test_an_evaluator_that_cannot_work_is_refused_before_any_task_runs(run, choice, cause):
    called = []

    with pytest.raises(EvalgraphError, match=cause):
        run(task=called.append, evaluators=["exact_match", choice])

    assert called == []


def shorter_than(limit):
    def short(sample):
        return len(sample.output) < limit

    return short


def test_an_edited_evaluator_scores_the_baseline_again_and_an_unedited_one_does_not(client, run):
    run(name="base", evaluators=[shorter_than(0)])

    same = run(name="same", evaluators=[shorter_than(0)], baseline="base")
    edited = run(name="edited", evaluators=[shorter_than(5)], baseline="base")

    assert (same.check.rescored, edited.check.rescored) == ([], ["short"])
    change = edited.comparison.metrics["short"]
    assert (change.baseline_mean, change.candidate_mean, change.delta) == (1, 1, 0)
    assert client.experiment("base").metrics["short"].mean == 0


def test_an_edited_evaluator_is_not_compared_where_nothing_can_score_the_baseline_again(client, run):
    run(name="base", evaluators=[shorter_than(0)])
    run(name="edited", evaluators=[shorter_than(5)])

    result = client.check("edited", baseline="base")

    assert result.passed is False
    assert result.comparison.metrics["short"].delta is None


def test_run_evaluators_give_figures_and_follow_an_edited_evaluator(run):
    def share(items):
        return {"value": numpy.mean([item.results["short"].score for item in items]), "metrics": {"n": len(items)}}

    base = run(name="base", evaluators=[shorter_than(0)], run_evaluators=[share])
    edited = run(name="edited", evaluators=[shorter_than(5)], run_evaluators=[share], baseline="base")

    assert base.experiment_metrics == {"share": 0, "share.n": 4}
    change = edited.comparison.experiment_metrics["share"]
    assert (change.baseline, change.candidate) == (1, 1)


def test_a_run_evaluator_that_gives_nan_fails_the_run(run):
    def broken(items):
        return float("nan")

    with pytest.raises(EvalgraphError, match="broken: The evaluator returned nan"):
        run(run_evaluators=[broken])


def test_stored_outputs_are_scored_by_local_and_server_evaluators(client, run):
    run(name="stored")

    result = client.score("stored", evaluators=["exact_match", shorter_than(5)])

    assert {name: summary.mean for name, summary in result.metrics.items()} == {"exact_match": 1, "short": 1}
