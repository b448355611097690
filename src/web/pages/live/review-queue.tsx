import { CheckCheck, Eye, Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useStoredDrafts } from '../../api/drafts.ts';
import { useParam } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { counted, formatCount } from '../../ui/format.ts';
import { useReviewKeys } from '../../ui/review-keys.ts';
import { ReviewerName } from '../../ui/reviewer-name.tsx';
import { Empty, ErrorState, Loading, Notice } from '../../ui/states.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { ReviewList } from '../reviews/review-list.tsx';
import type { Verdict } from '../reviews/verdict-buttons.tsx';
import { PromoteDialog } from '../traces/promote-dialog.tsx';
import { promotableOf, Subject } from './subject.tsx';
import { type TurnSource, useTurns } from './turns.ts';
import { type Draft, VerdictCard } from './verdict-card.tsx';
import { useVerdicts } from './verdicts.ts';

const NO_DRAFT: Draft = { comment: '', correctedExplanation: '' };

const NEEDS: { value: SchemaType<'ReviewNeed'>; label: string; none?: string }[] = [
  { value: 'FIRST', label: 'Unreviewed' },
  { value: 'SECOND', label: 'Second opinions', none: 'Nothing waits for a second opinion from you' },
  { value: 'TIE', label: 'Ties', none: 'No tie waits for you' },
];

interface QueueProps {
  /** Which scores it holds. */
  of: Pick<TurnSource, 'filter' | 'auditId'>;
  /** Controls that stand beside the queue's own. */
  filters?: ReactNode;
  empty: ReactNode;
  onReviewed?(): void;
}

interface VisitProps extends Pick<QueueProps, 'empty' | 'onReviewed'> {
  source: TurnSource;
}

/** What was reviewed stays within reach, so that a mistake can be corrected. */
function Visit({ source, empty, onReviewed }: VisitProps) {
  const can = useCan();
  const { seen, place, current, others, refused, error, goTo } = useTurns(source);
  const settles = source.need === 'TIE' && can('WRITE');
  const verdicts = useVerdicts({ reviewer: source.reviewer ?? undefined, settles });
  const stored = useStoredDrafts<Draft>();
  const [drafts, setDrafts] = useState<Record<string, Draft>>({});
  const [promoting, setPromoting] = useState(false);

  const saved = current && verdicts.saved[current.key];
  const draft = (current && (drafts[current.key] ?? saved?.draft ?? stored.read(current.key))) ?? NO_DRAFT;
  const promotable = current && can('WRITE') ? promotableOf(current.queued) : undefined;
  // An audit counts only up to its first gap, so it offers no skipping.
  const inOrder = Boolean(source.auditId) && source.need === 'FIRST';
  const canGoOn = current !== undefined && (!inOrder || saved !== undefined || refused);
  function edit(key: string, changed: Draft): void {
    // Words that are added to a saved review are sent as soon as their field is left.
    if (!saved) stored.write(key, changed);
    setDrafts({ ...drafts, [key]: changed });
  }
  async function review(verdict: Verdict): Promise<void> {
    if (!current || !(await verdicts.save(current.key, current.queued, verdict, draft))) return;
    stored.forget(current.key);
    goTo(place + 1, place);
    onReviewed?.();
  }
  function saveWords(): void {
    if (!current || !saved) return;
    if (saved.draft !== draft) verdicts.save(current.key, current.queued, saved.verdict, draft);
  }
  useReviewKeys({
    p: () => setPromoting(Boolean(promotable)),
    j: () => canGoOn && goTo(place + 1),
    k: () => place > 0 && goTo(place - 1),
  });

  const waiting = error ? <ErrorState message={error} /> : !refused && <Loading />;
  const heldByOthers = others > 0 && (
    <Empty title={`Other reviewers have the last ${counted(others, 'score')} open`} icon={Users}>
      What they leave will come here.
    </Empty>
  );
  if (seen.length === 0) return waiting || <div className="card">{heldByOthers || empty}</div>;
  const skipped = seen.flatMap(({ key }, at) => (verdicts.saved[key] ? [] : at));
  const position = current ? `${formatCount(place + 1)} of ${formatCount(seen.length + others)}` : refused && 'The end';
  return (
    <div className="stack">
      <div className="row spread">
        <p role="status">
          <strong>{position || '…'}</strong>
          <span className="muted"> · {formatCount(seen.length - skipped.length)} reviewed just now</span>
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
      {current ? (
        <div className="review-columns" key={current.key}>
          <Subject score={current.queued} />
          <VerdictCard
            {...{ draft, settles }}
            queued={current.queued}
            given={saved?.verdict}
            onDraft={(changed) => edit(current.key, changed)}
            onLeaveField={saveWords}
            onVerdict={review}
            actions={
              <Button needs="WRITE" disabled={!promotable} onClick={() => setPromoting(true)}>
                Promote <kbd>P</kbd>
              </Button>
            }
          >
            {/* A second opinion is worth having only if its reviewer has not seen the first. */}
            {source.need === 'TIE' && <ReviewList fixed reviews={current.queued.reviews} />}
            <Notice tone="unsure">
              {refused &&
                !saved &&
                'Another reviewer has this one now, or it no longer waits. A review of yours is kept all the same.'}
            </Notice>
            <Notice tone="bad">{verdicts.error ?? error}</Notice>
          </VerdictCard>
        </div>
      ) : (
        waiting || (
          <div className="card">
            <Empty
              title="You have reached the end of the queue"
              icon={CheckCheck}
              action={
                skipped.length > 0 && (
                  <Button onClick={() => goTo(skipped[0] ?? 0)}>
                    Back to the {formatCount(skipped.length)} that you skipped
                  </Button>
                )
              }
            >
              {others > 0 && `Other reviewers have ${counted(others, 'score')} open. `}
              {!source.auditId && 'New ones will appear here.'}
            </Empty>
          </div>
        )
      )}
      {promoting && promotable && <PromoteDialog {...promotable} onClose={() => setPromoting(false)} />}
    </div>
  );
}

export function ReviewQueue({ of, filters, empty, onReviewed }: QueueProps) {
  const { id: projectId } = useProject();
  const can = useCan();
  const reviewer = useReviewer();
  const [chosen, choose] = useParam('need', 'FIRST');
  if (!can('REVIEW'))
    return (
      <div className="card">
        <Empty title="Reviewing needs the reviewer role" icon={Eye} />
      </div>
    );
  const { value: need = 'FIRST', none } = NEEDS.find(({ value }) => value === chosen) ?? {};
  const source = { projectId, need, reviewer, ...of };
  return (
    <>
      <div className="row spread">
        <div className="row">
          <Segmented label="What to review" value={need} onChange={choose} options={NEEDS} />
          {filters}
        </div>
        <ReviewerName />
      </div>
      <Visit
        key={JSON.stringify(source)}
        {...{ source, onReviewed }}
        empty={none ? <Empty title={none} icon={CheckCheck} /> : empty}
      />
    </>
  );
}
