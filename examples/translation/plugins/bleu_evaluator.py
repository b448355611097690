"""Sentence-level BLEU, as sacreBLEU computes it."""

from dataclasses import dataclass
from typing import Annotated, Literal

import sacrebleu
from evalgraph.plugin import Context, Sample, Verdict, as_text, evaluator


@dataclass
class Config:
    tokenize: Annotated[Literal["13a", "intl", "zh", "char"], "How the texts are split into words."] = "13a"
    lowercase: bool = False


@evaluator(
    kind="sacrebleu",
    # Installed packages are not in the source hash, so the version names the one that decides the scores.
    version=f"1.0.0+sacrebleu.{sacrebleu.__version__}",
    description="How close a translation is to the reference, or to a list of them, by BLEU.",
    config=Config,
    needs=["output", "expected_output"],
    better_when={"brevity_penalty": "higher"},
)
def bleu(sample: Sample, context: Context[Config]) -> Verdict:
    expected = sample.expected_output
    references = [as_text(each) for each in (expected if isinstance(expected, list) else [expected])]
    metric = sacrebleu.BLEU(tokenize=context.config.tokenize, lowercase=context.config.lowercase, effective_order=True)
    result = metric.sentence_score(as_text(sample.output), references)
    # Rounding takes a perfect translation a little over 100.
    score = min(1.0, result.score / 100)
    return Verdict(score=score, explanation=str(result), metrics={"brevity_penalty": result.bp})
