import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import type { Answers } from './answer-form.tsx';
import { ItemFields } from './item.tsx';

const OneItem = graphql(
  'query QueueItem($id: ID!, $reviewer: String) { node(id: $id) { __typename ... on ReviewQueueItem { ...QueueItemFields } } }',
  [ItemFields],
);
const Review = graphql(
  'mutation ReviewQueueItem($input: ReviewQueueItemInput!) { reviewQueueItem(input: $input) { id } }',
);

/** One item, with what it takes to review it. `item` is null if it has been deleted. */
export function useItem(id: string, { refresh }: { refresh: boolean }) {
  const reviewer = useReviewer();
  const view = useView(OneItem, { id, reviewer });
  const { run, busy, error } = useAction(Review, { refresh });
  const node = view.data?.node;
  return {
    view,
    item: node?.__typename === 'ReviewQueueItem' ? node : null,
    form: {
      busy,
      error,
      draftKey: id,
      onSubmit: async (answers: Answers) => Boolean(await run({ input: { itemId: id, reviewer, answers } })),
    },
  };
}
