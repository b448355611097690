import { type ReactNode, useEffect } from 'react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { asText } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { answerIn } from './answer-form.tsx';
import { ItemStatus } from './item.tsx';
import { ItemDrawer } from './item-drawer.tsx';
import type { Queue } from './queue.tsx';

const Items = graphql(`
  query QueueItems($id: ID!, $filter: QueueItemFilter, $reviewer: String, $first: Int = 100, $after: String) {
    node(id: $id) {
      __typename
      ... on ReviewQueue {
        items(filter: $filter, reviewer: $reviewer, first: $first, after: $after) {
          totalCount
          pageInfo { hasNextPage endCursor }
          nodes { id excerpt status reviewCount outcomes { answer judge { verdict } } ownReview(reviewer: $reviewer) { answers } }
        }
      }
    }
  }
`);

type Filters = Record<string, SchemaType<'QueueItemFilter'>>;

const FOR_ALL: Filters = { All: {}, Open: { status: ['OPEN'] }, Mine: { reviewedByMe: true } };
const OF_OUTCOMES: Filters = { 'To settle': { status: ['DISPUTED'] }, 'Not unanimous': { disagreed: true } };

export function QueueItems({ queue, actions }: { queue: Queue; actions: ReactNode }) {
  const { id, questions, reviewsPerItem, progress } = queue;
  const [show, setShow] = useParam('show', 'All');
  const [itemId, setItemId] = useDrawer('item');
  const seesOutcomes = progress.disputed !== null;
  const filters = seesOutcomes ? { ...FOR_ALL, ...OF_OUTCOMES } : FOR_ALL;
  const filter = Object.hasOwn(filters, show) ? filters[show] : {};
  const pages = usePages(
    Items,
    { id, filter, reviewer: useReviewer() },
    ({ node }) => node?.__typename === 'ReviewQueue' && node.items,
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: the page polls the counts, and the list follows them.
  useEffect(() => {
    if (pages.rows) pages.refresh();
  }, [progress.items, progress.reviews, progress.disputed]);
  const main = Math.max(
    0,
    questions.findIndex(({ type }) => type !== 'TEXT'),
  );
  const { name = '', judge } = questions[main] ?? {};
  type Row = NonNullable<typeof pages.rows>[number];
  const outcomeColumns = [
    { header: 'Answer', width: 110, cell: ({ outcomes }: Row) => asText(outcomes?.[main]?.answer) },
    ...(judge ? [{ header: 'Judge', width: 90, cell: ({ outcomes }: Row) => outcomes?.[main]?.judge?.verdict }] : []),
  ];
  const nextToSettle = () => pages.rows?.find((row) => row.status === 'DISPUTED' && row.id !== itemId)?.id ?? null;
  return (
    <section className="stack queue-items">
      <div className="row spread">
        <h2>Items</h2>
        <div className="row">
          {actions}
          <Segmented
            label="Items to show"
            value={show}
            onChange={setShow}
            options={Object.keys(filters).map((value) => ({ value, label: value }))}
          />
        </div>
      </div>
      <Table
        label="Items"
        pages={pages}
        rowKey={(row) => row.id}
        selectedKey={itemId}
        onOpen={(row) => setItemId(row.id)}
        columns={[
          { header: 'Status', width: 115, cell: ({ status }) => <ItemStatus status={status} /> },
          { header: 'Input', width: '2fr', cell: ({ excerpt }) => excerpt },
          { header: 'Reviews', width: 85, cell: ({ reviewCount }) => `${reviewCount} of ${reviewsPerItem}` },
          { header: 'Yours', width: 110, cell: ({ ownReview }) => answerIn(ownReview?.answers, name) },
          ...(seesOutcomes ? outcomeColumns : []),
        ]}
        empty={<Empty title="No item matches" />}
      />
      {itemId && (
        <ItemDrawer
          key={itemId}
          queue={queue}
          id={itemId}
          onSettled={() => show === 'To settle' && setItemId(nextToSettle())}
          onClose={() => setItemId(null)}
        />
      )}
    </section>
  );
}
