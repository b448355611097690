from bleu_evaluator import bleu
from evalgraph.plugin import Sample
from evalgraph.plugin.testing import run_evaluator


def test_any_reference_counts():
    sample = Sample(output="Good morning.", expected_output=["Hello.", "Good morning."])
    assert run_evaluator(bleu, sample).score == 1


def test_case_counts_unless_the_config_says_otherwise():
    sample = Sample(output="GOOD MORNING", expected_output="good morning")
    assert run_evaluator(bleu, sample).score == 0
    assert run_evaluator(bleu, sample, config={"lowercase": True}).score == 1


def test_a_case_with_no_reference_is_skipped():
    assert run_evaluator(bleu, Sample(output="Hello.")).status == "SKIPPED"
