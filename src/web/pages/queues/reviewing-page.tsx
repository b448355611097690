import '../live/live.css';
import { CheckCheck, Hourglass } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Link, useParams } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useView } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { counted, formatCount, sentenceCase } from '../../ui/format.ts';
import { Card, PageHeader } from '../../ui/page.tsx';
import { useReviewKeys } from '../../ui/review-keys.ts';
import { ReviewerName } from '../../ui/reviewer-name.tsx';
import { Empty, ErrorState, Loading, Notice, QueryState } from '../../ui/states.tsx';
import { AnswerForm, type Answers } from './answer-form.tsx';
import { ItemContent, JudgeVerdicts, SourceLink } from './item.tsx';
import { ItemReviews } from './item-reviews.tsx';
import { useLease } from './lease.ts';
import { POLL_MS, QueueFields } from './queue.tsx';
import { useItem } from './use-item.ts';

const OneQueue = graphql(
  `query QueueToReview($id: ID!, $reviewer: String) {
    node(id: $id) { __typename ... on ReviewQueue { ...QueueFields ownProgress(reviewer: $reviewer) { reviewed waiting skipped } } }
  }`,
  [QueueFields],
);

type Queue = Extract<ResultOf<typeof OneQueue>['node'], { __typename: 'ReviewQueue' }>;

interface OpenItemProps {
  queue: Queue;
  id: string;
  notice: ReactNode;
  /** The way on, other than by saving. */
  leave: ReactNode;
  onSaved(): void;
}

function OpenItem({ queue, id, notice, leave, onSaved }: OpenItemProps) {
  const { view, item, form } = useItem(id, { refresh: false });
  async function save(answers: Answers): Promise<boolean> {
    const saved = await form.onSubmit(answers);
    if (saved) onSaved();
    return saved;
  }
  return (
    <QueryState view={view}>
      {() =>
        item ? (
          <div className="queue-columns">
            <Card
              title={sentenceCase(queue.subject)}
              actions={queue.subject !== 'PAIR' && <SourceLink source={item.source} />}
            >
              <ItemContent item={item} subject={queue.subject} />
            </Card>
            <Card title="Your review">
              {queue.instructions && <p className="instructions muted">{queue.instructions}</p>}
              {!queue.blind && <JudgeVerdicts item={item} />}
              {notice}
              <AnswerForm
                key={form.draftKey}
                {...form}
                withKeys
                questions={queue.questions}
                initial={item.ownReview?.answers}
                submitLabel={item.ownReview ? 'Save the change' : 'Save and go on'}
                actions={leave}
                onSubmit={save}
              />
              <small>
                Digits choose, <kbd>C</kbd> goes to the text, and <kbd>Ctrl</kbd> <kbd>Enter</kbd> saves.
              </small>
              {!queue.blind && Boolean(item.reviews?.length) && (
                <details>
                  <summary>{counted(item.reviews?.length ?? 0, 'review')} so far</summary>
                  <ItemReviews item={item} questions={queue.questions} />
                </details>
              )}
            </Card>
          </div>
        ) : (
          <div className="card">
            <Empty title="This item has been deleted" action={leave} />
          </div>
        )
      }
    </QueryState>
  );
}

function NothingLeft({ queue, onShowSkipped }: { queue: Queue; onShowSkipped(): void }) {
  const { waiting, skipped } = queue.ownProgress;
  const actions = (
    <div className="row">
      {skipped > 0 && <Button onClick={onShowSkipped}>Review the {formatCount(skipped)} that you skipped</Button>}
      <Link className="button" to={`${useProject().path}/queues/${queue.id}`}>
        Back to the queue
      </Link>
    </div>
  );
  return (
    <div className="card">
      {waiting > 0 ? (
        <Empty title="Others have the remaining items open" icon={Hourglass} action={actions}>
          One appears here if it comes free.
        </Empty>
      ) : (
        <Empty title="Nothing is left for you" icon={CheckCheck} action={actions}>
          New items appear here as they are added.
        </Empty>
      )}
    </div>
  );
}

function Reviewing({ queue, onProgress }: { queue: Queue; onProgress(): void }) {
  const lease = useLease(queue.id, useReviewer());
  const [done, setDone] = useState<string[]>([]);
  // How many of this visit's reviews the reader has gone back through. The lease is kept meanwhile.
  const [back, setBack] = useState(0);
  const id = back > 0 ? done.at(-back) : lease.itemId;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the counts change whenever the item does.
  useEffect(() => {
    if (lease.itemId !== undefined) onProgress();
  }, [lease.itemId]);

  const goBack = () => setBack(Math.min(back + 1, done.length));
  const goOn = () => setBack(Math.max(back - 1, 0));
  useReviewKeys({ k: goBack, j: goOn, s: back === 0 ? lease.skip : undefined });
  function onSaved(): void {
    if (back > 0) return void setBack(0);
    if (id) setDone([...done, id]);
    lease.next();
  }
  const leave = (
    <Button onClick={back > 0 ? goOn : lease.skip}>
      {back > 0 ? 'Next' : 'Skip'} <kbd>{back > 0 ? 'J' : 'S'}</kbd>
    </Button>
  );
  const notice = back === 0 && (
    <Notice tone="unsure">
      {lease.error ??
        (lease.lost && 'Somebody else has taken this item meanwhile. Your review is still kept if you save it.')}
    </Notice>
  );
  const { reviewed, waiting } = queue.ownProgress;
  return (
    <>
      <div className="row spread">
        <p role="status">
          <strong>{formatCount(reviewed)} reviewed by you</strong>
          <span className="muted"> · {formatCount(waiting)} waiting</span>
        </p>
        <Button variant="ghost" disabled={back === done.length} onClick={goBack}>
          Previous <kbd>K</kbd>
        </Button>
      </div>
      {id ? (
        <OpenItem key={id} {...{ queue, id, notice, leave, onSaved }} />
      ) : id === undefined ? (
        <Loading />
      ) : lease.error ? (
        <ErrorState message={lease.error} onRetry={() => lease.next()} />
      ) : (
        <NothingLeft queue={queue} onShowSkipped={() => lease.next({ includeSkipped: true })} />
      )}
    </>
  );
}

export function ReviewingPage() {
  const { path } = useProject();
  const { id = '' } = useParams();
  const reviewer = useReviewer();
  const view = useView(OneQueue, { id, reviewer }, { pollMs: POLL_MS });
  const queue = view.data?.node?.__typename === 'ReviewQueue' ? view.data.node : undefined;
  const can = useCan();
  return (
    <>
      <PageHeader title="Review" parent={{ to: `${path}/queues/${id}`, label: queue?.name ?? 'Queue' }}>
        <ReviewerName />
      </PageHeader>
      <QueryState view={view}>
        {() => {
          if (!queue) return <Empty title="This queue is not here">It has been deleted.</Empty>;
          if (!can('REVIEW')) return <Empty title="Reviewing needs the reviewer's role" />;
          return <Reviewing key={`${id} ${reviewer}`} queue={queue} onProgress={view.refresh} />;
        }}
      </QueryState>
    </>
  );
}
