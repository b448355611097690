import { CheckCheck, ThumbsDown, ThumbsUp } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import type { Pages } from '../../api/paging.ts';
import { Button } from '../../ui/button.tsx';
import { Evidence } from '../../ui/evidence.tsx';
import { TextArea } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Empty, ErrorState, Loading, Notice } from '../../ui/states.tsx';
import { ReviewResultMutation } from '../experiments/review-result.tsx';
import { PromoteDialog } from '../traces/promote-dialog.tsx';
import { ReviewScore, ScoreBadge } from '../traces/scores.tsx';
import { useShortcuts } from './shortcuts.ts';
import { promotableOf, type Queued, Subject, verdictOf } from './subject.tsx';

type Verdict = SchemaType<'ReviewVerdict'>;

const ROWS_AHEAD = 5;
const PAST_THE_END = 'end';

interface QueueProps {
  pages: Pages<Queued>;
  empty: ReactNode;
  /** An audit counts only up to its first gap, so it offers no skipping. */
  inOrder?: boolean;
  onReviewed?(): void;
}

/** Reviewed scores stay in the list, so that a mistake can be corrected. */
export function ReviewQueue({ pages, empty, inOrder, onReviewed }: QueueProps) {
  const { totalCount = 0, hasMore, loadMore } = pages;
  const rows = pages.rows?.map(verdictOf) ?? [];
  const [currentId, setCurrentId] = useState<string>();
  const [given, setGiven] = useState<Record<string, Verdict>>({});
  const [comments, setComments] = useState<Record<string, string>>({});
  const [promoting, setPromoting] = useState(false);
  const ofScore = useAction(ReviewScore, { refresh: false });
  const ofResult = useAction(ReviewResultMutation, { refresh: false });

  const found = rows.findIndex(({ id }) => id === currentId);
  const place = currentId === PAST_THE_END ? rows.length : Math.max(0, found);
  const score = rows[place];
  const queued = pages.rows?.[place];
  const { busy, error } = queued?.__typename === 'Score' ? ofScore : ofResult;
  const promotable = queued && promotableOf(queued);
  const reviewable = score !== undefined && score.passed !== null;
  const canGoOn = score !== undefined && !(inOrder && !given[score.id]);
  useEffect(() => {
    if (hasMore && place + ROWS_AHEAD >= rows.length) loadMore();
  });

  const goTo = (to: number) => setCurrentId(rows[Math.max(0, to)]?.id ?? (hasMore ? currentId : PAST_THE_END));
  function save(verdict: Verdict, comment: string | null) {
    if (queued?.__typename === 'Score') return ofScore.run({ input: { scoreId: queued.id, verdict, comment } });
    if (!queued) return undefined;
    const { run, output, trial } = queued;
    return ofResult.run({ input: { runId: run.id, itemKey: output.item.key, trial, verdict, comment } });
  }
  async function review(verdict: Verdict) {
    if (!reviewable || (busy && !given[score.id])) return;
    if (!(await save(verdict, comments[score.id] || null))) return;
    setGiven({ ...given, [score.id]: verdict });
    goTo(place + 1);
    onReviewed?.();
  }
  function saveComment(): void {
    const verdict = score && given[score.id];
    if (verdict && score.id in comments) save(verdict, comments[score.id] || null);
  }
  useShortcuts({
    a: () => review('AGREE'),
    d: () => review('DISAGREE'),
    p: () => setPromoting(Boolean(promotable)),
    j: () => canGoOn && goTo(place + 1),
    k: () => rows.length > 0 && goTo(place - 1),
  });

  if (!pages.rows) return pages.error ? <ErrorState message={pages.error} onRetry={pages.refresh} /> : <Loading />;
  if (rows.length === 0) return <div className="card">{empty}</div>;
  const reviewed = `${formatCount(Object.keys(given).length)} reviewed just now`;
  return (
    <div className="stack">
      <div className="row spread">
        <p role="status">
          <strong>{score ? `${formatCount(place + 1)} of ${formatCount(totalCount)}` : 'The end'}</strong>
          <span className="muted"> · {reviewed}</span>
        </p>
        <div className="row">
          <Button variant="ghost" disabled={place === 0} onClick={() => goTo(place - 1)}>
            Previous <kbd>K</kbd>
          </Button>
          <Button variant="ghost" disabled={!canGoOn} onClick={() => goTo(place + 1)}>
            Next <kbd>J</kbd>
          </Button>
        </div>
      </div>
      {score && queued ? (
        <div className="review-columns">
          <Subject key={score.id} score={queued} />
          <Card
            title={reviewable ? `The judge ${score.passed ? 'passed' : 'failed'} it` : 'The judge gave no pass or fail'}
            actions={<ScoreBadge score={score} />}
          >
            {score.explanation && <p>{score.explanation}</p>}
            <Evidence metadata={score.metadata} />
            {score.judgeModel && <small>Judged by {score.judgeModel}</small>}
            <TextArea
              label="Comment"
              rows={2}
              value={comments[score.id] ?? ''}
              onChange={(comment) => setComments({ ...comments, [score.id]: comment })}
              onBlur={saveComment}
            />
            <div className="row verdicts">
              {(['AGREE', 'DISAGREE'] as const).map((verdict) => (
                <Button
                  key={verdict}
                  icon={verdict === 'AGREE' ? ThumbsUp : ThumbsDown}
                  disabled={!reviewable}
                  aria-pressed={given[score.id] === verdict}
                  onClick={() => review(verdict)}
                >
                  {verdict === 'AGREE' ? 'Agree' : 'Disagree'} <kbd>{verdict[0]}</kbd>
                </Button>
              ))}
              <Button disabled={!promotable} onClick={() => setPromoting(true)}>
                Promote <kbd>P</kbd>
              </Button>
            </div>
            <Notice tone="bad">{error ?? pages.error}</Notice>
          </Card>
        </div>
      ) : (
        <div className="card">
          <Empty title="You have reached the end of the queue" icon={CheckCheck} />
        </div>
      )}
      {promoting && promotable && <PromoteDialog {...promotable} onClose={() => setPromoting(false)} />}
    </div>
  );
}
