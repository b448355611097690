// What a blind queue withholds, and from whom. Every field and file that could tell asks here.
import { forbidden } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { ReviewQueue } from '../../db/client.ts';
import { type Caller, scopesIn } from '../../graphql/access.ts';
import { type Item, statusOf } from './items.ts';

/** Whether the caller may see what finished items came to. Whoever can settle must. */
export const seesOutcomes = ({ blind, projectId }: ReviewQueue, caller: Caller): boolean =>
  !blind || scopesIn(caller, projectId).has('WRITE');

/** Editors review too, so an item that still needs a review is hidden even from them. */
export const isSealed = (queue: ReviewQueue, item: Item): boolean => queue.blind && statusOf(queue, item) === 'OPEN';

/** Whether the item's source, the judge's verdict and other people's answers are kept from the caller. */
export const isHidden = (queue: ReviewQueue, item: Item, caller: Caller): boolean =>
  isSealed(queue, item) || !seesOutcomes(queue, caller);

export function checkSeesOutcomes(queue: ReviewQueue, caller: Caller, action: string): void {
  if (!seesOutcomes(queue, caller))
    throw forbidden(`The queue ${quoted(queue.name)} is blind, so only an editor may ${action}.`);
}
