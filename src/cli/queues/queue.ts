import { notFound } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { counted, quoted } from '../../base/words.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';

export const QueueFields = graphql(`
  fragment QueueFields on ReviewQueue {
    id name subject reviewsPerItem blind seed instructions
    questions { name type prompt required options min max passing passFrom judge }
    progress { items open finished disputed settled reviews reviewsNeeded }
  }
`);
const Queues = graphql('query Queues($slug: String!) { project(slug: $slug) { reviewQueues { ...QueueFields } } }', [
  QueueFields,
]);

export type Queue = ResultOf<typeof QueueFields>;

export const queuesOf = async ({ api, slug }: Session): Promise<Queue[]> =>
  (await api.request(Queues, { slug })).project?.reviewQueues ?? [];

export async function queueNamed(session: Session, name: string): Promise<Queue> {
  const queues = await queuesOf(session);
  const queue = queues.find((one) => one.name === name);
  if (queue) return queue;
  const names = queues.map((one) => one.name);
  throw notFound(`The project ${session.slug} has no review queue ${quoted(name)}.${didYouMean(name, names)}`);
}

export function reportLeftOut(leftOut: { count: number; reason: string; example: string }[]): void {
  for (const { count, reason, example } of leftOut)
    notice(`Left out ${counted(count, 'item')}, such as ${quoted(example, 60)}. ${reason}`);
}
