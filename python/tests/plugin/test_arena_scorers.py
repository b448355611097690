from types import ModuleType

import pytest

from evalgraph.plugin import Sample
from evalgraph.plugin._arena_scorers import ScoreResult, scorer, scorers_in
from evalgraph.plugin.testing import run_evaluator


@pytest.mark.parametrize(
    ("returned", "score"), [(-0.2, 0), (0.5, 0.5), (1.0001, 1), (2, None), (ScoreResult(score=20), None)]
)
def test_a_score_on_another_scale_is_an_error_and_not_full_marks(returned: object, score: float | None) -> None:
    module = ModuleType("scorers")
    vars(module)["marks"] = scorer("marks", requires_reference=False)(lambda *_: returned)
    [marks] = scorers_in(module)

    result = run_evaluator(marks, Sample(output="Yes."))

    assert (result.status, result.score) == ("ERROR" if score is None else "SCORED", score)
