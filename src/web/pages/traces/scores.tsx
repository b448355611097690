import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Evidence } from '../../ui/evidence.tsx';
import { Notice } from '../../ui/states.tsx';
import { ReviewFields, ReviewScore } from '../reviews/review.ts';
import { ReviewList } from '../reviews/review-list.tsx';
import { VerdictButtons } from '../reviews/verdict-buttons.tsx';
import { type Unscored, UnscoredBadges } from './unscored.tsx';

export const ScoreBrief = graphql('fragment ScoreBrief on Score { id name value label passed }');
export const ScoreFields = graphql(
  `fragment ScoreFields on Score {
    ...ScoreBrief explanation metadata judgeModel author reviews { ...ReviewFields } resolution { status }
  }`,
  [ScoreBrief, ReviewFields],
);

type Brief = ResultOf<typeof ScoreBrief>;
type Score = ResultOf<typeof ScoreFields>;

const shownValue = ({ value, label }: Brief) => (value === null ? label?.slice(0, 40) : Number(value.toFixed(2)));

export function ScoreBadge({ score }: { score: Brief }) {
  const { name, passed } = score;
  return (
    <Badge tone={passed === null ? 'neutral' : passed ? 'good' : 'bad'}>
      <span className="score-name" title={name}>
        {name}
      </span>{' '}
      {shownValue(score)}
      {passed !== null && <span className="visually-hidden">{passed ? 'passed' : 'failed'}</span>}
    </Badge>
  );
}

const BADGES_IN_A_ROW = 2;

interface ScoreBadgesProps {
  scores: Brief[];
  unscored?: Unscored[];
  /** For a table's cell, which counts the scores that it has no room for. */
  inRow?: boolean;
  /** Badges that go before the others. */
  children?: ReactNode;
}

/** Errors, skips and failures come first, so that a narrow cell never shows only the passes. */
export function ScoreBadges({ scores, unscored = [], inRow, children }: ScoreBadgesProps) {
  const failedFirst = scores.toSorted((a, b) => Number(b.passed === false) - Number(a.passed === false));
  const room = inRow ? BADGES_IN_A_ROW - Math.min(unscored.length, 1) - (children ? 1 : 0) : scores.length;
  const others = failedFirst.slice(room);
  return (
    <span className="badges">
      {children}
      <UnscoredBadges interactions={unscored} />
      {failedFirst.slice(0, room).map((score) => (
        <ScoreBadge key={score.id} score={score} />
      ))}
      {others.length > 0 && (
        <small title={others.map((score) => `${score.name} ${shownValue(score)}`).join('\n')}>+{others.length}</small>
      )}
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
