import asyncio
import enum
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pydantic
import pytest

from evalgraph import plugin
from evalgraph.plugin import ModelConfig, Sample, Verdict, as_text, evaluator, read_verdict
from evalgraph.plugin._json import camel_case
from evalgraph.plugin._schema import json_schema, with_defaults
from evalgraph.plugin.testing import run_evaluator


def declare(function, **options):
    return evaluator(kind="test", version="1", description="For a test.", **options)(function)


@dataclass
class Opinion:
    good: bool


def ask(context, text="a"):
    return context.judge(instructions="Decide.", data={"answer": text, "absent": None}, schema=Opinion)


def test_the_contract_imports_only_the_standard_library():
    script = """
import sys
before = set(sys.modules)
import evalgraph.plugin.testing
names = {name.split(".")[0] for name in set(sys.modules) - before}
print(sorted(name for name in names - sys.stdlib_module_names if not name.startswith("_")))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['evalgraph']"


@pytest.mark.parametrize(
    ("returned", "score", "passed"),
    [
        (True, 1, True),
        (0.25, 0.25, None),
        (1, 1, None),
        (Fraction(1, 2), 0.5, None),
        (np.bool_(False), 0, False),
        (np.float32(0.5), 0.5, None),
        (np.int64(1), 1, None),
        (np.array(0.5), 0.5, None),
        (Verdict(passed=np.bool_(True)), 1, True),
        ({"score": np.float64(0.5), "passed": None, "explanation": None}, 0.5, None),
    ],
)
def test_verdicts(returned, score, passed):
    result = read_verdict(returned)
    assert (result.status, result.score, result.passed) == ("SCORED", score, passed)


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (None, "returned None"),
        (float("nan"), "returned nan"),
        (np.float32("inf"), "not a finite number"),
        (np.ma.masked, "returned None"),
        (87.5, "from 0 to 1"),
        ("yes", "returned 'yes'"),
        (np.array([0.5]), "returned [0.5]"),
        (Verdict(), "no score, passed or skip"),
        ({"score": None, "passed": True}, "the score None"),
        ({"score": True}, "the score True"),
        ({"passed": 1}, "must be a bool"),
        ({"score": 1, "metrics": {"bleu": float("nan")}}, "nan as metrics.bleu"),
        ({"score": 1, "metadata": {"seen": {1}}}, "as metadata.seen, which JSON cannot hold"),
        ({"score": 1, "reason": "x"}, 'unknown field "reason"'),
        ({"score": 1, "skip": "x"}, "both skip and a score"),
    ],
)
def test_what_is_no_verdict_is_an_error(returned, cause):
    result = read_verdict(returned)
    assert (result.status, result.score) == ("ERROR", None)
    assert cause in result.explanation


def test_a_sample_has_snake_case_fields_and_leaves_users_keys_alone():
    sample = Sample.from_json(
        {
            "expectedOutput": {"toolCalls": 1},
            "tokens": {"total": 3},
            "transcript": [{"role": "assistant", "content": "", "toolCalls": [{"name": "search", "id": "c1"}]}],
            "spans": [{"name": "chat", "parentSpanId": "a"}],
            "addedLater": True,
        }
    )
    assert as_text(sample.expected_output) == '{"toolCalls":1}'
    assert sample.tokens.total == 3
    assert sample.transcript[0].tool_calls[0].name == "search"
    assert sample.spans[0].parent_span_id == "a"
    assert sample.output is None


@pytest.mark.parametrize("name", ["Sample", "Document", "ToolCall", "Span", "Tokens", "Simulation"])
def test_each_field_of_the_sample_in_typescript_is_here_too(name):
    source = (Path(__file__).parents[3] / "src/plugin/sample.ts").read_text(encoding="utf-8")
    [body] = re.findall(rf"^export interface {name} {{(.*?)^}}", source, re.MULTILINE | re.DOTALL)
    theirs = set(re.findall(r"^  (\w+)\??:", body, re.MULTILINE))
    assert theirs
    assert theirs <= {camel_case(each.name) for each in fields(getattr(plugin, name))}


def test_a_sample_without_a_need_is_skipped():
    result = run_evaluator(declare(lambda sample: True, needs=["expected_output"]), Sample(output="a"))
    assert result.status == "SKIPPED"


def test_an_error_names_the_line_that_raised_it():
    result = run_evaluator(declare(lambda sample: 1 / 0), Sample())
    assert result.explanation.startswith("The evaluator raised ZeroDivisionError")
    assert f'File "{__file__}", line' in result.explanation
    assert "_attempt.py" not in result.explanation


class Mode(enum.Enum):
    FAST = "fast"


@dataclass
class Settings(ModelConfig):
    limit: Annotated[int, "The most words."] = 3
    mode: Mode = Mode.FAST
    unit: Literal["word", "line"] = "word"
    weights: dict[str, float] = field(default_factory=dict)
    opinions: tuple[Opinion, ...] = ()

    def __post_init__(self):
        if self.limit < 0:
            raise ValueError("limit cannot be negative.")


def test_a_dataclass_config_is_parsed_and_described():
    def check(sample, context):
        return context.config == Settings(weights={"a": 1.0}, opinions=(Opinion(True),))

    config = {"mode": "fast", "weights": {"a": 1}, "opinions": [{"good": True}]}
    assert run_evaluator(declare(check, config=Settings), Sample(), config=config).passed
    limit = json_schema(Settings)["properties"]["limit"]
    assert limit == {"type": "integer", "description": "The most words.", "default": 3}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"limit": True}, "limit: must be a whole number"),
        ({"limit": -1}, "cannot be negative"),
        ({"unit": "page"}, 'must be one of "word", "line"'),
        ({"opinions": [{}]}, "opinions.0.good: is missing"),
        ({"limt": 1}, "no setting named limt"),
    ],
)
def test_a_wrong_config_is_refused(config, cause):
    with pytest.raises(ValueError, match=cause):
        run_evaluator(declare(lambda sample: True, config=Settings), Sample(), config=config)


def test_a_dataclass_may_hold_any_json():
    @dataclass
    class Open:
        whole: plugin.JsonObject
        part: plugin.Json | None = None

    config = {"whole": {"a": [{"b": [1, None]}]}, "part": [True, 2]}
    same = declare(lambda sample, context: vars(context.config) == config, config=Open)
    assert run_evaluator(same, Sample(), config=config).passed


def test_a_default_is_stored_only_where_that_keeps_its_meaning():
    class Inner(pydantic.BaseModel):
        size: int = 1

    class Model(pydantic.BaseModel):
        plain: int = 2
        doubled: Annotated[int, pydantic.AfterValidator(lambda value: value * 2)] = 5
        inner: Inner | None = None

    assert with_defaults(Model, {}) == {"plain": 2}
    assert "size" in json_schema(Model)["properties"]["inner"]["anyOf"][0]["properties"]


def test_a_plain_function_asks_in_turn_and_from_threads():
    def vote(sample, context):
        with ThreadPoolExecutor() as pool:
            opinions = [ask(context), *pool.map(lambda text: ask(context, text), "bcd")]
        return sum(opinion.good for opinion in opinions) / 4

    result = run_evaluator(
        declare(vote, uses=["judge"]), Sample(), judge=lambda question: {"good": question.data["answer"] != "c"}
    )
    assert result.score == 0.75
    assert result.questions[0].data == {"answer": "a"}


def test_an_async_function_asks_at_once_even_inside_another_loop():
    async def both(sample, context):
        opinion, [vector] = await asyncio.gather(ask(context), context.embed(["abc"]))
        return Verdict(passed=opinion.good, metrics={"length": vector[0]})

    async def main():
        declared = declare(both, uses=["judge", "embed"])
        return run_evaluator(declared, Sample(), judge=[Opinion(True)], embed=lambda text: [len(text)])

    result = asyncio.run(main())
    assert (result.passed, result.metrics) == (True, {"length": 3})


def test_a_failed_question_is_an_error_even_if_it_is_caught():
    def forgiving(sample, context):
        try:
            return ask(context).good
        except Exception:
            return True

    unfit = run_evaluator(declare(forgiving, uses=["judge"]), Sample(), judge=[{"good": "yes"}])
    assert (unfit.status, "good: must be true or false" in unfit.explanation) == ("ERROR", True)
    assert 'Add uses=["judge"]' in run_evaluator(declare(forgiving), Sample()).explanation


def test_a_batch_gives_one_verdict_for_each_sample():
    assert run_evaluator(declare(lambda samples: np.full(len(samples), 0.5), batch_size=8), Sample()).score == 0.5
    assert "2 verdicts" in run_evaluator(declare(lambda samples: [1, 1], batch_size=8), Sample()).explanation


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (lambda output, expected, context: 1, {}, r"takes \(sample\)"),
        (lambda sample: 1, {"needs": "output"}, "must be a list"),
        (lambda sample: 1, {"config": Settings()}, "not an instance"),
        (lambda sample: 1, {"batch_size": 2, "uses": ["judge"]}, "cannot have uses"),
    ],
)
def test_a_wrong_declaration_says_what_to_change(function, options, cause):
    with pytest.raises(TypeError, match=cause):
        declare(function, **options)
