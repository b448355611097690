// What `evalgraph plugin new --python` writes. It needs only the standard library.
import type { Template } from './plugin-templates.ts';

const testHead = (module: string): string => `from evalgraph.plugin import Sample
from evalgraph.plugin.testing import run_evaluator

from ${module} import evaluate
`;

const codeTemplate = (kind: string, module: string): Template => ({
  plugin: `from dataclasses import dataclass

from evalgraph.plugin import Context, Sample, Verdict, as_text, evaluator


@dataclass
class Config:
    max: int = 100


@evaluator(
    kind="${kind}",
    version="1.0.0",  # Raise it when scores change.
    description="Passes when the answer has at most \`max\` words.",
    config=Config,
    needs=["output"],
)
def evaluate(sample: Sample, context: Context[Config]) -> Verdict:
    words = len(as_text(sample.output).split())
    return Verdict(
        passed=words <= context.config.max,
        explanation=f"It has {words} words.",
        metrics={"words": words},
    )
`,
  test: `${testHead(module)}

def test_a_short_answer_passes_and_a_long_one_fails():
    config = {"max": 2}
    assert run_evaluator(evaluate, Sample(output="Paris."), config=config).score == 1
    assert run_evaluator(evaluate, Sample(output="It is Paris."), config=config).score == 0
`,
});

const judgeTemplate = (kind: string, module: string): Template => ({
  plugin: `from dataclasses import dataclass

from evalgraph.plugin import Context, ModelConfig, Sample, Verdict, evaluator


@dataclass
class Opinion:
    reason: str
    courteous: bool


@evaluator(
    kind="${kind}",
    version="1.0.0",  # Raise it when the prompt changes.
    description="Passes when a judge finds the answer courteous.",
    config=ModelConfig,
    needs=["output"],
    uses=["judge"],
)
def evaluate(sample: Sample, context: Context[ModelConfig]) -> Verdict:
    opinion = context.judge(
        instructions="Decide whether the answer is courteous to the person who asked.",
        data={"question": sample.input, "answer": sample.output},
        schema=Opinion,
    )
    return Verdict(passed=opinion.courteous, explanation=opinion.reason)
`,
  test: `${testHead(module)}

def test_the_judges_verdict_becomes_the_score():
    judge = [{"reason": "It is curt.", "courteous": False}]
    result = run_evaluator(evaluate, Sample(output="Look it up."), judge=judge)
    assert result.score == 0
    assert result.questions[0].data["answer"] == "Look it up."


def test_a_reply_without_a_verdict_is_an_error():
    result = run_evaluator(evaluate, Sample(output="Hello."), judge=["I cannot say."])
    assert result.status == "ERROR"
`,
});

export const PYTHON_TEMPLATES = { CODE: codeTemplate, JUDGE: judgeTemplate };
