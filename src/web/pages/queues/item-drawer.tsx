import '../live/live.css';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { sentenceCase } from '../../ui/format.ts';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { AnswerForm, type Answers } from './answer-form.tsx';
import { type Item, ItemContent, ItemStatus, JudgeVerdicts, SourceLink } from './item.tsx';
import { ItemReviews } from './item-reviews.tsx';
import { PromoteItems } from './promote-items.tsx';
import type { Queue } from './queue.tsx';
import { useItem } from './use-item.ts';

const Settle = graphql(
  'mutation SettleQueueItem($input: SettleQueueItemInput!) { settleQueueItem(input: $input) { id } }',
);
const Withdraw = graphql('mutation WithdrawQueueReview($id: ID!) { deleteReview(id: $id) { deletedId } }');
const Delete = graphql('mutation DeleteQueueItem($id: ID!) { deleteReviewQueueItem(id: $id) { deletedId } }');

/** A settlement starts from the answers that are not in dispute. */
const resolvedAnswers = ({ outcomes }: Item) =>
  Object.fromEntries(
    outcomes?.flatMap(({ question, answer }) => (answer === null ? [] : [[question.name, answer]])) ?? [],
  );

interface DrawerProps {
  queue: Queue;
  id: string;
  onSettled(): void;
  onClose(): void;
}

export function ItemDrawer({ queue, id, onSettled, onClose }: DrawerProps) {
  const { view, item, form } = useItem(id, { refresh: true });
  const reviewer = useReviewer();
  const can = useCan();
  const settle = useAction(Settle);
  const [chosen, setMode] = useState<'review' | 'settle' | 'read'>();
  const { questions, subject } = queue;
  const mode = chosen ?? (item?.status === 'DISPUTED' && can('WRITE') ? 'settle' : 'read');
  const cancel = <Button onClick={() => setMode('read')}>Cancel</Button>;

  async function saveReview(answers: Answers): Promise<boolean> {
    const saved = await form.onSubmit(answers);
    if (saved) setMode('read');
    return saved;
  }
  async function saveSettlement(answers: Answers): Promise<boolean> {
    if (!(await settle.run({ input: { itemId: id, reviewer, answers } }))) return false;
    setMode('read');
    onSettled();
    return true;
  }
  const actionsFor = ({ status, ownReview, reviews }: Item) => (
    <div className="row">
      <Button needs="REVIEW" onClick={() => setMode('review')}>
        {ownReview ? 'Change your review' : 'Add your review'}
      </Button>
      {ownReview && (
        <RemoveButton needs="REVIEW" verb="Withdraw" mutation={Withdraw} id={ownReview.id} what="your review" />
      )}
      <Button needs="WRITE" onClick={() => setMode('settle')}>
        {status === 'SETTLED' ? 'Settle again' : 'Settle'}
      </Button>
      {(status === 'REVIEWED' || status === 'SETTLED') && <PromoteItems queue={queue} itemIds={[id]} />}
      <RemoveButton
        needs={reviews?.length || ownReview ? 'ADMIN' : 'WRITE'}
        mutation={Delete}
        id={id}
        what="this item"
        warning="Its copy and its reviews go with it."
        onDone={onClose}
      />
    </div>
  );
  return (
    <Dialog shape="drawer" title={`${sentenceCase(subject)} in ${queue.name}`} onClose={onClose}>
      <QueryState view={view}>
        {() => {
          if (!item) return <Empty title="This item has been deleted" />;
          const side = item.status !== 'OPEN' && mode === 'read' && item.source?.candidateSide;
          const own = item.ownReview && { ...item.ownReview, reviewer: 'You', settles: false, createdAt: '' };
          return (
            <>
              <div className="row spread">
                <ItemStatus status={item.status} />
                {(subject !== 'PAIR' || side) && <SourceLink source={item.source} />}
              </div>
              <ItemContent item={item} subject={subject} />
              {side && <small>Answer {side} is the candidate's.</small>}
              <ItemReviews item={item.reviews || !own ? item : { ...item, reviews: [own] }} questions={questions} />
              <Notice>
                {!item.reviews && "The queue is blind, so the judge's verdict and other reviews are withheld."}
              </Notice>
              {queue.blind && mode !== 'read' ? null : <JudgeVerdicts item={item} />}
              {mode === 'read' && actionsFor(item)}
              {mode === 'review' && (
                <AnswerForm
                  {...form}
                  questions={questions}
                  initial={item.ownReview?.answers}
                  submitLabel="Save your review"
                  actions={cancel}
                  onSubmit={saveReview}
                />
              )}
              {mode === 'settle' && (
                <>
                  <h3>The answers that count</h3>
                  <AnswerForm
                    settles
                    draftKey={`settle ${form.draftKey}`}
                    questions={questions}
                    initial={resolvedAnswers(item)}
                    submitLabel="Settle"
                    busy={settle.busy}
                    error={settle.error}
                    actions={cancel}
                    onSubmit={saveSettlement}
                  />
                </>
              )}
            </>
          );
        }}
      </QueryState>
    </Dialog>
  );
}
