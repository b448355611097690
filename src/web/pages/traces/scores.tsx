import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Evidence } from '../../ui/evidence.tsx';
import { counted } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { ReviewFields, ReviewScore } from '../reviews/review.ts';
import { ReviewList } from '../reviews/review-list.tsx';
import { VerdictButtons } from '../reviews/verdict-buttons.tsx';

export const ScoreBrief = graphql('fragment ScoreBrief on Score { id name value label passed }');
export const ScoreFields = graphql(
  `fragment ScoreFields on Score {
    ...ScoreBrief explanation metadata judgeModel author reviews { ...ReviewFields } resolution { status }
  }`,
  [ScoreBrief, ReviewFields],
);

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
  const { run, busy, error } = useAction(ReviewScore);
  return (
    <li>
      <div className="row spread">
        <span className="row">
          <ScoreBadge score={score} />
          <small>{score.judgeModel ?? score.author}</small>
        </span>
        {score.passed !== null && (
          <VerdictButtons
            reviews={score.reviews}
            busy={busy}
            onGive={(given) => run({ input: { scoreId: score.id, ...given } })}
          />
        )}
      </div>
      {score.explanation && <p>{score.explanation}</p>}
      <Evidence metadata={score.metadata} />
      <ReviewList reviews={score.reviews} status={score.resolution.status} />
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
