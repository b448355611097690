import { ThumbsDown, ThumbsUp } from 'lucide-react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Evidence } from '../../ui/evidence.tsx';
import { counted } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';

export const ScoreBrief = graphql('fragment ScoreBrief on Score { id name value label passed }');
export const ScoreFields = graphql(
  `fragment ScoreFields on Score { ...ScoreBrief explanation metadata judgeModel author review { verdict reviewer comment correctedExplanation } }`,
  [ScoreBrief],
);
export const ReviewScore = graphql(`
  mutation ReviewScore($input: ReviewScoreInput!) { reviewScore(input: $input) { id } }
`);

type Brief = ResultOf<typeof ScoreBrief>;
type Score = ResultOf<typeof ScoreFields>;

export function ScoreBadge({ score: { name, value, label, passed } }: { score: Brief }) {
  return (
    <Badge tone={passed === null ? 'neutral' : passed ? 'good' : 'bad'}>
      {name} {value === null ? label?.slice(0, 40) : Number(value.toFixed(2))}
      {passed !== null && <span className="visually-hidden">{passed ? 'passed' : 'failed'}</span>}
    </Badge>
  );
}

/** The number of errors among live results, if there are any. */
export function ErrorCount({ results }: { results: { status: string }[] }) {
  const errors = results.filter(({ status }) => status === 'ERROR').length;
  return errors > 0 && <Badge tone="bad">{counted(errors, 'error')}</Badge>;
}

/** Errors and failures come first, so that a narrow cell never shows only the passes. */
export function ScoreBadges({ scores, results = [] }: { scores: Brief[]; results?: { status: string }[] }) {
  const failed = scores.filter(({ passed }) => passed === false);
  const others = scores.filter(({ passed }) => passed !== false);
  return (
    <span className="badges">
      <ErrorCount results={results} />
      {[...failed, ...others].map((score) => (
        <ScoreBadge key={score.id} score={score} />
      ))}
    </span>
  );
}

function ReviewableScore({ score }: { score: Score }) {
  const { run, error } = useAction(ReviewScore);
  const { id, review } = score;
  return (
    <li>
      <div className="row spread">
        <span className="row">
          <ScoreBadge score={score} />
          <small>{score.judgeModel ?? score.author}</small>
        </span>
        {score.passed !== null && (
          <span className="row verdicts">
            {(['AGREE', 'DISAGREE'] as const).map((verdict) => (
              <Button
                key={verdict}
                variant="ghost"
                icon={verdict === 'AGREE' ? ThumbsUp : ThumbsDown}
                aria-pressed={review?.verdict === verdict}
                onClick={() =>
                  run({
                    input: {
                      scoreId: id,
                      verdict,
                      comment: review?.comment,
                      correctedExplanation: review?.correctedExplanation,
                    },
                  })
                }
              >
                {verdict === 'AGREE' ? 'Agree' : 'Disagree'}
              </Button>
            ))}
          </span>
        )}
      </div>
      {score.explanation && <p>{score.explanation}</p>}
      <Evidence metadata={score.metadata} />
      {review?.correctedExplanation && <p>Corrected: {review.correctedExplanation}</p>}
      {review?.comment && <p>Comment: {review.comment}</p>}
      {review?.reviewer && <small>Reviewer: {review.reviewer}</small>}
      <Notice tone="bad">{error}</Notice>
    </li>
  );
}

export function ScoreList({ scores }: { scores: Score[] }) {
  if (scores.length === 0) return null;
  return (
    <ul className="plain-list">
      {scores.map((score) => (
        <ReviewableScore key={score.id} score={score} />
      ))}
    </ul>
  );
}
